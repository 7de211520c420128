package live

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/squall-k8s/squall/internal/object"
)

func protobufPods(count int) []byte {
	request, answer := httptest.NewRequest(http.MethodGet, "/?limit=2", nil), httptest.NewRecorder() //nolint:noctx // it is never sent
	request.Header.Set("Accept", runtime.ContentTypeProtobuf)
	pagedPods(count)(answer, request)
	return answer.Body.Bytes()
}

func TestNoCutPassesForAShorterList(t *testing.T) {
	body := protobufPods(3)
	for end := range len(body) + 1 {
		p, err := decodePage(object.Pods, body[:end])
		if whole := len(p.objects) == 2 && p.next == "2"; err == nil && !whole || end == len(body) && err != nil {
			t.Errorf("%d of %d bytes give %d pods and token %q: %v", end, len(body), len(p.objects), p.next, err)
		}
	}
	if _, err := decodePage(object.Pods, protobufPods(0)); err != nil {
		t.Errorf("an empty list: %v", err)
	}
}

// FuzzPage takes any answer of an API server as far as the sink.
func FuzzPage(f *testing.F) {
	f.Add(uint8(object.Pods), protobufPods(3))
	for kind := range object.KindCount {
		info := kind.Info()
		f.Add(uint8(kind), []byte(`{"apiVersion":"`+info.GroupVersion().String()+`","kind":"`+info.Kind+`List","metadata":{"continue":"x"},
			"items":[null,{},{"metadata":{"name":"a","namespace":"b"},"spec":{"replicas":1,"selector":{},"template":{}},"status":{}}]}`))
	}
	f.Fuzz(func(t *testing.T, number uint8, body []byte) {
		kind, set := object.Kind(number)%object.KindCount, new(object.Set)
		p, err := decodePage(kind, body)
		if err != nil {
			if patienceWith(err) == 0 || len(p.objects) > 0 {
				t.Errorf("%d objects, and an error that may quote the body: %v", len(p.objects), err)
			}
			return
		}
		if unusable := (&reader{sink: set}).store(kind, p); len(unusable) == 0 && len(p.objects) > 0 && !set.Coverage().Listed(kind) {
			t.Errorf("%d %s are neither kept nor reported", len(p.objects), kind)
		}
	})
}
