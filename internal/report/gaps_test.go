package report

import (
	"math"
	"testing"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/sched"
)

// A doubt with no words would print as a blank line, which reads as nothing to worry about.
func TestEveryDoubtAndFilterHasWords(t *testing.T) {
	for doubt := range cluster.Doubts(math.MaxUint32).Each() {
		if words := doubtWords[doubt]; words.Subject == "" || words.Reason == "" {
			t.Errorf("doubt %b has no words", doubt)
		}
	}
	for filter := sched.Cordon; filter <= sched.Repelled; filter <<= 1 {
		if filter != sched.Resources && schedulerWords[filter] == "" {
			t.Errorf("filter %b has no words", filter)
		}
	}
}
