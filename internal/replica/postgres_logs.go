package replica

import (
	"maps"
	"strconv"
)

// compare returns the fault that keeps the standby from streaming from the source, if any, and whether the source
// is shown to have all that the standby lacks.
func (p postgresPair) compare(v *Verdict) (fault Reason, proven bool) {
	s := p.source
	if !p.streaming() {
		v.assume(SameUpstream)
	}
	next, fault, related := p.compareTimelines(v)
	if fault == Diverged || fault == Ahead {
		return fault, false
	}
	held := s.slot(p.SlotName)
	held.describe(v)
	kept, known := s.keeps(v, next, held)
	switch {
	case known && !kept:
		return Purged, false
	case !known && p.streaming() && p.end() >= s.end():
		kept = true
	case !known:
		v.lacks(SourceGrant, grantMonitor)
	}
	if kept {
		v.Margin = s.margin(next, held)
		v.Margin.CaughtUp = p.streaming() && p.attached() && p.end() >= s.end()
	}
	switch {
	case fault != "" || p.streaming():
	case p.SlotName != "" && held == nil:
		fault = SlotMissing
	case held != nil && held.Status == "lost":
		fault = SlotLost
	}
	return fault, kept && related
}

// compareTimelines returns where the standby must go on, and whether its past is shown to be the source's.
func (p postgresPair) compareTimelines(v *Verdict) (next lsn, fault Reason, related bool) {
	s, own := p.source, p.timeline()
	next = p.end()
	switch {
	case s.Standby && !p.streaming() && (own > s.timeline() || own == s.timeline() && p.first.end() > s.end()):
		// A source that is itself a standby may yet get there.
		v.lacks(SourceUnconfirmed, "")
		return next, "", false
	case own > s.timeline() && !s.Standby:
		return next, Diverged, false
	case own == s.timeline() && !s.Standby && p.first.Replayed > s.end():
		return next, Ahead, false
	case own >= s.timeline():
		// Two standbys that are promoted apart both take the next number.
		if p.history != nil && s.history != nil && own == s.timeline() && !maps.Equal(p.history, s.history) {
			return next, Diverged, false
		}
		if own > 1 && !p.streaming() && (p.history == nil || s.history == nil) {
			v.assume(SameTimeline)
		}
		return next, "", true
	case s.history == nil:
		v.lacks(SourceGrant, grantReadFile)
		return next, "", false
	case p.segments == nil: // its control file may still name a timeline that it has left
		v.lacks(ReplicaGrant, grantMonitor)
		return next, "", false
	}
	fork, ancestor := s.history[own]
	v.saw(sourceRole, "left timeline "+strconv.Itoa(int(own))+" at", fork.String())
	switch {
	case !ancestor || p.Replayed > fork:
		return next, Diverged, false
	case p.TargetTimeline != "latest" && p.TargetTimeline != strconv.Itoa(int(s.timeline())):
		v.saw(replicaRole, "recovery_target_timeline", p.TargetTimeline)
		return min(next, fork), RecoveryTarget, true
	case next > fork && (p.Paused || p.Delay > 0 || p.Replayed > p.first.Replayed):
		// Where replay has gone as far as it can, what lies past the fork is part of a record, and does no harm.
		v.lacks(PastFork, fork.String())
		return fork, "", false
	}
	return min(next, fork), "", true
}

// holds says that the slot keeps all WAL from a location on. One that was made anew may begin later.
func (p *postgresServer) holds(held *slot, from lsn) bool {
	return held != nil && held.Restart != 0 && held.Status != "lost" && p.segmentStart(held.Restart) <= from
}

// keeps tells whether the server has the WAL from a location on. Streaming begins at the start of its segment.
func (p *postgresServer) keeps(v *Verdict, from lsn, held *slot) (kept, known bool) {
	switch {
	case p.segments != nil:
		oldest := oldestWAL(p.segments, p.end(), p.SegmentSize)
		v.saw(sourceRole, "oldest WAL", oldest.String())
		return oldest <= from, true
	case p.holds(held, from), p.segmentStart(p.Redo) <= from:
		return true, true
	}
	return false, false
}

func (p *postgresServer) margin(from lsn, held *slot) Margin {
	if !p.holds(held, from) {
		kept := int64(p.segmentStart(lsn(p.KeepBytes))) // it counts in whole segments
		return Margin{Setting: "wal_keep_size", Bytes: new(max(kept-int64(max(p.end(), from)-from), 0))}
	}
	margin := Margin{Setting: "max_slot_wal_keep_size"}
	switch {
	case held.Status == "unreserved":
		margin.Bytes = new(int64(0))
	case held.Safe != nil:
		margin.Bytes = new(max(*held.Safe, 0))
	}
	if p.IdleSlotTimeout > 0 {
		left := p.IdleSlotTimeout
		if held.Idle != nil {
			left = max(left-*held.Idle, 0)
		}
		margin.Time, margin.Setting = new(seconds(left)), "idle_replication_slot_timeout"
		if margin.Bytes != nil {
			margin.Setting += " and max_slot_wal_keep_size"
		}
	}
	margin.Unlimited = margin.Bytes == nil && margin.Time == nil
	return margin
}

func (s *slot) describe(v *Verdict) {
	if s != nil {
		v.saw(sourceRole, "wal_status", s.Status)
		v.saw(sourceRole, "restart_lsn", s.Restart.String())
	}
}
