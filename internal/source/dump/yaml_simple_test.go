package dump

import (
	"bytes"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func agreesWithParser(t rapid.TB, text string) bool {
	got, ok := simpleToJSON([]byte(text))
	if !ok {
		return false
	}
	if want, err := parseToJSON([]byte(text)); err != nil || !bytes.Equal(got, want) {
		t.Fatalf("%q gives\n%s, and to the parser\n%s, %v", text, got, want, err)
	}
	return true
}

func TestSimpleYAMLTakesKubectlOutput(t *testing.T) {
	if !agreesWithParser(t, listYAML) {
		t.Error("it was left to the parser")
	}
}

// The lines are mostly valid and mostly in step, so that many documents are taken and many only just refused.
func TestSimpleYAMLAgreesWithParser(t *testing.T) {
	keys := []string{"a", "b", "c", "d", "Z", "x.io/y_z-1", "on", "N", "1", "<<", "a b", `"q"`, "f:a", ".", `k:{"a":1}`, "a:", "a#"}
	odd := strings.Split(`|true|True|no|Off|~|null|0|00|08|0x1F|0o7|0b1|1_0|1e3|1E|1.5|.5|-1|+1|1:30|12345678901|2026-01-02|2026-01-02T03:04:05Z|`+
		`.inf|1Inf|50%|1k k|--a=b|--|---|--- a|-|- a|a: b|a:|a:b|a #b|a#b|#a|a, [b]|a"b\c|/p|{}|[]|{} #|[a]|"a"|"a: #"|"a\n"|"a" b|"|""|'a'|'a''b'|'"'|'|&x a|*x|!t a|>|? a|%|@|...|a  `, "|")
	odd = append(odd, "|", "|", "|-", "|+", "|\n", "|\n     a\n\n      # b", "10.0.0.7", "3475036d-562d", "1e-3", "12e45", "0b-1", "0b1a", "1_0.5", "0x1p-2", "99999999999999999999a")
	taken, tried := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		for range 200 {
			var text strings.Builder
			indent := 0
			for range rapid.IntRange(1, 6).Draw(t, "lines") {
				indent = max(0, indent+rapid.SampledFrom([]int{0, 0, 0, 0, 0, -2, -2, 1, 2}).Draw(t, "step"))
				dash := rapid.SampledFrom([]string{"", "", "", "- ", "-  ", "-"}).Draw(t, "dash")
				key := rapid.SampledFrom(keys).Draw(t, "key") + rapid.SampledFrom([]string{": ", ": ", ":", " : "}).Draw(t, "colon")
				value := rapid.OneOf(rapid.SampledFrom([]string{"", "word", "7"}), rapid.SampledFrom(odd)).Draw(t, "value")
				if rapid.IntRange(0, 5).Draw(t, "bare") == 5 {
					key = ""
				}
				text.WriteString(strings.Repeat(" ", indent) + dash + key + value + "\n")
				if key != "" {
					indent += len(dash)
				}
			}
			if tried++; agreesWithParser(t, text.String()) {
				taken++
			}
		}
	})
	if taken < tried/50 { // -short tries fewer
		t.Errorf("only %d of %d documents were taken", taken, tried)
	}
}
