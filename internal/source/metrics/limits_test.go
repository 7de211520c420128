package metrics

import (
	"strings"
	"testing"
	"time"
)

func TestTooManyScrapesAreRefused(t *testing.T) {
	got := parse(t.Context(), strings.NewReader(strings.Repeat("etcd_server_has_leader 1\n", 2*maxScrapes)), time.Time{}, func(err error) error { return err })
	if len(got.Etcd) > 0 || len(got.problems) != 1 || got.problems[0].Line != maxScrapes+1 {
		t.Errorf("%d members, and problems %v", len(got.Etcd), got.problems)
	}
}
