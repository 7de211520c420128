package declared

import (
	"time"
)

// RPO is how old the last copy of the claims that it selects may be.
type RPO struct {
	// Selector has no kind.
	Selector
	Age time.Duration
}

// RPOOf returns a claim's. One that names claims wins over one that names only namespaces, and of equals the last.
func (s *Settings) RPOOf(namespace, name string) (age time.Duration, declared bool) {
	best := -1
	for _, rpo := range s.RPOs {
		rank := 0
		if rpo.Name != "" {
			rank = 2
		} else if rpo.Namespace != "" {
			rank = 1
		}
		if rank >= best && rpo.Selects("", namespace, name) {
			best, age = rank, rpo.Age
		}
	}
	return age, best >= 0
}
