package sim

import (
	"math/rand/v2"
	"slices"
	"time"
)

// order settles what Kubernetes leaves to chance: which of several pods or nodes goes first, and ties.
// Order 0 goes by name and adds no delay. Order 1 is its reverse. The others are random, from their number.
type order struct {
	number int
	random rand.PCG
	// races counts the calls of race, so that order 1 can let each later caller win.
	races time.Duration
}

// raceWindow is how far apart things that are due at one moment may really happen.
const raceWindow = 50 * time.Millisecond

func newOrder(number int) order {
	return order{number: number, random: *rand.NewPCG(uint64(number), 0)}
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
