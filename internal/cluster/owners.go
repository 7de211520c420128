package cluster

import (
	"strings"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/squall-k8s/squall/internal/object"
)

// lineage is what a pod's owner references lead to.
type lineage struct {
	workloadKey
	// parent made the pod, and top is the object that a person edits. Either is nil if it was not read.
	parent, top *object.Controller
	operated
	// direct says that the operator makes the pod itself.
	direct bool
}

type workloadKey struct {
	namespace, kind, name, part string
	style                       Style
}

func (b *builder) lineageOf(p *object.Pod) lineage {
	l, owner := b.controllersOf(p), p.Operator
	if l.top != nil {
		owner = l.top.Operator
	}
	b.claimFor(&l, p.Template, owner)
	return l
}

// sameLineage reports whether two pods agree in all that lineageOf reads. One with no owner goes by its own name.
func sameLineage(x, y *object.Pod) bool {
	return x.Labels == y.Labels && x.Spec == y.Spec && x.Owner == y.Owner && x.Operator == y.Operator && x.Namespace == y.Namespace &&
		x.Owner != object.Owner{} && !x.Mirror && !y.Mirror
}

func (b *builder) controllersOf(p *object.Pod) lineage {
	l := lineage{workloadKey: workloadKey{p.Namespace, p.Owner.Kind, p.Owner.Name, "", Foreign}}
	switch {
	case p.Mirror:
		return lineage{workloadKey: workloadKey{p.Namespace, "Pod", p.Name, "", Static}}
	case p.Owner == object.Owner{} && p.Operator != object.Owner{}:
		return lineage{workloadKey: workloadKey{p.Namespace, "Pod", p.Name, "", Foreign}}
	case p.Owner == object.Owner{}:
		return lineage{workloadKey: workloadKey{p.Namespace, "Pod", p.Name, "", Bare}}
	}
	kind, known := object.Lookup(p.Owner.APIVersion, p.Owner.Kind)
	if l.style = styleOf(kind); !known || l.style == Foreign {
		l.style = Foreign
		return l
	}
	l.parent = b.set.Controller(kind, p.Namespace, p.Owner.Name)
	l.top = l.parent
	if l.style != Replicated {
		return l
	}
	// Whatever owns a ReplicaSet, the ReplicaSet replaces its pods.
	var owner object.Owner
	if l.parent != nil {
		owner = l.parent.Owner
	} else if name, ok := strings.CutSuffix(l.name, "-"+p.Labels.Set[appsv1.DefaultDeploymentUniqueLabelKey]); ok {
		owner = object.Owner{APIVersion: appsv1.SchemeGroupVersion.String(), Kind: "Deployment", Name: name}
	} else if name, ok := strings.CutSuffix(l.name, "-"+p.Labels.Set["rollouts-pod-template-hash"]); ok {
		owner = object.Owner{Kind: object.Rollouts.Info().Kind, Name: name}
	}
	if owner.Kind != "" {
		l.kind, l.name, l.top = owner.Kind, owner.Name, nil
		if owner.Is(object.Deployments) {
			l.top = b.set.Controller(object.Deployments, p.Namespace, owner.Name)
		}
	}
	return l
}

func styleOf(kind object.Kind) Style {
	switch kind {
	case object.Deployments, object.ReplicaSets, object.ReplicationControllers:
		return Replicated
	case object.StatefulSets:
		return Stateful
	case object.DaemonSets:
		return Daemon
	case object.Jobs:
		return Batch
	}
	return Foreign
}
