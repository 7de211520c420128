package object

import corev1 "k8s.io/api/core/v1"

// Set is the Sink that a cluster model is built from.
type Set struct {
	coverage    Coverage
	interner    interner
	pods        Store[*Pod]
	controllers [KindCount]Store[*Controller]
	others      [KindCount]Store[Object]
}

// Coverage returns the record of what was and was not read.
func (s *Set) Coverage() *Coverage { return &s.coverage }

// Add trims obj and keeps it, unless the set holds a newer copy.
func (s *Set) Add(kind Kind, obj Object) error {
	keep, err := Trim(kind, obj, &s.coverage)
	if err != nil {
		return err
	}
	rank := rankOf(obj) // before the interner takes obj apart
	switch {
	case !keep && kind == Pods:
		s.pods.put(obj, rank, nil, false)
	case !keep:
		s.controllers[kind].put(obj, rank, nil, false)
		s.others[kind].put(obj, rank, nil, false)
	case kind == Pods:
		s.pods.put(obj, rank, s.interner.pod(obj.(*corev1.Pod)), true)
	default:
		if c := s.interner.controller(kind, obj); c != nil {
			s.controllers[kind].put(obj, rank, c, true)
		} else {
			s.others[kind].put(obj, rank, obj, true)
		}
	}
	return nil
}

// Pods returns the pods that have not finished, in order of namespace and name.
func (s *Set) Pods() []*Pod { return s.pods.Sorted() }

// Controllers returns the objects of a kind that makes pods, in order of namespace and name.
func (s *Set) Controllers(kind Kind) []*Controller { return s.controllers[kind].Sorted() }

// Controller returns one object of a kind that makes pods, or nil.
func (s *Set) Controller(kind Kind, namespace, name string) *Controller {
	c, _ := s.controllers[kind].Get(namespace, name)
	return c
}

// All returns the objects of any other kind, in order of namespace and name. T must be the kind's type.
func All[T Object](s *Set, kind Kind) []T {
	objects := s.others[kind].Sorted()
	typed := make([]T, len(objects))
	for i, obj := range objects {
		typed[i] = obj.(T)
	}
	return typed
}

// Get returns one object of any other kind, or nil. T must be the kind's type.
func Get[T Object](s *Set, kind Kind, namespace, name string) T {
	obj, _ := s.others[kind].Get(namespace, name)
	typed, _ := obj.(T)
	return typed
}
