package replica

import (
	"strconv"
	"time"
)

// mysqlPair is all that is known of one channel.
type mysqlPair struct {
	// channel was read after the source, and first before it.
	channel
	first channel
	// source is nil if it was not read, and noSource then says why.
	source   *mysqlSource
	noSource Note
	// sole says that the replica has no other channel.
	sole                             bool
	replicaUUID, replicaID           string
	relayRecovery                    string
	gtidMode                         string
	assignsGTIDs, assignsGTIDsHidden bool
	lastReceived                     time.Time
	lastReceivedHidden               bool
	maxLag                           time.Duration
}

func (p mysqlPair) fed() bool { return p.source != nil && p.source.feeds(p.channel) }

func (p mysqlPair) running() bool { return p.receiver == "Yes" && p.applier == "Yes" }

// reached tells whether a set and a position, of what was received or applied, cover all that the source had.
func (p mysqlPair) reached(gtids GTIDSet, at position) bool {
	s := p.source
	if p.autoPosition {
		return s.executed.Within(gtids)
	}
	return s.logs != nil && !at.before(s.logs[len(s.logs)-1])
}

func (p mysqlPair) receivedAll() bool { return p.reached(p.held(p.channel), p.received) }
func (p mysqlPair) appliedAll() bool  { return p.reached(p.executed, p.applied) }

// comparable says that the replica's progress can be measured against the source's.
func (p mysqlPair) comparable() bool { return p.fed() && (p.autoPosition || p.source.logs != nil) }

// unsettled says that a moment more may change the verdict.
func (p mysqlPair) unsettled() bool {
	if p.receiver == "Connecting" {
		return p.receiverErrno == 0
	}
	return p.running() && p.comparable() && !p.appliedAll() && (!p.receivedAll() || p.lag == nil || *p.lag == 0)
}

func (p mysqlPair) judge() Verdict {
	v := Verdict{Channel: p.name, Lag: p.lag, Delay: p.delay}
	p.describe(&v)
	var fault Reason
	proven := false
	switch {
	case p.fed():
		fault, proven = p.compare(&v)
	case p.source == nil:
		v.Gaps = append(v.Gaps, p.noSource)
		fault = p.refusal
	default:
		v.lacks(SourceUnconfirmed, p.sourceAddress)
		fault = p.refusal
	}
	switch {
	case fault == Purged || fault == Ahead:
		v.conclude(NeedsRebuild, fault, proven)
	case p.applier != "Yes" && p.applierErrno != 0:
		v.Errno = p.applierErrno
		v.conclude(Blocked, ApplierError, proven)
	case fault != "":
		v.conclude(Blocked, fault, proven)
	case p.receiver == "Connecting":
		v.Errno = p.receiverErrno
		v.conclude(Blocked, CannotConnect, proven)
	case p.receiver != "Yes" && p.receiverErrno != 0:
		// The source refused to send its log, for a reason that its GTIDs and file list do not show.
		v.Errno = p.receiverErrno
		v.conclude(Blocked, ReceiverError, proven && v.Errno != errSourceFatal)
	case !p.running():
		v.conclude(CanResume, Stopped, proven)
	default:
		p.judgeLag(&v, proven)
	}
	if !p.running() || v.State == NeedsRebuild {
		v.Lag = nil
	}
	return v
}

// judgeLag trusts Seconds_Behind_Source only so far: it is 0 whenever the applier has caught up with the receiver,
// however far behind the receiver is.
func (p mysqlPair) judgeLag(v *Verdict, proven bool) {
	switch {
	case p.comparable() && p.appliedAll():
		v.Lag = new(time.Duration(0))
		v.conclude(Healthy, Following, proven)
	case p.comparable() && !p.receivedAll() && p.received == p.first.received && (p.lag == nil || *p.lag <= p.delay+p.maxLag):
		v.Lag = nil
		v.conclude(Lagging, Stalled, proven)
	case p.lag != nil && *p.lag > p.delay+p.maxLag:
		v.conclude(Lagging, Behind, proven)
	case p.comparable() && (p.lag == nil || *p.lag == 0):
		v.Lag = nil
		v.conclude(Lagging, Behind, proven)
	case p.source != nil && !p.fed():
		v.conclude(Unknown, OtherSource, proven)
	default:
		v.concludeOnTime(p.maxLag, proven)
	}
}

func (p mysqlPair) describe(v *Verdict) {
	v.saw(replicaRole, "Replica_IO_Running", p.receiver)
	v.saw(replicaRole, "Replica_SQL_Running", p.applier)
	if p.receiverErrno != 0 {
		v.saw(replicaRole, "Last_IO_Errno", strconv.Itoa(p.receiverErrno))
	}
	if p.applierErrno != 0 {
		v.saw(replicaRole, "Last_SQL_Errno", strconv.Itoa(p.applierErrno))
	}
	v.saw(replicaRole, "Source_UUID", p.sourceUUID)
	if p.autoPosition {
		v.saw(replicaRole, "Executed_Gtid_Set", p.executed.String())
		v.saw(replicaRole, "received, not applied", p.retrieved.Minus(p.executed).String())
	} else {
		v.saw(replicaRole, "received up to", p.received.String())
		v.saw(replicaRole, "applied up to", p.applied.String())
	}
}
