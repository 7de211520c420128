package dump

import (
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/squall-k8s/squall/internal/object"
)

// maxSharedBytes bounds the text that is remembered for one type. Dumps list the pods of a template together, so
// starting afresh costs little.
const maxSharedBytes = 1 << 20

// recent remembers what was made of the last texts. It is safe for concurrent use.
type recent[T any] struct {
	mu    sync.Mutex
	seen  map[string]*T
	bytes int
}

func (r *recent[T]) get(text []byte) *T {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.seen[string(text)]
}

func (r *recent[T]) put(text []byte, value *T) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.bytes += len(text); r.bytes > maxSharedBytes || r.seen == nil {
		r.seen, r.bytes = map[string]*T{}, len(text)
	}
	r.seen[string(text)] = value
}

// shared decodes equal text once. Each use gets a shallow copy, so nothing may change what a T points to.
func shared[T any]() *json.Unmarshalers {
	var values recent[T]
	options := json.JoinOptions(lenientSyntax, json.WithUnmarshalers(json.UnmarshalFunc(object.DecodeQuantity)))
	return json.UnmarshalFunc(func(text []byte, value *T) error {
		decoded := values.get(text)
		if decoded == nil {
			decoded = new(T)
			if err := json.Unmarshal(text, decoded, options); err != nil {
				return err
			}
			values.put(text, decoded)
		}
		*value = *decoded
		return nil
	})
}
