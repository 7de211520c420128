package report

import (
	"fmt"
	"strings"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/sim"
)

func (t teller) drainBlocked() account {
	class := t.c.Pods[t.Pod].Class
	if t.Detail == sim.Lingering {
		return account{t.pod() + " has long been Terminating, and kubectl waits for it to go", "a pod has long been Terminating, and kubectl waits for it to go",
			"find what holds the pod, such as a finalizer"}
	}
	if t.Detail == sim.StillTerminating || len(class.Budgets) == 0 {
		return account{t.pod() + " has not stopped when the drain gives up", "a pod has not stopped when the drain gives up", "give the drain longer, or " + fenceNodes}
	}
	budget := &t.c.Budgets[class.Budgets[0]]
	refuses := fmt.Sprintf("PodDisruptionBudget %s (%s) never lets %s go", budget.Name, budget.Limit, t.pod())
	const general = "a PodDisruptionBudget never lets a pod go"
	switch w := &t.c.Workloads[t.impact.Workload]; {
	case t.Detail == sim.BudgetsOverlap:
		return account{t.pod() + " is under several PodDisruptionBudgets (" + strings.Join(budgetNames(t.c, t.Cause), ", ") + "), so it cannot be evicted",
			"a pod is under several PodDisruptionBudgets, so it cannot be evicted", "narrow the selectors, so that one budget is left"}
	case t.Detail == sim.BudgetSlow:
		return account{fmt.Sprintf("PodDisruptionBudget %s (%s) has yet to let %s go when the drain gives up", budget.Name, budget.Limit, t.pod()), general, "give the drain longer"}
	case t.Detail == sim.BudgetSpent && w.Style == cluster.Foreign:
		return account{fmt.Sprintf("PodDisruptionBudget %s (%s) holds %s until its operator replaces the pods evicted before it", budget.Name, budget.Limit, t.pod()), general, ""}
	case t.Detail == sim.BudgetSpent:
		return account{refuses + ", as the pods evicted before it do not come back", general + ", as the pods evicted before it do not come back", "make room for the replacements"}
	case budget.Frozen && strings.Contains(budget.Limit, ":"):
		return account{refuses + ", as it selects a pod whose owner has no replica count", general,
			"narrow its selector, or give minAvailable as a whole number"}
	case !t.c.Pods[t.Pod].Ready:
		return account{refuses + ", although it is not Ready", general, "cure the pod, or set unhealthyPodEvictionPolicy: AlwaysAllow"}
	case w.Ready < w.Desired:
		return account{fmt.Sprintf("%s while only %d of %d pods are Ready", refuses, w.Ready, w.Desired), general, "cure the pods that are not Ready, or loosen the budget"}
	case w.Desired == 1 && strings.HasPrefix(budget.Limit, "min") && budget.Needed == 1:
		outage := span(class.Start)
		return account{refuses, general, "run a second replica (raise the autoscaler's minimum, if one owns the count), or set maxUnavailable: 1 and accept " +
			outage + " or more of downtime at each drain"}
	}
	return account{refuses, general, "let the budget allow one eviction: maxUnavailable: 1"}
}

// guard says how to keep a drain from taking every replica. A second budget would block all evictions.
func (t teller) guard() string {
	if budgets := t.c.Pods[t.Pod].Class.Budgets; len(budgets) > 0 {
		return "tighten the PodDisruptionBudget to maxUnavailable: 1"
	}
	return "add a PodDisruptionBudget with maxUnavailable: 1"
}

func budgetNames(c *cluster.Cluster, cause *sim.Cause) (names []string) {
	if cause.Rule == finding.DrainBlocked {
		for _, id := range c.Pods[cause.Pod].Class.Budgets {
			names = append(names, c.Budgets[id].Name)
		}
	}
	return names
}
