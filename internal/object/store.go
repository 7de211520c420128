package object

import (
	"cmp"
	"encoding/json"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
)

// Key names an object within its kind.
type Key struct{ Namespace, Name string }

// Compare orders keys by namespace, then name.
func (k Key) Compare(other Key) int {
	if k.Namespace != other.Namespace {
		return cmp.Compare(k.Namespace, other.Namespace)
	}
	return cmp.Compare(k.Name, other.Name)
}

// Store holds one value per object of a kind. Put is safe for concurrent use.
type Store[T any] struct {
	mu      sync.Mutex
	entries map[Key]entry[T]
	// sorted is nil until it is asked for, and again after a change.
	sorted []T
}

type entry[T any] struct {
	value   T
	rank    rank
	dropped bool
}

// rank orders the copies of one object.
type rank struct {
	version uint64
	// digest settles a tie, so that the result does not depend on which copy was read first.
	digest uint32
}

func rankOf(obj Object) rank {
	version, _ := strconv.ParseUint(obj.GetResourceVersion(), 10, 64) // a copy with none is the oldest
	if pod, ok := obj.(*corev1.Pod); ok {
		return rank{version, podDigest(pod)}
	}
	var encoded []byte
	if m, ok := obj.(message); ok {
		encoded, _ = m.Marshal() // the generated encoders have no failing path
	} else {
		encoded, _ = json.Marshal(obj) // nor has this, for plain structs
	}
	return rank{version, crc32.ChecksumIEEE(encoded)}
}

func (e entry[T]) beats(other entry[T]) bool {
	if e.rank.version == other.rank.version && e.dropped != other.dropped {
		return other.dropped
	}
	return cmp.Or(cmp.Compare(e.rank.version, other.rank.version), cmp.Compare(e.rank.digest, other.rank.digest)) > 0
}

// Put files value under obj's name. Of two copies of one object the newer stays, whichever came first.
// A copy that is not kept still hides older ones: a pod that has finished is no longer running.
func (s *Store[T]) Put(obj Object, value T, keep bool) {
	s.put(Key{obj.GetNamespace(), obj.GetName()}, entry[T]{value, rankOf(obj), !keep}, false)
}

func (s *Store[T]) put(key Key, e entry[T], force bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if old, ok := s.entries[key]; ok && !force && !e.beats(old) {
		return
	}
	if s.entries == nil {
		s.entries = map[Key]entry[T]{}
	}
	s.entries[key], s.sorted = e, nil
}

// Clear drops every value.
func (s *Store[T]) Clear() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.entries, s.sorted = nil, nil
}

// Get returns the value for a name.
func (s *Store[T]) Get(namespace, name string) (T, bool) {
	e, ok := s.entries[Key{namespace, name}]
	return e.value, ok && !e.dropped
}

// Sorted returns the values in order of namespace and name.
func (s *Store[T]) Sorted() []T {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sorted == nil {
		s.sorted = s.sort()
	}
	return slices.Clone(s.sorted)
}

// sort orders each namespace apart, which spares most of the comparisons.
func (s *Store[T]) sort() []T {
	type named struct {
		name  string
		value T
	}
	byNamespace := map[string][]named{}
	for key, e := range s.entries {
		if !e.dropped {
			byNamespace[key.Namespace] = append(byNamespace[key.Namespace], named{key.Name, e.value})
		}
	}
	values := make([]T, 0, len(s.entries))
	for _, namespace := range slices.Sorted(maps.Keys(byNamespace)) {
		members := byNamespace[namespace]
		slices.SortFunc(members, func(a, b named) int { return strings.Compare(a.name, b.name) })
		for _, member := range members {
			values = append(values, member.value)
		}
	}
	return values
}
