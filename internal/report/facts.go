package report

import (
	"fmt"
	"strings"
	"time"

	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/rule"
)

// tellFact words a finding that a rule gave: what follows from it, and why.
func tellFact(c *cluster.Cluster, f *check.Finding) (consequence string, a account) {
	switch fact := f.Fact.(type) {
	case check.Loop:
		closing := c.Providers[fact.Loop[len(fact.Loop)-1].Provider].Kind
		return "cannot start from cold", account{loopWords(c, fact.Loop), "a cold start of each needs itself", breakLoop(closing)}
	case check.StaleWaiver:
		return tellStaleWaiver(c, fact)
	case check.Stranded:
		return tellStranded(fact)
	case check.UnusedValue:
		return tellUnusedValue(fact)
	case rule.LooseSpread:
		return tellLooseSpread(&c.Workloads[f.Workload], fact)
	case rule.SurgeRefused:
		return tellSurgeRefused(c, &c.Workloads[f.Workload], fact)
	case rule.SurgeWaits:
		return tellSurgeWaits(c, &c.Workloads[f.Workload], fact)
	case rule.DaemonSurge:
		return tellDaemonSurge(&c.Workloads[f.Workload])
	case rule.ProbeFault:
		return tellProbeFault(&c.Workloads[f.Workload], fact)
	case rule.ScalesToOne:
		return tellScalesToOne(&c.Workloads[f.Workload])
	case rule.ScalesBelowQuorum:
		return tellScalesBelowQuorum(&c.Workloads[f.Workload])
	case rule.ScalesIntoBudget:
		return tellScalesIntoBudget(c, &c.Workloads[f.Workload], fact)
	case rule.QuorumUnguarded:
		return tellQuorumUnguarded(c, &c.Workloads[f.Workload], fact)
	case rule.OutOfSupport:
		return tellOutOfSupport(c, fact)
	case rule.Skewed:
		return tellSkewed(c, fact)
	case rule.EtcdStale:
		return tellEtcdStale(fact)
	case rule.EtcdUnverified:
		return tellEtcdUnverified(fact)
	case rule.Unhealthy:
		return tellUnhealthy(c, f, fact)
	}
	return "", account{}
}

func tellStaleWaiver(c *cluster.Cluster, w check.StaleWaiver) (string, account) {
	where := fmt.Sprintf("%s:%d", c.Declared.Path, w.Line)
	if w.Line == 0 {
		where = "the annotation on " + choose(w.Name == "", "namespace "+w.Namespace, objectName(w.Kind, w.Namespace, w.Name))
	}
	const general = "these waivers do nothing"
	switch {
	case w.Fault != "":
		return "cannot be read", account{strings.Replace(where, "annotation", "text", 1) + ", " + w.Fault, general, "correct the annotation"}
	case w.Expired:
		return "has expired", account{where + " held until " + w.Expires.Format(time.DateOnly), general, "mend the finding, or move the date"}
	}
	return "is not used", account{where + " matches no finding", general, "delete the waiver, or correct what it names"}
}

// throughOperator sends a change of the pod template to where it would last.
func throughOperator(w *cluster.Workload, mend string) string {
	return choose(w.Operated(), "in its operator's resource, ", "") + mend
}
