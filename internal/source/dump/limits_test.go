package dump

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/squall-k8s/squall/internal/object"
)

// endless repeats its text for ever, so a test that reads one ends only if a limit holds.
type endless struct {
	text   string
	offset int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.offset:])
	e.offset = (e.offset + n) % len(e.text)
	return n, nil
}

func withoutEnd(start, repeated string) io.Reader {
	return io.MultiReader(strings.NewReader(start), &endless{text: strings.Repeat(repeated, 1+4096/len(repeated))})
}

func TestLimits(t *testing.T) {
	laughs := "a0: &a0 [x, x]\n"
	for i := 1; i < 60; i++ {
		laughs += fmt.Sprintf("a%d: &a%d [*a%d, *a%d]\n", i, i, i-1, i-1)
	}
	long := strings.Repeat("x", 1000)
	comments := gzipped(strings.Repeat("#"+strings.Repeat(" ", 1<<20)+"\n", 4))
	for _, c := range []struct {
		name  string
		input io.Reader
		want  string
	}{
		{"JSON string", withoutEnd(`[{"a":"`, "x"), "one object is larger than 32 MiB"},
		{"JSON members", withoutEnd(`{`, `"a":"`+long+`",`), "one object is larger than 32 MiB"},
		{"JSON comment", withoutEnd(nodeJSON+"#", "x"), "one line is longer than 32 MiB"},
		{"JSON depth", withoutEnd(`{"a":`, "["), "exceeded max depth"},
		{"YAML line", withoutEnd("a: ", "x"), "one line is longer than 32 MiB"},
		{"YAML document", withoutEnd("a: |\n", " "+long+"\n"), "one object is larger than 32 MiB"},
		{"YAML anchored list", withoutEnd("- &a b\n", "- "+long+"\n"), "a list that uses anchors is larger than 32 MiB"},
		{"YAML depth", strings.NewReader("a: " + strings.Repeat("[", 20000)), "exceeded max depth"},
		{"many aliases", strings.NewReader(laughs), "excessive aliasing"},
		{"long aliases", strings.NewReader("a: &a " + strings.Repeat(long, 100) + "\nb: [" + strings.Repeat("*a,", 5000) + "]"), "aliases make it more than 100 times"},
		{"YAML values", strings.NewReader("a: [" + strings.Repeat("1,", MaxValues) + "]"), "more than 2000000 values"},
		{"JSON values", strings.NewReader(`{"a":[` + strings.Repeat("{},", MaxValues/2) + "{}]}"), "more than 2000000 values"},
		{"lists in lists", strings.NewReader(strings.Repeat(`{"items":[`, 20) + strings.Repeat("]}", 20)), "lists are nested more than 8 deep"},
		{"gzip depth", strings.NewReader(gzipped(gzipped(gzipped(gzipped(gzipped(listJSON)))))), "archives are nested more than 4 deep"},
		{"gzip bomb", withoutEnd("", comments), "it unpacks to more than 500 times"},
		{"gzip bomb in gzip", withoutEnd("", gzipped(strings.Repeat(gzipped("#"+strings.Repeat(long, 10)+"\n"), 1000))), "it unpacks to more than 500 times"},
		{"huge exponent", strings.NewReader(strings.Replace(nodeJSON, `"4"`, `"1e-999999999"`, 1)), "is not a quantity"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := readFrom(t, c.input, Stdin).problems(); !strings.Contains(got, c.want) {
				t.Errorf("problems are %q, want %q", got, c.want)
			}
		})
	}
}

func TestTextThatLooksLikeAnAnchorLeavesAListSplit(t *testing.T) {
	configMap := "- apiVersion: v1\n  data:\n    app.yaml: |\n      defaults: &defaults\n  kind: ConfigMap\n"
	// Only in a list that is split does one broken item spare the others.
	r := readText(t, configMap+"- {\n"+toYAML(itemsJSON))
	if r.names() != whole {
		t.Errorf("read %q; problems:\n%s", r.names(), r.problems())
	}
}

// Bytes allocated stand in for time, which a test cannot measure reliably.
func TestSmallPiecesCostLittleEach(t *testing.T) {
	const count, maxBytesEach = 3000, 40 << 10
	many := files{}
	for i := range count {
		many[fmt.Sprint(i, ".json")] = nodeJSON
	}
	for name, text := range map[string]string{
		"files":          many.tarred(),
		"JSON stream":    strings.Repeat(nodeJSON, count),
		"JSON documents": strings.Repeat(nodeJSON+"\n---\n", count),
		"YAML documents": strings.Repeat(toYAML(nodeJSON)+"---\n", count),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		readText(t, text).wantClean(t, "nodes/n1")
		runtime.ReadMemStats(&after)
		if each := (after.TotalAlloc - before.TotalAlloc) / count; each > maxBytesEach {
			t.Errorf("%s: allocated %d bytes for each", name, each)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	pods := make([]string, 2000)
	for i := range pods {
		pods[i] = podJSON(fmt.Sprint("web-", i))
	}
	list := `{"apiVersion":"v1","items":[` + strings.Join(pods, ",\n") + `],"kind":"List"}`
	for name, text := range map[string]string{"JSON": list, "YAML": toYAML(list)} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if err := Read(b.Context(), []string{Stdin}, strings.NewReader(text), new(object.Set)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
