package report

import (
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/sched"
	"github.com/squall-k8s/squall/internal/sim"
)

func (t teller) nodePinned() account {
	switch t.Detail {
	case sim.OwnNode:
		return account{t.pod() + " belongs to its node", "each pod belongs to its node", ""}
	case sim.NamedNode:
		return account{"its template names the node, so every replacement goes there too", "each names the node in its template", "remove nodeName from the template"}
	}
	return account{"its node selector or affinity matches no other usable node", "the node selector or affinity of each matches no other usable node",
		"give the label to a node elsewhere, or loosen the selector"}
}

func (t teller) noCapacity() account {
	a := account{"no usable node is left", "no node that they may use has room", "add a node, or lower requests"}
	if t.Refusal.Filters&sched.Room == 0 {
		a.general, a.mend = "no usable node is left for them", "add a node"
		return a
	}
	lacking := "enough " + string(t.c.Resources[t.Refusal.Short].Name)
	if t.Refusal.Short == cluster.PodSlots {
		lacking = "a pod slot"
	} else if t.c.Resources[t.Refusal.Short].Attach {
		lacking = "a slot to attach a volume"
	}
	a.why = "no node that it may use has " + lacking + " left"
	if t.Volume != cluster.None {
		a.why, a.mend = "no node that can reach "+t.volume()+" has "+lacking+" left", "add a node where the volume is, or lower requests"
	}
	return a
}

func (t teller) placementBlocked() account {
	class := t.c.Pods[t.Pod].Next
	blocked := func(what, over, mend string) account {
		return account{"its replacement stays Pending: " + what + over + " allows no other node", "replacements stay Pending: " + what + " allows no other node", mend}
	}
	over := func(terms []cluster.Term) string {
		keys := make([]string, len(terms))
		for i, term := range terms {
			keys[i] = term.Topology.Key
		}
		return " over " + strings.Join(slices.Compact(keys), " and ")
	}
	switch filters := t.Refusal.Filters; {
	case t.Detail == sim.OutOfTurn:
		const why = "a later pod can come back first and use up the skew that topology spread allows, and OrderedReady then waits for ever"
		return account{why, why, "use podManagementPolicy: Parallel, or raise maxSkew"}
	case filters&sched.Repelled != 0:
		return blocked("another pod's anti-affinity", "", "add a node, or make that anti-affinity preferred")
	case filters&sched.AntiAffinity != 0:
		return blocked("required anti-affinity", over(class.AntiAffinity), "keep a spare node or zone, or use a spread constraint with nodeTaintsPolicy: Honor instead")
	case filters&sched.Affinity != 0:
		return blocked("required pod affinity", over(class.Affinity), "make the affinity preferred, or "+fenceNodes)
	case filters&(sched.Spread|sched.SpreadLabel) != 0:
		return t.spreadBlocked(class, blocked, over)
	case filters&sched.Ports != 0:
		return blocked("the host port", "", "keep a spare node, or publish the port through a Service")
	}
	return blocked("a disk that is in use", "", "give each pod a claim of its own")
}

func (t teller) spreadBlocked(class *cluster.Class, blocked func(what, over, mend string) account, over func([]cluster.Term) string) account {
	var terms []cluster.Term
	var steps []string
	for _, spread := range class.Spread {
		terms = append(terms, spread.Term)
		if !spread.HonorTaints {
			steps = append(steps, "set nodeTaintsPolicy: Honor")
		}
		if spread.MinDomains > 1 {
			steps = append(steps, "keep minDomains below the number of domains")
		}
	}
	if slices.Sort(steps); len(steps) == 0 {
		steps = []string{"raise maxSkew"}
	}
	slices.Reverse(steps)
	return blocked("topology spread", over(terms), strings.Join(slices.Compact(steps), ", and "))
}
