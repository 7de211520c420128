package report

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/sim"
)

// FailureFragment opens the HTML report on one failure, such as the crash of "node/w1" or of "zone/a".
// environment is "" where there is only one.
func FailureFragment(environment string, mode sim.Mode, target string) string {
	return fragment("target", target, "mode", string(mode), "env", environment)
}

// WorkloadFragment opens the HTML report on a workload's dependencies, failures and findings.
func WorkloadFragment(environment string, w *cluster.Workload) string {
	return fragment("workload", workloadName(w), "env", environment)
}

var readable = strings.NewReplacer("%2F", "/", "+", "%20")

// fragment takes keys and values in turn, and leaves out the empty values.
func fragment(pairs ...string) string {
	var parts []string
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			parts = append(parts, pairs[i]+"="+readable.Replace(url.QueryEscape(Printable(pairs[i+1]))))
		}
	}
	return "#" + strings.Join(parts, "&")
}

// link is text that leads somewhere in the page, or nowhere if Href is "".
type link struct{ Text, Href string }

// annotated is a link with some lesser words beside it.
type annotated struct {
	link
	Detail string
}

// grouped writes 26793 as 26,793.
func grouped(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}
