package sim

// overlay holds the state of the few things that a scenario touches, out of many. Clearing it costs what
// was touched. A pointer from touch stays valid until the overlay is cleared.
type overlay[ID ~int32, T any] struct {
	// index holds each thing's place in states, plus one.
	index   []int32
	touched []ID
	states  []*T
}

func newOverlay[ID ~int32, T any](size int) overlay[ID, T] {
	return overlay[ID, T]{index: make([]int32, size)}
}

// peek returns nil for a thing that is as it was.
func (o *overlay[ID, T]) peek(id ID) *T {
	if i := o.index[id]; i != 0 {
		return o.states[i-1]
	}
	return nil
}

// touch returns a thing's state. If fresh, that holds leftovers, and the caller must set it.
func (o *overlay[ID, T]) touch(id ID) (state *T, fresh bool) {
	if state := o.peek(id); state != nil {
		return state, false
	}
	if len(o.touched) == len(o.states) {
		o.states = append(o.states, new(T))
	}
	o.touched = append(o.touched, id)
	o.index[id] = int32(len(o.touched))
	return o.states[len(o.touched)-1], true
}

func (o *overlay[ID, T]) clear() {
	for _, id := range o.touched {
		o.index[id] = 0
	}
	o.touched = o.touched[:0]
}

// appendTo is for an overlay of lists, each of which starts empty.
func appendTo[ID ~int32, T any](o *overlay[ID, []T], id ID, item T) {
	list, fresh := o.touch(id)
	if fresh {
		*list = (*list)[:0]
	}
	*list = append(*list, item)
}
