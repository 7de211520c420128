package declared

import (
	"path"
	"strings"
	"time"

	"github.com/squall-k8s/squall/internal/finding"
)

// Selects reports whether the selector names an object.
func (s Selector) Selects(kind, namespace, name string) bool {
	return fits(s.Namespace, namespace) && fits(s.Name, name) && fits(strings.ToLower(s.Kind), strings.ToLower(kind))
}

// ExpiredAt reports whether the waiver's last day is over.
func (w Waiver) ExpiredAt(now time.Time) bool {
	return !w.Expires.IsZero() && !now.Before(w.Expires.AddDate(0, 0, 1))
}

// Covers reports whether the waiver holds for a finding.
func (w Waiver) Covers(rule finding.Rule, kind, namespace, name string, now time.Time) bool {
	return w.Rule == rule && !w.ExpiredAt(now) && w.Selects(kind, namespace, name)
}

func fits(pattern, text string) bool {
	matched, _ := path.Match(pattern, text) // the config's reader has refused bad patterns
	return pattern == "" || matched
}
