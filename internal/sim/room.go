package sim

import (
	"cmp"
	"math"
	"slices"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/sched"
)

// When a pod goes, the scheduler tries all that lack room. Only one that fits on that node can come out otherwise.
// With thousands waiting, even those are too many to try for each gap that takes one or two. So past a longQueue
// they are woken a fewAtATime, from a place that luck picks, for as long as the gap is there.
const (
	longQueue  = 256
	fewAtATime = 4
)

// roomQueue holds the pods that have been parked for want of room. Some may have been woken since.
type roomQueue struct {
	// tiers has the highest priority first.
	tiers []tier
	// offers are those that were cut short, to be made again once the scheduler has tried the pods that they woke.
	offers []offer
	woken  []cluster.PodID
	// long is longQueue, but for tests.
	long int
}

// tier is the pods of one priority.
type tier struct {
	priority int32
	pods     []needy
	// least asks for no more than any of them.
	least needy
}

// needy is what rules out most pods, kept where a search finds it without following a pointer.
type needy struct {
	pod         cluster.PodID
	tolerates   cluster.Marks
	cpu, memory int64
}

// offer is room on a node, for the pods above some priority that have not been tried since a version of the placement.
type offer struct {
	node    cluster.NodeID
	above   int64
	version int
}

func (q *roomQueue) clear() {
	for i := range q.tiers {
		q.tiers[i].pods = q.tiers[i].pods[:0]
	}
	q.offers = q.offers[:0]
}

func (q *roomQueue) add(id cluster.PodID, class *cluster.Class) {
	i, found := slices.BinarySearchFunc(q.tiers, class.Priority, func(t tier, priority int32) int { return cmp.Compare(priority, t.priority) })
	if !found {
		q.tiers = slices.Insert(q.tiers, i, tier{priority: class.Priority})
	}
	t, next := &q.tiers[i], needy{id, class.Tolerates, class.CPU, class.Memory}
	if len(t.pods) == 0 {
		t.least = next
	}
	t.pods, t.least = append(t.pods, next), t.least.least(next)
}

func (n needy) least(other needy) needy {
	return needy{tolerates: n.tolerates | other.tolerates, cpu: min(n.cpu, other.cpu), memory: min(n.memory, other.memory)}
}

// gap is what a node has left, and its marks.
type gap struct {
	marks       cluster.Marks
	cpu, memory int64
}

func (n needy) within(free gap) bool {
	return n.cpu <= free.cpu && n.memory <= free.memory && free.marks&^n.tolerates == 0
}

// offerRoom wakes the pods above some priority that lack only room, and would fit on n.
func (s *Simulator) offerRoom(n cluster.NodeID, above int64) {
	s.offer(offer{n, above, s.placement.Version() + 1})
}

func (s *Simulator) offer(o offer) {
	q := &s.queue.room
	if len(s.queue.refused) == 0 || !s.alive(o.node) {
		return
	}
	q.woken = q.woken[:0]
	for i := 0; i < len(q.tiers) && int64(q.tiers[i].priority) > o.above; i++ {
		if !s.offerTo(&q.tiers[i], o) {
			o.version = min(o.version, s.placement.Version())
			q.offers = append(q.offers, o)
			break
		}
	}
	slices.SortFunc(q.woken, s.byTurn)
	for _, id := range q.woken {
		s.retrySoon(id)
	}
}

// offerTo moves the pods that fit from a tier to woken. It reports whether it went through them all.
func (s *Simulator) offerTo(t *tier, o offer) bool {
	q := &s.queue.room
	free := gap{s.placement.Marks(o.node), max(s.placement.Free(o.node, cluster.CPU), 0), max(s.placement.Free(o.node, cluster.Memory), 0)}
	if len(t.pods) == 0 || !t.least.within(free) || s.placement.Free(o.node, cluster.PodSlots) <= 0 {
		return true
	}
	start, enough := 0, math.MaxInt
	if len(t.pods) > q.long {
		start, enough = int(s.order.luck()%uint64(len(t.pods))), len(q.woken)+fewAtATime
	}
	least := needy{cpu: math.MaxInt64, memory: math.MaxInt64}
	// A gap in the list is filled with its last pod, so the second pass cannot stop at start.
	for _, i := range [...]int{start, 0} {
		for i < len(t.pods) {
			if next := t.pods[i]; !next.within(free) || !s.takesOffer(next.pod, o) {
				least, i = least.least(next), i+1
				continue
			}
			t.pods[i], t.pods = t.pods[len(t.pods)-1], t.pods[:len(t.pods)-1]
			if len(q.woken) == enough {
				return false
			}
		}
		if start == 0 {
			break
		}
	}
	t.least = least
	return true
}

// takesOffer reports whether a pod leaves the roomQueue: because it is to be woken, or no longer waits for room.
func (s *Simulator) takesOffer(id cluster.PodID, o offer) bool {
	p := &s.pods[id]
	if p.parked && p.refusal.Filters&sched.Room != 0 {
		if p.attempts > 0 && p.triedIn >= o.version || !s.placement.HasRoom(p.class, o.node) || !s.placement.Admits(p.class, o.node) {
			return false
		}
		s.queue.room.woken = append(s.queue.room.woken, id)
	}
	p.needy = false
	return true
}

// offerAgain is for a scheduler that has been through its active pods.
func (s *Simulator) offerAgain() {
	q := &s.queue.room
	offers := q.offers
	q.offers = q.offers[:0] // each adds at most itself, so none is overwritten before its turn
	for _, o := range offers {
		s.offer(o)
	}
}
