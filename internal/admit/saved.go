package admit

import (
	"errors"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/object"
)

var errUnapplied = errors.New("it is a manifest beside a saved cluster, so it was not judged; give it with --with to roll it out over that cluster")

// Saved returns input that is Running as a cluster. Nothing rolls manifests out there, so each workload that is only
// written is reported: it would pass for one that is down already, or give way to the cluster's copy.
func (in *Input) Saved() *object.Set {
	pods := in.set.Pods()
	for key, w := range in.objects {
		if w.draft != (object.Origin{}) && (w.served || !slices.ContainsFunc(pods, key.owns)) {
			in.Coverage().Report(problemWith(key.kind.Info().Kind, key.Key, w.draft, errUnapplied))
		}
	}
	for key, c := range in.customs {
		// Operators tie pods to a resource in many ways, but all name them after it.
		named := func(p *object.Pod) bool {
			return p.Namespace == key.Namespace && strings.Contains(p.Name, c.owner.Name)
		}
		if last := c.last(); last.resourceVersion == 0 && !slices.ContainsFunc(pods, named) {
			in.Coverage().Report(problemWith(key.kind, key.Key, last.origin, errUnapplied))
		}
	}
	in.objects = nil // the set lies within in, and would keep them all in memory
	return &in.set
}

// noteCopy does not go by the UID alone, as snapshots drop it.
func (w *written) noteCopy(record object.Record, hasUID bool, origin object.Origin) {
	switch c := record.Controller; {
	case c == nil:
	case hasUID || record.Version() != 0 || c.Pods > 0:
		w.served = true
	case c.Replicas > 0 || c.Kind == object.DaemonSets || c.Kind == object.Jobs:
		if (version{origin: origin}).compare(version{origin: w.draft}) > 0 {
			w.draft = origin
		}
	}
}

func (k objectKey) owns(p *object.Pod) bool {
	kind, name := p.Owner.Kind, p.Owner.Name
	if hash := strings.LastIndexByte(name, '-'); k.kind == object.Deployments && kind == "ReplicaSet" && hash > 0 {
		kind, name = "Deployment", name[:hash]
	}
	return p.Namespace == k.Namespace && kind == k.kind.Info().Kind && name == k.Name
}
