// Package yamledit changes values in YAML and JSON text, and keeps every other byte.
//
// No library writes a file back as it was. So a document is parsed, compared with the value that it should have,
// and spliced where the two differ. It is then parsed again, and refused unless it has that value.
package yamledit

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/squall-k8s/squall/internal/patch"
)

// Target is an object and what to do to it.
type Target struct {
	// Line is the object's Origin.Line. 0 means the first document, which may be empty.
	Line int
	// Ops have no From.
	Ops []patch.Op
	// After holds whole objects to add after this one: as items if it is in a List, and else as documents.
	// They are added whether or not the text has them already.
	After []jsontext.Value
}

// Error says why one target was refused. It quotes no value, since any may be secret.
type Error struct {
	// Target is an index into the arguments of Apply.
	Target int
	Line   int
	Cause  error
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Cause.Error()
	}
	return fmt.Sprintf("line %d: %v", e.Line, e.Cause)
}

func (e *Error) Unwrap() error { return e.Cause }

// ErrNoRoom is the cause when the objects of After need a file of their own.
var ErrNoRoom = errors.New("a JSON file that is not a List has no room for another object")

var (
	errNoObject  = errors.New("no object starts on this line")
	errAmbiguous = errors.New("several objects start on this line; put each on a line of its own")
	errLayout    = errors.New("it is written in a way that squall cannot edit safely")
)

// Apply returns the text with every target changed. All lines refer to the text as given, and targets that share one
// apply in order. If any is refused there is no text, and the error joins one *Error for each, in order.
// It always starts from the text as it was given.
func (t *Text) Apply(targets ...Target) ([]byte, error) {
	changes := make([]change, len(targets))
	for i, t := range targets {
		changes[i] = change{Target: t, index: i}
	}
	return t.apply(changes)
}

// Append adds an item to the list at path in the object on a line, unless the list has it. A missing list is made.
func Append(text []byte, path patch.Path, line int, value jsontext.Value) ([]byte, error) {
	return NewText(text).apply([]change{{Target: Target{Line: line}, list: path, item: value}})
}

// Document returns the YAML of a new file, with keys in the order given. It returns nil for what is not JSON.
func Document(value jsontext.Value) []byte {
	v, err := parseValue(value)
	if err != nil {
		return nil
	}
	return []byte(layout{width: 2, indentsLists: true}.document(v))
}

func (t *Text) apply(changes []change) ([]byte, error) {
	text, encode, err := decode(t.original)
	if err != nil {
		return nil, join(refuse(changes, err))
	}
	pieces := assign(text, changes)
	fallback := layoutOf(text, layout{width: 2, indentsLists: true, newline: "\n"})
	splices, refused := make([]splice, len(pieces)), make([][]*Error, len(pieces))
	inParallel(pieces, func(i int, p *piece) {
		p.layout = layoutOf(p.text, fallback)
		edited, err := t.edit(p)
		if err != nil {
			refused[i] = p.blame(p.changes, err)
		}
		splices[i] = splice{p.start, p.start + len(p.text), string(edited)}
	})
	if err := join(slices.Concat(refused...)); err != nil {
		return nil, err
	}
	edited, err := spliced(text, splices)
	if err != nil {
		return nil, join(refuse(changes, err))
	} else if bytes.Equal(edited, text) {
		return t.original, nil
	}
	return encode(edited)
}

func inParallel(pieces []*piece, do func(int, *piece)) {
	var group sync.WaitGroup
	workers := runtime.GOMAXPROCS(0)
	for first := range workers {
		group.Go(func() {
			for i := first; i < len(pieces); i += workers {
				do(i, pieces[i])
			}
		})
	}
	group.Wait()
}

// blame finds by halving which of the changes that failed together are at fault.
func (p *piece) blame(changes []change, cause error) (refused []*Error) {
	if middle := len(changes) / 2; middle > 0 {
		for _, half := range [][]change{changes[:middle], changes[middle:]} {
			if _, err := p.edit(half); err != nil {
				refused = append(refused, p.blame(half, err)...)
			}
		}
	}
	if refused == nil {
		return refuse(changes, cause)
	}
	return refused
}

func refuse(changes []change, cause error) (refused []*Error) {
	for _, c := range changes {
		refused = append(refused, &Error{c.index, c.Line, cause})
	}
	return refused
}

func join(refused []*Error) error {
	slices.SortFunc(refused, func(a, b *Error) int { return cmp.Compare(a.Target, b.Target) })
	errs := make([]error, len(refused))
	for i, err := range refused {
		errs[i] = err
	}
	return errors.Join(errs...)
}
