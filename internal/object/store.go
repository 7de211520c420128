package object

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"sync"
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
}

type entry[T any] struct {
	value   T
	version uint64
	dropped bool
}

// Put files value under obj's name. Of two copies of one object the newer stays, whichever came first.
// A copy that is not kept still hides older ones: a pod that has finished is no longer running.
func (s *Store[T]) Put(obj Object, value T, keep bool) {
	key := Key{obj.GetNamespace(), obj.GetName()}
	version, _ := strconv.ParseUint(obj.GetResourceVersion(), 10, 64) // a copy with none is the oldest
	s.mu.Lock()
	defer s.mu.Unlock()
	if old, ok := s.entries[key]; ok && old.version >= version {
		return
	}
	if s.entries == nil {
		s.entries = map[Key]entry[T]{}
	}
	s.entries[key] = entry[T]{value, version, !keep}
}

// Get returns the value for a name.
func (s *Store[T]) Get(namespace, name string) (T, bool) {
	e, ok := s.entries[Key{namespace, name}]
	return e.value, ok && !e.dropped
}

// Sorted returns the values in order of namespace and name.
func (s *Store[T]) Sorted() []T {
	values := make([]T, 0, len(s.entries))
	for _, key := range slices.SortedFunc(maps.Keys(s.entries), Key.Compare) {
		if e := s.entries[key]; !e.dropped {
			values = append(values, e.value)
		}
	}
	return values
}
