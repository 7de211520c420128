package admit

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/squall-k8s/squall/internal/memo"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/profile"
)

// operation is the work of an operator on one resource.
type operation struct {
	*applier
	*plan
	namespace string
	owner     object.Owner
	// members are the pods that the resource had before.
	members []member
	// nextInPool is the number of the next pod of any pool. Pools share one series.
	nextInPool int
}

type member struct {
	*object.Pod
	part *profile.Part
	// top is nil for a pod that the operator made itself.
	top *object.Controller
}

func (a *applier) operate(c *custom, p *plan) error {
	pods, claims := 0, 0
	for _, g := range p.Groups {
		pods, claims = pods+g.Count, claims+g.Count*len(g.Claims)
	}
	if err := a.afford(pods, claims); err != nil {
		return err
	}
	o := &operation{applier: a, plan: p, namespace: c.Namespace, owner: c.owner, members: a.membersIn(c.Namespace)[c.resource()]}
	first := len(a.rollouts)
	o.syncControllers()
	for i := range p.Groups {
		if g := &p.Groups[i]; g.recipe.Kind == profile.OwnPods {
			o.syncOwnPods(g)
		}
	}
	for _, service := range p.Services {
		if object.Get[object.Object](a.cluster, object.Services, service.Namespace, service.Name) == nil && len(o.members) == 0 {
			a.put(object.Services, service.DeepCopy())
		}
	}
	o.syncBudgets(a.rollouts[first:])
	return nil
}

// membersIn sorts the pods that a namespace had by their resource, as package cluster will.
func (a *applier) membersIn(namespace string) map[customKey][]member {
	return memo.Get(&a.members, namespace, func() map[customKey][]member {
		members := map[customKey][]member{}
		for _, p := range a.owned.inNamespace(namespace) {
			top, owner := controllerOf(a.cluster, p), p.Operator
			if top != nil {
				owner = top.Operator
			} else if _, builtIn := object.Lookup(p.Owner.APIVersion, p.Owner.Kind); builtIn && p.Operator == (object.Owner{}) {
				top = new(object.Controller) // it was not read
			}
			if operator, name, part := a.in.profiles.OperatorOf(lookOf(p.Template), owner.APIVersion, owner.Kind, owner.Name); operator != nil && !p.Terminating && !p.Owner.Is(object.Jobs) {
				key := customKey{operator.Group, operator.Kind, object.Key{Namespace: namespace, Name: name}}
				members[key] = append(members[key], member{p, part, top})
			}
		}
		return members
	})
}

func lookOf(t object.Template) profile.Pod {
	look := profile.Pod{Labels: t.Labels.Set}
	for c := range object.Containers(t.Spec) {
		look.Images = append(look.Images, profile.ImagePath(c.Image))
	}
	return look
}

func (g *group) template() object.Template {
	return object.Template{Labels: &object.Labels{Set: g.Labels}, Spec: &g.Spec, Volumes: new(object.VolumeList)}
}

// partOf returns nil for pods that the profile's parts leave out.
func (o *operation) partOf(g *group) *profile.Part {
	_, _, part := o.in.profiles.OperatorOf(lookOf(g.template()), o.owner.APIVersion, o.owner.Kind, o.owner.Name)
	return part
}

func (g *group) kind() object.Kind {
	if g.recipe.Kind == profile.Deployment {
		return object.Deployments
	}
	return object.StatefulSets
}

// syncControllers pairs the groups with the controllers that the resource has, by name. Where no name agrees, the
// operator names them otherwise than its profile says, and only a part's lone controller can be told.
func (o *operation) syncControllers() {
	var parts []*profile.Part
	groups, namesAgree := map[*profile.Part][]*group{}, len(o.members) == 0
	for i := range o.Groups {
		if g := &o.Groups[i]; g.recipe.Kind != profile.OwnPods {
			part := o.partOf(g)
			if groups[part] = append(groups[part], g); len(groups[part]) == 1 {
				parts = append(parts, part)
			}
			namesAgree = namesAgree || o.cluster.Controller(g.kind(), o.namespace, g.Name) != nil
		}
	}
	for _, part := range parts {
		tops := o.controllersOf(part)
		switch {
		case slices.ContainsFunc(tops, func(top *object.Controller) bool { return top.Name == "" }):
		case namesAgree:
			for _, g := range groups[part] {
				o.syncController(g, o.cluster.Controller(g.kind(), o.namespace, g.Name))
			}
			for _, top := range tops {
				if !slices.ContainsFunc(o.Groups, func(g group) bool { return g.Name == top.Name }) {
					o.retire(top)
				}
			}
		case len(tops) == 1 && len(groups[part]) == 1:
			o.syncController(groups[part][0], tops[0])
		}
	}
}

func (o *operation) controllersOf(part *profile.Part) (tops []*object.Controller) {
	for _, m := range o.members {
		if m.part == part && m.top != nil && !slices.Contains(tops, m.top) {
			tops = append(tops, m.top)
		}
	}
	return tops
}

func (o *operation) syncController(g *group, live *object.Controller) {
	next := object.Controller{
		Kind: g.kind(), Namespace: o.namespace, Name: g.Name, Owner: o.owner, Operator: o.owner,
		Selector: &metav1.LabelSelector{MatchLabels: g.Selector}, Template: g.template(),
	}
	switch {
	case live != nil:
		next = *live
		next.Template.Spec = tightened(live.Template.Spec, &g.Spec)
		if policy := live.StatefulSet; policy != nil && policy.OnDelete && next.Template.Spec != live.Template.Spec {
			// The operator deletes the pods itself.
			next.StatefulSet = new(*policy)
			next.StatefulSet.OnDelete = false
		}
	case next.Kind == object.Deployments:
		next.Rollout = object.DeploymentRollout(appsv1.DeploymentStrategy{})
	default:
		next.StatefulSet = &object.StatefulSetPolicy{Parallel: g.recipe.Parallel, Claims: g.Claims}
	}
	next.Replicas = int32(g.Count)
	r := o.reconcile(&next, live)
	o.assignRoles(g, o.owned.pods[targetOf(&next)], r)
	o.roll(r, live == nil)
}

// retire leaves the controller in the cluster, with no replicas, for as long as its pods are there.
func (o *operation) retire(live *object.Controller) {
	next := *live
	next.Replicas = 0
	o.roll(o.reconcile(&next, live), false)
}

// assignRoles labels the new pods of a group so that it has one primary once the rollout is over.
func (o *operation) assignRoles(g *group, before []*object.Pod, r Rollout) {
	if len(g.Primary) == 0 {
		return
	}
	primary := ""
	at := slices.IndexFunc(before, func(p *object.Pod) bool { return o.isPrimary(g, p) })
	if at >= 0 {
		primary = before[at].Name
	}
	stays := slices.DeleteFunc(slices.Clone(before), func(p *object.Pod) bool { return slices.Contains(r.Old, p) })
	after := slices.Concat(stays, r.New)
	if len(after) > 0 && (at >= 0 || len(stays) == 0) && !slices.ContainsFunc(after, func(p *object.Pod) bool { return p.Name == primary }) {
		if primary = after[0].Name; len(stays) > 0 {
			promoted := *stays[0]
			promoted.Labels = &object.Labels{Set: labels.Merge(promoted.Labels.Set, g.Primary)}
			o.cluster.PutPod(&promoted)
		}
	}
	for _, p := range r.New {
		role := g.Standby
		if p.Name == primary {
			role = g.Primary
		}
		p.Labels = &object.Labels{Set: labels.Merge(p.Labels.Set, role)}
	}
}

func (o *operation) isPrimary(g *group, p *object.Pod) bool {
	part := o.partOf(g)
	return part != nil && part.Primary.Match(lookOf(p.Template))
}
