package timing_test

import (
	"testing"
	"time"

	"github.com/squall-k8s/squall/internal/timing"
)

func FuzzParse(f *testing.F) {
	for text, want := range map[string]time.Duration{
		"7d": 168 * time.Hour, "1d12h": 36 * time.Hour, "90m": 90 * time.Minute, "3650d": timing.Longest,
		"0d": 0, "1d-1h": 0, "d": 0, "-1h": 0, "24": 0, "3650d1s": 0, "9999d": 0,
	} {
		if got, err := timing.ParsePositive(text); got != want || (err != nil) != (want == 0) {
			f.Errorf("%q: got %s, %v", text, got, err)
		}
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if d, err := timing.Parse(text); err == nil && (d < 0 || d > timing.Longest) {
			t.Errorf("%q is %s", text, d)
		}
	})
}
