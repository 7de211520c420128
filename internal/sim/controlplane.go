package sim

import (
	"slices"
	"time"

	"github.com/squall-k8s/squall/internal/cluster"
)

// headless returns the part of the control plane for want of which nothing is evicted or scheduled, or None.
func (s *Simulator) headless() cluster.ProviderID {
	if len(s.providers.touched) == 0 {
		return cluster.None
	}
	return s.firstDown(s.c.ControlPlane.Parts)
}

// needsControlPlane is false for what machines and kubelets do on their own.
func (k eventKind) needsControlPlane() bool {
	return k != returnNodes && k != readyPod && k != startPod && k != giveUpDrain
}

// takeover is how long nobody runs the controllers, if the node that leads them has failed.
func (s *Simulator) takeover() time.Duration {
	if s.leaderFailed {
		return s.c.LeaderLease
	}
	return 0
}

// stateLost reports whether a provider is the control plane's store, and every disk that held it is gone.
func (s *Simulator) stateLost(id cluster.ProviderID) bool {
	p := &s.c.Providers[id]
	store := p.Name == cluster.Etcd || p.Name == cluster.Datastore || p.Name == cluster.APIServer && s.c.ControlPlane.Store == cluster.StoreSQLite
	return p.Kind == cluster.ControlPlanePart && store && s.scenario.Mode.destroys() && !slices.ContainsFunc(p.Nodes, s.placement.Present) &&
		!slices.ContainsFunc(p.Machines, func(m cluster.MachineID) bool { return !slices.Contains(s.scenario.Machines, m) })
}
