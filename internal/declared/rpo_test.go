package declared_test

import (
	"testing"
	"time"

	"github.com/squall-k8s/squall/internal/declared"
)

func FuzzAgeOf(f *testing.F) {
	for text, want := range map[string]time.Duration{"7d": 168 * time.Hour, "1d12h": 36 * time.Hour, "90m": 90 * time.Minute, "0d": 0, "1d-1h": 0, "d": 0, "-1h": 0, "24": 0} {
		if got, err := declared.AgeOf(text); got != want || (err != nil) != (want == 0) {
			f.Errorf("%q: got %s, %v", text, got, err)
		}
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if age, err := declared.AgeOf(text); err == nil && age <= 0 {
			t.Errorf("%q is %s", text, age)
		}
	})
}
