package coverage

import (
	"cmp"
	"slices"
	"time"

	"github.com/squall-k8s/squall/internal/object"
)

// UnscheduledLimit is the age past which a copy is stale if no schedule and no RPO says otherwise.
const UnscheduledLimit = 7 * 24 * time.Hour

func (a *assessment) judge(c *claim) {
	if c.Last = cmp.Or(c.newest[Offsite], c.newest[Snapshot]); c.Last != nil {
		c.Protection = c.Last.Method.Protection()
	}
	a.setLimit(c)
	switch {
	case a.Manifests:
		c.Blind = Gap{Kind: OnlyManifests}
	case a.Objects.Coverage().BeforeVolumes() && !a.read(object.VeleroBackups):
		c.Blind = Gap{Kind: OldSnapshot}
	}
	fresh := c.Last != nil && a.Now.Sub(c.Last.At) <= c.Limit
	exemption, exempt := a.exemption(c)
	switch {
	case fresh && c.Protection == Offsite:
		c.State, c.Why, c.Blind = Fresh, Obstacle{}, Gap{}
		return
	case exempt:
		c.State, c.Why, c.Blind, c.Loss = Exempt, Obstacle{Cause: exemption}, Gap{}, nil
		return
	case c.Blind != Gap{}:
		c.State = Unchecked
	case fresh:
		c.State = Fresh
	case c.Last != nil:
		c.State = Stale
	case a.awaited(c):
		c.State = Awaited
	default:
		c.State = Missing
	}
	c.explain()
}

func (a *assessment) exemption(c *claim) (Cause, bool) {
	for _, owner := range c.api.OwnerReferences {
		if owner.Kind == object.Pods.Info().Kind || owner.Kind == object.DataUploads.Info().Kind {
			return Ephemeral, true
		}
	}
	if c.store {
		return HoldsBackups, true
	}
	running := slices.ContainsFunc(c.mounts, func(m mount) bool { return !m.Pending })
	return Unbound, !a.Manifests && c.api.Spec.VolumeName == "" && c.api.Status.Capacity == nil && c.Last == nil && !running
}

func (a *assessment) markStores() {
	for _, l := range a.Locations {
		if l.Inside == nil {
			continue
		}
		for _, id := range l.Inside.Volumes {
			if c := a.claim(a.Cluster.Volumes[id].Namespace, a.Cluster.Volumes[id].Name); c != nil {
				c.store = true
			}
		}
	}
}

// setLimit holds a claim to the most frequent of the schedules that give it the protection that it has.
func (a *assessment) setLimit(c *claim) {
	var schedules []*Schedule
	if c.Last != nil && c.Last.Schedule != nil {
		schedules = append(schedules, c.Last.Schedule)
	}
	for _, sure := range []bool{true, false} {
		wanted := sure || len(schedules) == 0
		for _, i := range c.intents {
			if wanted && i.unsure != sure && i.schedule != nil && i.method.Protection() >= c.Protection {
				schedules = append(schedules, i.schedule)
			}
		}
	}
	if c.Limit = UnscheduledLimit; len(schedules) > 0 {
		// One that is switched off sets the pace only if there is no other.
		off := func(s *Schedule) int {
			if s.Fault == Paused || s.Fault == Invalid {
				return 1
			}
			return 0
		}
		c.Schedule = slices.MinFunc(schedules, func(a, b *Schedule) int { return cmp.Or(off(a)-off(b), cmp.Compare(a.Interval, b.Interval)) })
		c.Limit = cmp.Or(2*c.Schedule.Interval, c.Limit)
	}
	// With its log archived, a database loses minutes however old its base backup is.
	if rpo, ok := a.Cluster.Declared.RPOOf(c.Namespace, c.Name); ok && (!c.archived || c.Protection != Offsite || rpo > c.Limit) {
		c.Limit, c.RPO = rpo, true
	}
}

// awaited reports whether a claim, or its schedule, is too new for a copy to be due.
func (a *assessment) awaited(c *claim) bool {
	if c.Schedule == nil || c.Schedule.Halted() || c.setback.Cause != NoSystem && c.setback.Cause != EarlierClaim {
		return false
	}
	since := later(c.created(), c.Schedule.created)
	return !since.IsZero() && a.Now.Sub(since) <= c.Limit && !c.Schedule.Latest.At.After(since)
}

// explain replaces what the rules gave as the obstacle with what happened, where something was to copy the claim.
func (c *claim) explain() {
	var last time.Time
	if made := c.newest[Offsite]; made != nil {
		last = made.At
	}
	// Of the intents, one that would take it off the storage counts most, and then the one that ran last.
	var meant intent
	for _, i := range c.intents {
		if cmp.Or(cmp.Compare(i.method.Protection(), meant.method.Protection()), i.ran.At.Compare(meant.ran.At)) > 0 {
			meant = i
		}
	}
	lapsed := c.setback.Cause == Expired || c.setback.Cause == EarlierClaim
	switch {
	case c.setback.Cause != NoSystem && c.setbackAt.After(last) && (!lapsed || c.Last == nil && (meant.method != NoMethod || c.Why.Cause <= NamespaceLeftOut)):
		c.Why = c.setback
	case c.State == Fresh && meant.method.Protection() < Offsite:
		c.Why = Obstacle{Cause: InPlace}
	case meant.method == NoMethod:
		if c.Last != nil {
			c.passOver(Obstacle{Cause: Unscheduled})
		}
	case meant.ran.Name != "" && meant.ran.At.After(c.created()) && meant.ran.At.After(last) && (c.Last == nil || meant.ran.Name != c.Last.Backup):
		c.Why = Obstacle{meant.unrecorded, ID{object.VeleroBackups, object.Key{Name: meant.ran.Name}}, meant.ran.Phase}
	case meant.schedule != nil || c.Schedule != nil:
		c.Why = Obstacle{Cause: NeverRan, By: cmp.Or(meant.schedule, c.Schedule).ID}
	case c.Protection == Offsite && c.newest[Snapshot] != nil && c.newest[Snapshot].At.After(last):
		c.Why = Obstacle{Cause: InPlace}
	default:
		c.Why = Obstacle{Cause: Unscheduled}
	}
}
