package replica

import (
	"slices"
	"strings"
	"time"
)

// relayLogBroken says that the applier cannot read its relay log, so all that is in it must be fetched again.
func (p mysqlPair) relayLogBroken() bool { return p.applierErrno == 1594 || p.applierErrno == 13121 }

// held is what the replica need not ask for.
func (p mysqlPair) held(c channel) GTIDSet {
	if p.relayLogBroken() {
		return c.executed
	}
	return c.executed.Union(c.retrieved)
}

// next is where a replica without auto-positioning asks the source to go on.
func (p mysqlPair) next() position {
	if p.relayLogBroken() {
		return p.applied
	}
	return p.received
}

// compare makes the checks of the source's binlog sender. It returns the fault that those find, if any, and
// whether the source is shown to have all that the replica lacks.
func (p mysqlPair) compare(v *Verdict) (fault Reason, proven bool) {
	s := p.source
	if p.sourceUUID != "" && p.sourceUUID != s.uuid {
		v.warn(SourceReplaced, s.uuid)
	}
	extra := p.held(p.first).Minus(s.executed.Union(s.committing))
	if lost := extra.from(s.uuid); len(lost) > 0 {
		v.saw(sourceRole, "gtid_executed", s.executed.String())
		v.saw(replicaRole, "not on the source", lost.String())
		return Ahead, false
	}
	if !p.sole {
		extra = extra.from(p.replicaUUID) // the rest may have come by another channel
	}
	if len(extra) > 0 && !p.assignsGTIDs { // those that it assigns are on no source
		v.warn(Errant, extra.String())
	}
	if !s.logBin {
		v.saw(sourceRole, "log_bin", "OFF")
		return SourceSettings, false
	}
	if p.autoPosition && s.gtidMode != "ON" || p.gtidMode == "OFF" && strings.HasPrefix(s.gtidMode, "ON") {
		p.describeModes(v)
		return SourceSettings, false
	}
	if s.logs == nil {
		v.lacks(SourceGrant, grantClient)
	}
	if p.autoPosition {
		fault, proven = p.compareGTIDs(v)
	} else if s.logs != nil {
		fault, proven = p.comparePositions(v)
	}
	if proven && fault == "" {
		p.measureMargin(v)
		if p.receiver != "Yes" && p.replicaID == s.id {
			v.saw(sourceRole, "server_id", s.id)
			return SameServerID, proven
		}
		if p.receiver != "Yes" && p.gtidMode == "ON" && strings.HasPrefix(s.gtidMode, "OFF") && !p.assignsGTIDs {
			p.describeModes(v)
			if !p.assignsGTIDsHidden {
				return SourceSettings, proven
			}
			v.lacks(ReplicaGrant, grantApplierTable)
			return "", false
		}
	}
	return fault, proven
}

func (p mysqlPair) describeModes(v *Verdict) {
	v.saw(replicaRole, "gtid_mode", p.gtidMode)
	v.saw(sourceRole, "gtid_mode", p.source.gtidMode)
}

func (p mysqlPair) compareGTIDs(v *Verdict) (fault Reason, proven bool) {
	s := p.source
	v.saw(sourceRole, "gtid_executed", s.executed.String())
	v.saw(sourceRole, "gtid_purged", s.purged.String())
	if missing := s.purged.Minus(p.held(p.channel)); len(missing) > 0 {
		v.saw(sourceRole, "purged, not on the replica", missing.String())
		return Purged, false
	}
	if relayed := s.purged.Minus(p.executed); len(relayed) > 0 {
		v.warn(RelayOnly, relayed.String())
		v.saw(replicaRole, "relay_log_recovery", p.relayRecovery)
	}
	if gone := s.unreadableFrom(p.received); gone != "" && !p.receivedAll() {
		v.lacks(LogUnreadable, gone)
		return "", false
	}
	return "", true
}

// unreadableFrom returns a log that was removed behind the server's back, which lists it still with a size of 0.
func (s *mysqlSource) unreadableFrom(start position) string {
	for _, log := range s.logs {
		if log.offset == 0 && log.sequence() >= start.sequence() {
			return log.file
		}
	}
	return ""
}

func (s *mysqlSource) logIndex(at position) int {
	return slices.IndexFunc(s.logs, func(log position) bool { return log.file == at.file })
}

func (p mysqlPair) comparePositions(v *Verdict) (fault Reason, proven bool) {
	s, next := p.source, p.next()
	end := s.logs[len(s.logs)-1]
	v.saw(sourceRole, "oldest binary log", s.logs[0].file)
	v.saw(sourceRole, "written up to", end.String())
	earlier := s.logIndex(p.first.received)
	switch {
	case next.file == "":
		v.lacks(NoPosition, "")
		return "", false
	case s.unreadableFrom(next) != "":
		v.saw(sourceRole, "listed, not on disk", s.unreadableFrom(next))
		return Purged, false
	case end.before(p.first.received), earlier >= 0 && s.logs[earlier].offset > 0 && s.logs[earlier].before(p.first.received):
		return Ahead, false
	case s.logIndex(next) < 0 && !end.before(next): // else it is in a log that began after the list was read
		if s.gtidMode == "ON" && len(p.executed) > 0 && len(s.purged) > 0 && s.purged.Within(p.executed) {
			return PositionPurged, true
		}
		return Purged, false
	}
	if p.applied.file != "" && p.applied.sequence() < s.logs[0].sequence() {
		v.warn(RelayOnly, p.applied.String())
		v.saw(replicaRole, "relay_log_recovery", p.relayRecovery)
	}
	if p.receiver != "Yes" {
		v.assume(SameLogs)
	}
	return "", true
}

// measureMargin finds a lower bound. A log expires by the time of its last write, which no statement shows. But
// that is yet to come for the newest log, and for an older one came after the last transaction that the replica got.
func (p mysqlPair) measureMargin(v *Verdict) {
	s := p.source
	margin := Margin{Setting: s.retentionSetting}
	inNewest := s.logs != nil && (p.sourceUUID == s.uuid || !p.autoPosition) && p.next().sequence() >= s.logs[len(s.logs)-1].sequence()
	switch {
	case s.retention == 0:
		margin.Unlimited = true
	case inNewest || p.receivedAll() && !p.relayLogBroken():
		margin.Time = new(s.retention)
	case p.lastReceivedHidden:
		v.lacks(ReplicaGrant, grantStatusTables)
		return
	case p.lastReceived.IsZero() || p.relayLogBroken() || p.sourceUUID != s.uuid:
		v.lacks(NoLastReceived, "")
		v.saw(sourceRole, "logs expire after", s.retention.String())
		return
	default:
		margin.Time = new(min(max(p.lastReceived.Add(s.retention).Sub(s.now), 0), s.retention).Truncate(time.Second))
	}
	v.Margin = margin
}
