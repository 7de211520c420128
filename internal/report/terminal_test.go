package report

import (
	"strings"
	"testing"
	"unicode"

	"github.com/squall-k8s/squall/internal/finding"
)

func TestColourOnlyOnRequest(t *testing.T) {
	for _, colour := range []bool{false, true} {
		var out strings.Builder
		if err := ExplainText(&out, finding.Docs()[0], Style{Colour: colour}); err != nil {
			t.Fatal(err)
		}
		if got := strings.Contains(out.String(), "\x1b["); got != colour {
			t.Errorf("with colour %v, escapes: %v", colour, got)
		}
	}
}

// Whatever the input names its objects, wrapping loses no word and lets no control character through.
func FuzzSentence(f *testing.F) {
	f.Add("a name with \x1b[2J, \u009b, \u202e and \xff in it, long enough to be wrapped once or twice", 50)
	f.Add(strings.Repeat("é", 90)+" tail", 45)
	f.Fuzz(func(t *testing.T, text string, width int) {
		var out strings.Builder
		p := newPage(&out, Style{Width: width % 200})
		p.sentence(plain, "  ", text)
		if err := p.flush(); err != nil {
			t.Fatal(err)
		}
		if strings.ContainsFunc(out.String(), func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }) {
			t.Errorf("control character in %q", out.String())
		}
		squeeze := strings.NewReplacer(" ", "", "\n", "").Replace
		if got, want := squeeze(out.String()), squeeze(Printable(text)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
