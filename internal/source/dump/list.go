package dump

import (
	"fmt"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/snapshot"
)

// list is what the items of a list have in common. The items of a typed list may leave out their kind,
// and with keys in alphabetical order the list states it only after them.
type list struct {
	file *file

	mu sync.Mutex
	// itemType is empty in a list of mixed kinds.
	itemType metav1.TypeMeta
	// complete says that itemType will not change.
	complete bool
	// held are the items that wait for itemType.
	held []heldItem
}

type heldItem struct {
	item
	json []byte
}

// openList starts a list, given the members that came before its items.
func (r *reader) openList(f *file, header []byte) (*list, error) {
	l := &list{file: f}
	listType := typeOf(header)
	if listType.Kind == snapshot.Kind {
		return l, r.closeList(l, header)
	}
	if listType.Kind != "" && listType.APIVersion != "" {
		l.itemType, l.complete = itemTypeOf(listType), true
	}
	return l, nil
}

// closeList ends a list, given all its members but the items.
func (r *reader) closeList(l *list, outer []byte) error {
	listType := typeOf(outer)
	if err := r.noteList(l.file, listType, outer); err != nil {
		return err
	}
	l.mu.Lock()
	held := l.held
	l.itemType, l.complete, l.held = itemTypeOf(listType), true, nil
	l.mu.Unlock()
	for _, h := range held {
		r.emit(h.item, h.json)
	}
	return nil
}

// noteList records which kinds a list speaks for.
func (r *reader) noteList(f *file, listType metav1.TypeMeta, outer []byte) error {
	itemType := itemTypeOf(listType)
	if kind, ok := object.Lookup(itemType.APIVersion, itemType.Kind); ok {
		r.sink.Coverage().MarkListed(kind)
	}
	if isList(listType) {
		f.input.heldList.Store(true)
	}
	if itemType.Kind != "" {
		f.input.answered.Store(true)
		if whole, ok := r.sink.(object.WholeSink); ok {
			whole.SpeakFor(itemType.GroupVersionKind().GroupKind(), "")
		}
	}
	if listType.Kind != snapshot.Kind {
		return nil
	}
	f.input.answered.Store(true)
	f.collected.markSaved()
	var header snapshot.Header
	if err := json.Unmarshal(outer, &header, lenientSyntax); err != nil {
		return fmt.Errorf("snapshot header: %w", decodeError(err))
	}
	return header.Restore(r.sink.Coverage())
}

func isList(t metav1.TypeMeta) bool {
	return strings.HasSuffix(t.Kind, "List") || t.Kind == snapshot.Kind
}

func itemTypeOf(listType metav1.TypeMeta) metav1.TypeMeta {
	if kind, ok := strings.CutSuffix(listType.Kind, "List"); ok && kind != "" {
		return metav1.TypeMeta{APIVersion: listType.APIVersion, Kind: kind}
	}
	return metav1.TypeMeta{}
}

// typeFor returns the type of an item that does not state one. If the list has not said yet, it holds the
// item and reports false.
func (l *list) typeFor(it item, data []byte) (metav1.TypeMeta, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.complete {
		it.yaml, it.source = false, nil
		l.held = append(l.held, heldItem{it, append([]byte(nil), data...)})
	}
	return l.itemType, l.complete
}
