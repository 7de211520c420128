package declared

import (
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/squall-k8s/squall/internal/finding"
)

func TestWaiversOfKeepsGoodLines(t *testing.T) {
	of, day := Selector{Namespace: "shop"}, time.Date(2027, 6, 30, 0, 0, 0, 0, time.UTC)
	got, err := WaiversOf("single-replica,node-pinned\tuntil 2027-06-30 : see: the runbook\r\n\r\nno-capacity\nslow-eviction: until we move\n", of)
	want := []Waiver{
		{Selector: of, Rule: finding.SingleReplica, Reason: "see: the runbook", Expires: day},
		{Selector: of, Rule: finding.NodePinned, Reason: "see: the runbook", Expires: day},
		{Selector: of, Rule: finding.SlowEviction, Reason: "until we move"},
	}
	if !slices.Equal(got, want) || err == nil || err.Error() != "line 3: the waiver of no-capacity needs a reason, after a colon" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestWaiversOfRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"single-replica: ":                   "needs a reason",
		"single-replicas: SECRET":            `there is no rule "single-replicas"`,
		"single-replica, SECRET: a":          "want RULE",
		"single-replica,: SECRET":            "want RULE",
		"single-replica node-pinned: SECRET": "want RULE",
		": SECRET":                           "want RULE",
		"single-replica until SECRET: a":     "want a date",
		"single-replica until: SECRET":       "want a date",
		"single-replica until 0001-01-01: a": "want a date",
	} {
		got, err := WaiversOf(text, Selector{})
		if len(got) > 0 || err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%q gave %v, %v, want %q", text, got, err, want)
		}
	}
}

func TestWaiversOfReadsWhatIsWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rules := rapid.SliceOfN(rapid.SampledFrom(finding.Rules()), 1, 4).Draw(t, "rules")
		reason := rapid.StringMatching(`[!-~]([ -~]*[!-~])?`).Draw(t, "reason")
		head, expires := strings.Join(rules, ", "), time.Time{}
		if days := rapid.IntRange(0, 5000).Draw(t, "days"); days > 0 {
			expires = time.Date(2020, 1, days, 0, 0, 0, 0, time.UTC)
			head += " until " + expires.Format(time.DateOnly)
		}
		got, err := WaiversOf(head+": "+reason, Selector{})
		if err != nil || !slices.EqualFunc(got, rules, func(w Waiver, rule string) bool {
			return w == Waiver{Rule: finding.Rule(rule), Reason: reason, Expires: expires}
		}) {
			t.Fatalf("got %+v, %v", got, err)
		}
	})
}

func FuzzWaiversOf(f *testing.F) {
	f.Add("single-replica, node-pinned until 2027-06-30: a\nb")
	f.Fuzz(func(t *testing.T, text string) {
		got, err := WaiversOf(text, Selector{})
		if (len(got) == 0 && err == nil) != (strings.TrimSpace(text) == "") || err != nil && len(err.Error()) > 100 {
			t.Errorf("got %v, %v", got, err)
		}
		for _, w := range got {
			if _, ok := finding.Lookup(string(w.Rule)); !ok || w.Reason == "" {
				t.Errorf("accepted %+v", w)
			}
		}
	})
}

func TestRecoveryOf(t *testing.T) {
	for text, want := range map[string]time.Duration{"60s": time.Minute, " 1h30m\n": 90 * time.Minute, "1d": 24 * time.Hour, "0": 0} {
		if got, err := RecoveryOf(text); got != want || err != nil {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "60", "-1s", "1w", "900000h"} {
		if got, err := RecoveryOf(text); err == nil {
			t.Errorf("%q gave %v", text, got)
		}
	}
}
