package sim

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/squall-k8s/squall/internal/cluster"
)

// order settles what Kubernetes leaves to chance: which of several pods or nodes goes first, and ties.
// Order 0 goes by name and adds no delay. Order 1 is its reverse. The others are random, from their number.
type order struct {
	number int
	random rand.PCG
	// races counts the calls of race, so that order 1 can let each later caller win.
	races time.Duration
	// loser is the workload whose pods lose every race, or None.
	loser cluster.WorkloadID
	// seesStaleBudgets and straggles say that controllers lag behind a burst of evictions.
	seesStaleBudgets, straggles bool
	// neglectsOverlaps says that a budget which overlaps another has a status that allows nothing.
	neglectsOverlaps bool
	// backsOff says that pods which have failed often are still in their backoff when a preemptor's room comes free.
	backsOff bool
	// retriesByBackoff says that pods which are woken together come in the order of their backoffs, not their priorities.
	retriesByBackoff bool
}

// raceWindow is how far apart things that are due at one moment may really happen.
const raceWindow = 50 * time.Millisecond

// straggleWindow is the same when controllers work through many pods under their rate limits. It is long enough
// for one pod's victims to be gone before the next pod comes.
const straggleWindow = 2 * time.Second

// newOrder makes the suspects take turns at coming last. That is how a pod is most often left without room, and
// chance alone would seldom try it.
func newOrder(number int, suspects []cluster.WorkloadID) order {
	o := order{number: number, random: *rand.NewPCG(uint64(number), 0), loser: cluster.None}
	if number > 1 && len(suspects) > 0 {
		o.loser = suspects[number%len(suspects)]
	}
	o.seesStaleBudgets, o.straggles = number > 1 && o.luck()%2 == 0, number > 1 && o.luck()%4 == 0
	if number > 1 {
		backoffs := o.luck()
		o.backsOff, o.retriesByBackoff, o.neglectsOverlaps = backoffs%2 == 0, backoffs/2%4 == 0, o.luck()%2 == 0
	}
	return o
}

// race is order.race for a pod.
func (s *Simulator) race(id cluster.PodID) time.Duration {
	delay, window := s.order.race(), raceWindow
	if s.order.straggles && !s.scenario.Mode.Drains() { // a drain has a pace of its own
		delay, window = s.order.upTo(straggleWindow), straggleWindow
	}
	if s.pods[id].workload == s.order.loser {
		return window + delay
	}
	return delay
}

func (o *order) luck() uint64 { return o.random.Uint64() }

// race returns a slight delay, for one of several things that are due at once.
func (o *order) race() time.Duration {
	if o.number == 1 {
		o.races++
		return max(raceWindow-o.races, 0)
	}
	return o.upTo(raceWindow)
}

// upTo returns a delay below limit, for something whose length varies.
func (o *order) upTo(limit time.Duration) time.Duration {
	if o.number == 0 || limit <= 0 {
		return 0
	}
	return time.Duration(o.luck() % uint64(limit))
}

func arrange[T any](o *order, items []T) {
	if o.number == 1 {
		slices.Reverse(items)
	} else if o.number > 1 {
		for i := len(items) - 1; i > 0; i-- {
			j := o.luck() % uint64(i+1)
			items[i], items[j] = items[j], items[i]
		}
	}
}
