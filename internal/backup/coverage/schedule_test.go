package coverage

import (
	"strings"
	"testing"
	"time"

	"github.com/robfig/cron/v3"
	"pgregory.net/rapid"
)

func TestLongestGap(t *testing.T) {
	const day = 24 * time.Hour
	for text, want := range map[string]time.Duration{
		"0 1 * * *": day, "0 1 * * 1-5": 3 * day, "0 9,17 * * *": 16 * time.Hour, "@every 6h": 6 * time.Hour, "@monthly": 31 * day,
		"CRON_TZ=Asia/Tokyo */5 * * * *": 5 * time.Minute, "0 0 30 2 *": 0, "TZ=x": 0, "TZ=x TZ=y": 0, "": 0, "0 0 1 * * *": 0,
	} {
		if got := longestGap(text, standardCron); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
	if got := longestGap("0 0 * * *", secondsCron); got != time.Hour {
		t.Errorf("with seconds first: got %s", got)
	}
}

// The twin walks every run.
func TestLongestGapAgreesWithEveryRun(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var fields []string
		for _, choices := range [][]string{{"0", "10,50"}, {"3", "*/8", "22,23", "9-11"}, {"*", "1", "*/10"}, {"*", "*/3"}, {"*", "1-5", "0"}} {
			fields = append(fields, rapid.SampledFrom(choices).Draw(t, "field"))
		}
		text := strings.Join(fields, " ")
		parsed, err := cron.ParseStandard(text)
		if err != nil {
			t.Fatal(err)
		}
		var want time.Duration
		first := parsed.Next(time.Date(2022, time.December, 31, 23, 59, 59, 0, time.UTC))
		for last := first; last.Before(first.AddDate(5, 0, 0)); last = parsed.Next(last) {
			want = max(want, parsed.Next(last).Sub(last))
		}
		if got := longestGap(text, standardCron); got != want {
			t.Fatalf("%q: got %s, want %s", text, got, want)
		}
	})
}

func FuzzLongestGap(f *testing.F) {
	f.Add("CRON_TZ=UTC 0 1 * * 1-5")
	f.Add("@every 1h")
	f.Fuzz(func(t *testing.T, text string) {
		if longestGap(text, standardCron) < 0 || longestGap(text, secondsCron) < 0 {
			t.Error("a gap is negative")
		}
	})
}
