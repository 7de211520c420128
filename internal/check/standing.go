package check

import "github.com/squall-k8s/squall/internal/cluster"

// Standing is the field of Survival that a workload counts in.
type Standing uint8

// The standings. Uncounted is for what is no service, wants no pods, or is outside the report's namespace.
const (
	Uncounted Standing = iota
	Serving
	Impaired
	Outage
	Headless
	Stuck
	Unknown
	Down
)

func standingOf(w *cluster.Workload, worst fate) Standing {
	switch {
	case !w.IsService():
		return Uncounted
	case w.Doubts&(cluster.DoubtOwner|cluster.DoubtPods|cluster.DoubtPodZone) != 0:
		return Unknown
	case w.Ready == 0 && w.Desired == 0:
		return Uncounted
	case w.Ready == 0:
		return Down
	}
	return [...]Standing{serving: Serving, impaired: Impaired, outage: Outage, headless: Headless, stuck: Stuck}[worst]
}

func survivalOf(standings []Standing) Survival {
	var n [Down + 1]int
	for _, standing := range standings {
		n[standing]++
	}
	return Survival{Serving: n[Serving], Impaired: n[Impaired], Outage: n[Outage], Stuck: n[Stuck], Headless: n[Headless], Unknown: n[Unknown], Down: n[Down]}
}
