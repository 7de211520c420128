package replica

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// postgresPair is all that is known of a standby.
type postgresPair struct {
	// postgresServer is the standby as read after the source, and first as read before it.
	*postgresServer
	first *postgresServer
	// source is nil if it was not read, and noSource then says why.
	source   *postgresServer
	noSource Note
	maxLag   time.Duration
}

// replayed allows for WAL that ends inside a record. A source flushes whole pages of a transaction that is still open.
func (p postgresPair) replayed(end lsn) bool {
	return p.Replayed >= end || p.Received >= end && p.AwaitsWAL
}

func (p postgresPair) replayedAll() bool { return p.source != nil && p.replayed(p.source.end()) }

// seeking says that it is set to stream, or may be.
func (p postgresPair) seeking() bool { return p.HasUpstream == nil || *p.HasUpstream }

// cutOff says that it has asked for WAL that the source has removed.
func (p postgresPair) cutOff() bool {
	s := p.source
	return s != nil && s.segments != nil && p.Received != 0 && p.end() < oldestWAL(s.segments, s.end(), s.SegmentSize)
}

// settled says that a moment more will not change the verdict.
func (p postgresPair) settled() bool {
	switch {
	case !p.Standby, p.Receiver != nil && p.Receiver.Status == "":
		return true
	case !p.streaming():
		return p.Paused || !p.Restores && (!p.seeking() || p.cutOff())
	case p.source == nil:
		return p.Paused || p.AwaitsDelay || p.replayed(p.first.end())
	}
	return p.replayedAll() || p.end() >= p.source.end() && (p.Paused || p.AwaitsDelay)
}

// attached tells whether the source has a sender for this standby. Every server of a cluster has the same system
// identifier, so that alone would take a sibling, or the top of a cascade, for the source.
func (p postgresPair) attached() bool {
	if p.SlotName != "" {
		if held := p.source.slot(p.SlotName); held == nil || held.PID == 0 {
			return false
		}
	}
	name := cmp.Or(p.Receiver.Name, p.Receiver.FallbackName)
	name = name[:min(len(name), 63)] // as the source cuts it
	return slices.ContainsFunc(p.source.Senders, func(s walSender) bool { return strings.HasPrefix(s.Name, name) })
}

// dropped says that the source has ended the connection, and the receiver has yet to notice.
func (p postgresPair) dropped() bool {
	return p.source != nil && p.streaming() && !p.attached() && p.Receiver.upstream() == p.source.address && p.end() == p.first.end()
}

func (p postgresPair) judge() Verdict {
	v := Verdict{Slot: p.SlotName, Delay: seconds(p.Delay)}
	p.describe(&v)
	if !p.Standby {
		v.conclude(NeedsRebuild, Promoted, false)
		return v
	}
	var fault Reason
	proven := false
	switch {
	case p.source == nil:
		v.Gaps = append(v.Gaps, p.noSource)
	case p.streaming() && !p.attached() && !p.dropped():
		v.lacks(SourceUnconfirmed, p.Receiver.upstream())
	default:
		fault, proven = p.compare(&v)
	}
	hidden := p.HasUpstream == nil || p.Receiver != nil && p.Receiver.Status == ""
	if hidden {
		v.lacks(ReplicaGrant, grantMonitor)
	}
	advancing := !p.streaming() && p.Replayed > p.first.Replayed
	switch {
	case fault == Diverged || fault == Ahead:
		v.conclude(NeedsRebuild, fault, proven)
	case p.Restores && advancing && p.seeking() && !p.replayedAll():
		v.Lag = p.replayAge()
		v.conclude(Lagging, Restoring, proven)
	case p.Restores && !p.seeking() && !p.Paused:
		p.judgeArchiveOnly(&v)
	case fault == Purged && p.Restores:
		v.conclude(Unknown, NeedsArchive, proven)
	case fault == Purged && p.Received == 0 && (advancing || p.Paused || p.Delay > 0):
		// It has not asked for WAL since it started, so its own files go further than it has replayed.
		v.conclude(Unknown, ReplayingLocal, proven)
	case fault == Purged:
		v.conclude(NeedsRebuild, fault, proven)
	case fault != "":
		v.conclude(Blocked, fault, proven)
	case p.Paused && p.HasTarget:
		v.conclude(Blocked, RecoveryTarget, proven)
	case p.Receiver != nil && hidden && !p.Paused:
		v.conclude(Unknown, StatusHidden, proven)
	case p.Receiver == nil && p.Received == 0 && p.seeking() && (advancing || p.AwaitsDelay):
		v.conclude(Unknown, ReplayingLocal, proven)
	case !p.streaming() && !p.seeking():
		v.conclude(CanResume, Stopped, proven)
	case p.Paused:
		v.conclude(CanResume, Paused, proven)
	case !p.streaming():
		v.conclude(Blocked, CannotConnect, proven)
	default:
		p.judgeLag(&v, proven)
	}
	if p.Paused && v.Reason != Paused && v.Reason != RecoveryTarget && v.State != NeedsRebuild {
		v.warn(AlsoPaused, "")
	}
	return v
}

func (p postgresPair) replayAge() *time.Duration {
	if p.ReplayAge == nil {
		return nil
	}
	return new(max(seconds(*p.ReplayAge), 0))
}

// judgeLag uses the age of the last replayed commit only while there is WAL to replay. On an idle source that age
// grows with no lag at all.
func (p postgresPair) judgeLag(v *Verdict, proven bool) {
	age := p.replayAge()
	switch {
	case p.dropped():
		v.conclude(Lagging, Stalled, proven)
	case p.replayedAll() && proven:
		v.Lag = new(time.Duration(0))
		v.conclude(Healthy, Following, proven)
	case p.source != nil && p.end() < p.source.end() && p.end() == p.first.end() && p.first.streaming():
		v.conclude(Lagging, Stalled, proven)
	case p.source != nil && !p.attached():
		v.conclude(Unknown, OtherSource, proven)
	case p.replayedAll(), p.source == nil && p.replayed(p.first.end()):
		v.conclude(Unknown, Following, proven)
	case p.AwaitsDelay:
		if age != nil {
			v.Lag = new(min(*age, v.Delay))
		}
		v.concludeOnTime(p.maxLag, proven)
	case age == nil || *age > v.Delay+p.maxLag:
		v.Lag = age
		v.conclude(Lagging, Behind, proven)
	default:
		v.Lag = age
		v.concludeOnTime(p.maxLag, proven)
	}
}

// judgeArchiveOnly is for log shipping, which moves whole segments. So it cannot have the one being written.
func (p postgresPair) judgeArchiveOnly(v *Verdict) {
	v.Margin = Margin{}
	age := p.replayAge()
	if p.source != nil && p.Replayed < p.source.segmentStart(p.source.end()) && !p.AwaitsDelay && (age == nil || *age > v.Delay+p.maxLag) {
		v.Lag = age
		v.conclude(Lagging, ArchiveOnly, false)
		return
	}
	v.conclude(Unknown, ArchiveOnly, false)
}

func (p postgresPair) describe(v *Verdict) {
	switch {
	case !p.Standby:
		v.saw(replicaRole, "pg_is_in_recovery", "false")
		v.saw(replicaRole, "written up to", p.Flushed.String())
	case p.Receiver == nil:
		v.saw(replicaRole, "WAL receiver", "none")
	default:
		v.saw(replicaRole, "WAL receiver", p.Receiver.Status)
	}
	if p.Standby {
		v.saw(replicaRole, "received up to", p.Received.String())
		v.saw(replicaRole, "replayed up to", p.Replayed.String())
		v.saw(replicaRole, "primary_slot_name", p.SlotName)
	}
	if p.source != nil {
		if p.timeline() != p.source.timeline() {
			v.saw(replicaRole, "timeline", strconv.Itoa(int(p.timeline())))
			v.saw(sourceRole, "timeline", strconv.Itoa(int(p.source.timeline())))
		}
		v.saw(sourceRole, "written up to", p.source.end().String())
	}
}
