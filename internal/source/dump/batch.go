package dump

import "github.com/squall-k8s/squall/internal/object"

// batchBytes is large enough to make handing a batch to another core cheap, and small enough to stay in its cache.
const batchBytes = 256 << 10

// item is the text of one object, or for YAML of a document or of some entries of a sequence.
type item struct {
	file *file
	// list is nil for an object that stands alone.
	list *list
	line int
	yaml bool
	// source is the YAML that is being decoded, until the members of a list have been found in it.
	source []byte
	// end is where the text stops in its batch.
	end int
}

func (it item) origin() object.Origin { return object.Origin{File: it.file.name, Line: it.line} }

type batch struct {
	text  []byte
	items []item
}

// emit copies text and queues it for decoding.
func (r *reader) emit(it item, text []byte) {
	if r.filling == nil {
		if r.filling, _ = r.spare.Get().(*batch); r.filling == nil {
			r.filling = new(batch)
		}
	}
	b := r.filling
	b.text = append(b.text, text...)
	it.end = len(b.text)
	b.items = append(b.items, it)
	if len(b.text) >= batchBytes {
		r.flush()
	}
}

func (r *reader) flush() {
	if r.filling != nil {
		r.batches <- r.filling
		r.filling = nil
	}
}

func (r *reader) decodeBatches() error {
	defer func() {
		for range r.batches { //nolint:revive // after a panic, the splitter must not wait for ever
		}
	}()
	for b := range r.batches {
		start := 0
		for _, it := range b.items {
			if r.ctx.Err() == nil && !it.file.collected.isSaved() {
				r.decode(it, b.text[start:it.end])
			}
			start = it.end
		}
		b.text, b.items = b.text[:0], b.items[:0]
		r.spare.Put(b)
	}
	return nil
}
