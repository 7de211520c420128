package object

import "maps"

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

// Clone returns a set that can be changed without changing s. They share their objects.
func (s *Set) Clone() *Set {
	clone := new(Set)
	s.coverage.copyTo(&clone.coverage)
	clone.pods.entries = maps.Clone(s.pods.entries)
	for kind := range KindCount {
		clone.controllers[kind].entries, clone.others[kind].entries = maps.Clone(s.controllers[kind].entries), maps.Clone(s.others[kind].entries)
	}
	return clone
}

// Add trims obj and keeps it, unless the set holds a newer copy.
func (s *Set) Add(kind Kind, obj Object) error {
	r, err := s.Prepare(kind, obj)
	if err == nil {
		s.file(&r, false)
	}
	return err
}

// Replace is Add, whichever copy is newer. It does not mark the kind as listed: one object says nothing of the rest.
func (s *Set) Replace(kind Kind, obj Object) error {
	r, err := s.prepare(kind, obj, new(Coverage))
	if err == nil {
		s.Put(r)
	}
	return err
}

// Forget drops the objects of a kind, which is then not listed.
func (s *Set) Forget(kind Kind) {
	s.coverage.Unlist(kind)
	if kind == Pods {
		s.pods.Clear()
	}
	s.controllers[kind].Clear()
	s.others[kind].Clear()
}

// PutPod adds a pod, in place of any of the same name.
func (s *Set) PutPod(p *Pod) { s.Put(Record{Kind: Pods, Key: Key{p.Namespace, p.Name}, Pod: p}) }

// RemovePod takes a pod out. Another that has taken its name stays.
func (s *Set) RemovePod(p *Pod) {
	if s.Pod(p.Namespace, p.Name) == p {
		s.Put(Record{Kind: Pods, Key: Key{p.Namespace, p.Name}})
	}
}

// PutController adds a controller, in place of any of the same kind and name.
func (s *Set) PutController(c *Controller) {
	s.Put(Record{Kind: c.Kind, Key: Key{c.Namespace, c.Name}, Controller: c})
}

// Pod returns one pod, or nil.
func (s *Set) Pod(namespace, name string) *Pod {
	p, _ := s.pods.Get(namespace, name)
	return p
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
