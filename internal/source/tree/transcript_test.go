package tree

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/spf13/pflag"

	"github.com/squall-k8s/squall/internal/object"
)

var update = flag.Bool("update", false, "rewrite what the transcripts expect")

// secret is in every value of the transcripts that must not come out.
const secret = "hunter2"

// Each archive has a claim, lines of "$ ARGUMENTS", the files of a tree, and what reading them gives in "want".
// The line "with the chart" adds charts/web.
func TestTranscripts(t *testing.T) { runTranscripts(t, "testdata/*.txtar", transcript) }

func runTranscripts(t *testing.T, pattern string, transcript func(*testing.T, []string) string) {
	files, _ := filepath.Glob(pattern)
	for _, file := range files {
		file = must(filepath.Abs(file))
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) {
			archive, dir := must(txtar.ParseFile(file)), t.TempDir()
			want := &archive.Files[len(archive.Files)-1]
			must(0, txtar.Write(archive, dir))
			if bytes.Contains(archive.Comment, []byte("\nwith the chart\n")) {
				must(0, os.CopyFS(filepath.Join(dir, "charts"), os.DirFS("testdata/charts")))
			}
			must(0, os.Remove(filepath.Join(dir, want.Name)))
			t.Chdir(dir)
			var got bytes.Buffer
			for line := range strings.Lines(string(archive.Comment)) {
				if arguments, ok := strings.CutPrefix(line, "$ "); ok {
					got.WriteString(line + transcript(t, strings.Fields(arguments)))
				}
			}
			if *update {
				want.Data = got.Bytes()
				must(0, os.WriteFile(file, txtar.Format(archive), 0o600))
			} else if diff := cmp.Diff(string(want.Data), got.String()); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}

// shown picks the fields that the transcripts change.
var shown = regexp.MustCompile(`"(replicas|image|value|tier|[a-z.]*fluxcd.io/name|[a-z.]*/tracking-id)":("[^"]*"|\d+)`)

func transcript(t *testing.T, arguments []string) string {
	var options Options
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.StringArrayVar(&options.Values, "values", nil, "")
	flags.StringArrayVar(&options.Set, "set", nil, "")
	flags.StringVarP(&options.Namespace, "namespace", "n", "", "")
	must(0, flags.Parse(arguments))
	read, err := Read(t.Context(), flags.Args(), options, func() *object.Set { return new(object.Set) })
	if err != nil {
		return "error: " + err.Error() + "\n"
	}
	tree := must(NewRenderer(flags.Args(), options).Render(t.Context(), Draft{}))
	var lines []string
	for i, environment := range tree.Environments {
		if environment.Name != "" {
			lines = append(lines, "== "+environment.Name)
		}
		var objects []string
		for _, obj := range environment.Objects {
			line := fmt.Sprintf("%s (%s:%d)", obj, obj.Origin.File, obj.Origin.Line)
			for _, field := range shown.FindAllSubmatch(obj.JSON, -1) {
				if obj.Kind == "Deployment" {
					line += fmt.Sprintf(" %s=%s", bytes.TrimSuffix(field[1], []byte(".toolkit.fluxcd.io/name")), bytes.Trim(field[2], `"`))
				}
			}
			if objects = append(objects, line); bytes.Contains(obj.JSON, []byte(secret)) {
				t.Errorf("%s holds a secret", obj)
			}
		}
		lines = append(lines, slices.Sorted(slices.Values(objects))...)
		for _, problem := range read[i].Sink.Coverage().Problems() {
			lines = append(lines, strings.TrimSuffix(fmt.Sprintf("! %s: %s [%s]", problem.Where(), problem.Cause, problem.Affects), " []"))
		}
		for _, unused := range read[i].Unused {
			lines = append(lines, fmt.Sprintf("? %s:%d: %s does not read %s", unused.Origin.File, unused.Origin.Line, unused.Chart, unused.Key))
		}
	}
	for _, path := range tree.Streamed {
		lines = append(lines, "streamed "+path)
	}
	text := strings.Join(lines, "\n") + "\n"
	if strings.Contains(text, secret) {
		t.Errorf("a secret is printed:\n%s", text)
	}
	return text
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
