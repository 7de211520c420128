package dump

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/squall-k8s/squall/internal/object"
)

func TestProblemsNameLineAndCause(t *testing.T) {
	for _, c := range []struct{ name, text, want, stillRead string }{
		{"empty", "", ": the file is empty", ""},
		{"blank", " \r\n", ": the file is empty", ""},
		{"only comments", "# nothing\n", ": it holds no Kubernetes objects", ""},
		{"prose", "No resources found\n", ": it holds no Kubernetes objects", ""},
		{"zip", "PK\x03\x04\x00\x00", ": it is not JSON, YAML, gzip or tar", ""},
		{"old cluster-info", "{\n\"Items\": []}", ":2: this is the format of `kubectl cluster-info dump` in old releases", ""},
		{"cut JSON", listJSON[:strings.Index(listJSON, `"b"`)], ":4: the file is cut short", "nodes/n1 pods/a"},
		{"trailing comma", "[\n" + nodeJSON + ",\n]", ":2: invalid JSON: invalid character ','", "nodes/n1"},
		{"text after JSON", listJSON + logSection + "\nerror: timed out\n", ":12: invalid JSON: text that is neither", whole},
		{"items twice", `{"items":[],"items":[]}`, ":1: invalid JSON: a list has items twice", ""},
		{"cut JSON logs", listJSON + logSection[:70], ":7: the file is cut short", whole},
		{"cut YAML logs", toYAML(nodeJSON) + logSection[:70], ":9: the file is cut short", "nodes/n1"},
		{"quantity in JSON", strings.Replace(listJSON, `"4"`, `"lots"`, 1), ":2: Node n1: status.allocatable.cpu is not a quantity", "pods/a pods/b"},
		{"quantity in YAML", strings.Replace(listYAML, `"4"`, `lots`, 1), ":3: Node n1: status.allocatable.cpu is not a quantity", "pods/a pods/b"},
		{"number for a string", "# saved\n---\n\n" + strings.Replace(streamYAML, "name: n1", "name: n1\n  labels: {rack: 7}", 1), ":4: Node n1: metadata.labels.rack is not a string", "pods/a pods/b"},
		{"tab", strings.Replace(listYAML, "    name: n1", "\tname: n1", 1), ":6: invalid YAML: found character that cannot start", "pods/a pods/b"},
		{"fault after the items", listYAML + "a: b: c\nd: e\n", ":37: invalid YAML: mapping values", whole},
		{"bad indent", strings.Replace(streamYAML, "status:", " status:", 1), ":5: invalid YAML: did not find expected key", "pods/a pods/b"},
		{"text after a document", indent(toYAML(nodeJSON), "  ") + toYAML(podJSON("a")), ":8: invalid YAML: did not find expected <document start>", ""},
		{"joined documents", "metadata: {name: x}\nkind: Node\n" + toYAML(nodeJSON), ":4: invalid YAML: two documents with no ---", ""},
		{"CR line ends", strings.ReplaceAll(streamYAML, "\n", "\r"), ":1: invalid YAML: a document does not start on a line of its own", ""},
		{"half a type", streamYAML + "---\nkind: Pod\nmetadata: {name: c}\n", ":37: object c needs both apiVersion and kind", whole},
		{"no type among objects", streamYAML + "---\nspec: {}\n", ":37: this has no apiVersion and kind", whole},
		{"items with no list", bareItems, ":1: this has no apiVersion and kind", ""},
		{"misspelt kind", strings.Replace(listJSON, `"Node"`, `"node"`, 1), `:2: object n1: "v1" has no kind "node"`, "pods/a pods/b"},
		{"snapshot with no version", `{"kind":"SquallSnapshot","items":[]}`, ":1: this snapshot has no schemaVersion", ""},
		{"no name", nodeJSON + "\n" + `{"apiVersion":"v1","kind":"Node"}`, ":2: Node (unnamed): it has no name", "nodes/n1"},
		{"newer snapshot", `{"kind":"SquallSnapshot","schemaVersion":99,"items":` + itemsJSON + "}", ":1: this snapshot has format 99", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := readText(t, c.text)
			if !strings.Contains(r.problems(), "standard input"+c.want) || r.names() != c.stillRead {
				t.Errorf("read %q, want %q; problems:\n%s\nwant %q", r.names(), c.stillRead, r.problems(), c.want)
			}
		})
	}
}

func TestTheRestOfADirectoryIsRead(t *testing.T) {
	dir := files{"a.json": listJSON[:20], "b.yaml": listYAML, "c.yaml": ""}.written(t)
	r := readFrom(t, nil, dir)
	want := filepath.Join(dir, "a.json") + ":1: the file is cut short\n" + filepath.Join(dir, "c.yaml") + ": the file is empty"
	if r.names() != whole || r.problems() != want {
		t.Errorf("read %q; problems:\n%s", r.names(), r.problems())
	}
}

func TestAFailedReadIsNotAnEnd(t *testing.T) {
	padding := strings.Repeat("\n", 2*sniffBytes)
	for _, text := range []string{"", listJSON, listJSON + padding, streamYAML + padding} {
		r := readFrom(t, io.MultiReader(strings.NewReader(text), iotest.ErrReader(errors.New("disk fault"))), Stdin)
		if !strings.Contains(r.problems(), "disk fault") {
			t.Errorf("after %d bytes, problems are %q", len(text), r.problems())
		}
	}
}

// Each cut file stands beside a good one, so that it cannot be caught merely for giving nothing.
func TestEveryCutIsNoticed(t *testing.T) {
	archive := files{"a.json": nodeListJSON, "b.log": strings.Repeat("x", 1100)}.tarred()
	for name, text := range map[string]string{
		"list.json": listJSON, "array.json": itemsJSON, "typed.json": podListJSON, "list.yaml": listYAML, "typed.yaml": toYAML(podListJSON),
		"pod.yaml": toYAML(podJSON("a")), "stream.yaml.gz": gzipped(streamYAML), "all.tar": archive, "all.tgz": gzipped(archive),
	} {
		t.Run(name, func(t *testing.T) {
			for end := range len(strings.TrimSuffix(text, "\n")) {
				if name == "all.tar" && end > 0 && end <= len("a.json") {
					continue // to any reader, this is one word of text
				}
				r := readText(t, files{"good.json": nodeJSON, name: text[:end]}.tarred())
				if !strings.Contains(r.problems(), name) || !strings.Contains(r.names(), "nodes/n1") {
					t.Errorf("cut at %d of %d, after %q: read %q; problems: %s", end, len(text), text[max(end-20, 0):end], r.names(), r.problems())
				}
			}
		})
	}
}

// A stream has no end marker, so a cut between two objects cannot be seen.
func TestACutInsideTheLastPodOfAStreamIsNoticed(t *testing.T) {
	for end := strings.LastIndex(streamYAML, "apiVersion") + 1; end < len(streamYAML)-1; end++ {
		if r := readText(t, streamYAML[:end]); r.problems() == "" {
			t.Errorf("cut after %q: read %q with no problem", streamYAML[end-20:end], r.names())
		}
	}
}

func TestProblemsQuoteNoValues(t *testing.T) {
	const secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData:\n  password: "
	for _, text := range []string{
		secret + "*ZZZ", secret + "*Z", secret + "&ZZZ [*ZZZ]", secret + "!!int ZZZ", secret + "!!float |\n    ZZZ\n    ZZZ",
		secret + "{{ZZZ: 1}: 2}", secret + "{[ZZZ]: 2}", secret + "!!binary ZZZ", secret + `"\ZZZ"`, secret + "@ZZZ", secret + "!ZZZ!ZZZ x",
		`{"password": ZZZ}`, `{"password": "\uZZZZ"}`, `{"password": "\ZZZ"}`, `{"password": "a"ZZZ"}`, `{"password": tZZZ}`, nodeJSON + "ZZZ",
		strings.Replace(nodeJSON, `"4"`, `"ZZZ"`, 1),
		strings.Replace(podJSON("a"), `"Running"`, `"ZZZ"`, 1),
		strings.Replace(podJSON("a"), `"uid":"u"`, `"creationTimestamp":"ZZZ"`, 1),
		strings.Replace(podJSON("a"), `"image":"web"`, `"args":"ZZZ"`, 1),
	} {
		if got := readText(t, text).problems(); got == "" || strings.Contains(strings.ReplaceAll(got, "00Z", ""), "Z") {
			t.Errorf("%q gave %q", text, got)
		}
	}
}

type panickingSink struct{ *object.Set }

func (panickingSink) Add(object.Kind, object.Object) error { panic("a bug") }

// The input has more batches than the queue holds, so that the splitter outlasts every decoder.
func TestAPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if value := recover(); !strings.HasPrefix(fmt.Sprint(value), "a bug") {
			t.Errorf("recovered %v", value)
		}
	}()
	_ = Read(t.Context(), []string{Stdin}, strings.NewReader(strings.Repeat(nodeJSON+"\n", 200_000)), panickingSink{new(object.Set)})
}
