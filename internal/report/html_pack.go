package report

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"runtime"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/workers"
)

// pack is gzipped JSON in base64, which holds nothing that could end its element. js/data.js unpacks one when it
// is first needed. An environment has a "model", and numbered packs of "stories" and of "workloads".
type pack struct{ name, text string }

func packsOf(r *check.Report, style Style) ([]pack, error) {
	m := modelOf(r)
	shelves, hurts := m.shelve(r), hurtsOf(r)
	workloads := (len(r.Cluster.Workloads) + workloadsPerPack - 1) / workloadsPerPack
	packs := make([]pack, len(shelves)+workloads+1)
	group, _ := workers.New(context.Background(), runtime.GOMAXPROCS(0))
	for i, shelf := range shelves {
		group.Go(func() error { return fill(&packs[i], "stories-"+strconv.Itoa(i), storiesOf(r, shelf, style)) })
	}
	for i := range workloads {
		group.Go(func() error {
			return fill(&packs[len(shelves)+i], "workloads-"+strconv.Itoa(i), detailsOf(r, cluster.WorkloadID(i*workloadsPerPack), hurts))
		})
	}
	group.Go(func() error { return fill(&packs[len(packs)-1], "model", m) })
	return packs, group.Wait()
}

func fill[T any](p *pack, name string, content T) error {
	var text strings.Builder
	encoded := base64.NewEncoder(base64.StdEncoding, &text)
	zipped := gzip.NewWriter(encoded)
	if err := json.NewEncoder(zipped).Encode(content); err != nil {
		return err
	}
	_, _ = zipped.Close(), encoded.Close() // they write to memory
	*p = pack{name, text.String()}
	return nil
}

// shown is text for scripts. It is made Printable on its way into a pack.
type shown string

// MarshalText makes it so.
func (s shown) MarshalText() ([]byte, error) { return []byte(Printable(string(s))), nil }

func allShown(texts []string) []shown {
	list := make([]shown, len(texts))
	for i, text := range texts {
		list[i] = shown(text)
	}
	return list
}

// pool stores equal values once. Its JSON is the list of them.
type pool[T comparable] struct {
	list   []T
	places map[T]int32
}

func (t *pool[T]) place(value T) int32 {
	at, ok := t.places[value]
	if !ok {
		if t.places == nil {
			t.places = map[T]int32{}
		}
		at = int32(len(t.list))
		t.places[value], t.list = at, append(t.list, value)
	}
	return at
}

// MarshalJSON never gives null.
func (t *pool[T]) MarshalJSON() ([]byte, error) { return json.Marshal(append([]T{}, t.list...)) }
