package hidden

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/profile"
)

// podName stands for a pod's name in that of its claim.
const podName = "{pod}"

var quantities = json.WithUnmarshalers(json.UnmarshalFunc(object.DecodeQuantity))

// Count is a group of pods that has not the number that its resource states.
type Count struct {
	Kind           profile.GroupKind
	Name           string
	Stated, Actual int
	// Absent says that there is no such controller.
	Absent bool
}

// parent is an operator's resource, with what it states of one group's volumes, by the name of their template.
type parent struct {
	object.ID
	operator    *profile.Operator
	git, live   map[string]Storage
	switchedOff bool
}

// group is what a resource states of some like pods. Defaults are left out, as they differ between an operator's releases.
type group struct {
	kind     profile.GroupKind
	name     string
	selector labels.Set
	// count is negative if it is not stated.
	count   int
	volumes map[string]Storage
}

// resources returns the JSON of every custom resource that is at hand.
func (s *search) resources() map[object.ID][]byte {
	all := map[object.ID][]byte{}
	for kind := range object.KindCount {
		if _, isOperators := kind.Info().New().(*object.OperatorResource); isOperators {
			for _, r := range object.All[*object.OperatorResource](s.Objects, kind) {
				if r.DeletionTimestamp == nil {
					all[kind.ID(r.Namespace, r.Name)], _ = json.Marshal(r) // of types that have no failing path
				}
			}
		}
	}
	for id, text := range s.Whole {
		if id.Group != "" {
			all[id] = text
		}
	}
	return all
}

func (s *search) compareResources() {
	all := s.resources()
	for _, id := range slices.SortedFunc(maps.Keys(all), object.ID.Compare) {
		operator := s.Profiles.OperatorFor(id.Group, id.Kind)
		if operator == nil {
			continue
		}
		live, git := environment(operator, id, all[id]), environment(operator, id, s.Git[id])
		groups, written := groupsOf(operator, id, live), groupsOf(operator, id, git)
		for _, g := range groups {
			p := parent{ID: id, operator: operator, live: g.volumes}
			p.switchedOff = operator.ResizeSwitch != "" && !live.Eval(profile.Expr(operator.ResizeSwitch)).Holds()
			if at := slices.IndexFunc(written, func(other group) bool { return other.name == g.name }); at >= 0 {
				p.git = written[at].volumes
			}
			if g.kind == profile.OwnPods {
				s.compareOwnPods(p, g)
			} else {
				s.compareController(p, g, groups)
			}
		}
		for _, recipe := range operator.Makes.Options {
			s.compareOptions(id, operator, recipe, live)
		}
	}
}

func environment(operator *profile.Operator, id object.ID, text []byte) profile.Env {
	resource, name := profile.ValueOf(text), id.Name
	if id.Kind != operator.Kind {
		name = resource.Get("metadata", "labels", operator.NameLabel).String()
	}
	return profile.ResourceEnv(name, podName, resource)
}

func groupsOf(operator *profile.Operator, id object.ID, env profile.Env) (groups []group) {
	for i := range operator.Makes.Pods {
		recipe := &operator.Makes.Pods[i]
		if cmp.Or(recipe.From, operator.Kind) != id.Kind {
			continue
		}
		rounds, _ := env.Holding(recipe.Repeat) // a resource that makes no sense states nothing
		for _, env := range rounds {
			g := group{kind: recipe.Kind, name: env.Text(recipe.Name), selector: env.Labels(recipe.Selector), count: -1, volumes: volumesOf(recipe, env)}
			if count, stated := env.Stated(recipe.Count).Count(); stated {
				g.count = count
			}
			groups = append(groups, g)
		}
	}
	return groups
}

func volumesOf(recipe *profile.PodGroup, env profile.Env) map[string]Storage {
	volumes := map[string]Storage{}
	for _, claim := range recipe.Claims {
		rounds, _ := env.Holding(claim.Repeat)
		for _, env := range rounds {
			var written corev1.PersistentVolumeClaim
			_ = profile.Decode(env.Stated(claim.Spec), &written.Spec, quantities) // likewise
			stated := storageOf(&written)
			_ = profile.Decode(env.Stated(claim.Size), &stated.Size, quantities)
			stated.Class = cmp.Or(env.Stated(claim.Class).String(), stated.Class)
			volumes[cmp.Or(env.Text(claim.Name), "data")] = stated
		}
	}
	return volumes
}

func (s *search) compareController(p parent, g group, groups []group) {
	kind := object.StatefulSets
	if g.kind == profile.Deployment {
		kind = object.Deployments
	}
	c := s.Objects.Controller(kind, p.Namespace, g.name)
	if c != nil && kind == object.StatefulSets {
		s.parents[object.Key{Namespace: p.Namespace, Name: g.name}] = p
	}
	s.made[kind.ID(p.Namespace, g.name)] = true
	// It will mount the claims that it states, whatever has become of its StatefulSet.
	for template := range g.volumes {
		for _, claim := range s.claims[object.Key{Namespace: p.Namespace, Name: template + "-" + g.name}] {
			if int(claim.ordinal) < g.count || g.count < 0 && (c == nil || c.Replicas == 0) {
				s.made[object.Claims.ID(p.Namespace, claim.Name)] = true
			}
		}
	}
	switch {
	case g.count < 0:
	case c == nil && g.count > 0 && s.isGone(p, kind, g, groups):
		s.addCount(p, Count{g.kind, g.name, g.count, 0, true})
	// Operators scale to zero in order to pause, which only the whole resource can rule out.
	case c != nil && int(c.Replicas) != g.count && (c.Replicas > 0 || s.Whole[p.ID] != nil && !pausing.Match(s.Whole[p.ID])):
		s.addCount(p, Count{g.kind, g.name, g.count, int(c.Replicas), false})
	}
}

var pausing = regexp.MustCompile(`(?i)(?:paus|suspend|hibernat|stop)[\w-]*"\s*:\s*"?(?:true|yes|on|1)\b`)

// isGone takes pods with no controller as the sign. With none at all, the resource may be new, or named otherwise
// than its profile says.
func (s *search) isGone(p parent, kind object.Kind, g group, groups []group) bool {
	if !s.whole(kind, p.Namespace) {
		return false
	}
	hasSibling := slices.ContainsFunc(groups, func(other group) bool {
		return other.kind == g.kind && s.Objects.Controller(kind, p.Namespace, other.name) != nil
	})
	pods := s.members(p.Namespace, g)
	return hasSibling && len(pods) == 0 || slices.ContainsFunc(pods, func(pod *object.Pod) bool { return pod.Owner.Name == "" })
}

func (s *search) members(namespace string, g group) (pods []*object.Pod) {
	selector := labels.SelectorFromValidatedSet(g.selector)
	for _, pod := range s.pods[namespace] {
		if len(g.selector) > 0 && selector.Matches(labels.Set(pod.Labels.Set)) {
			pods = append(pods, pod)
		}
	}
	return pods
}

func (s *search) addCount(p parent, count Count) {
	d := s.of(p.ID, p.operator)
	d.Counts = append(d.Counts, count)
}

func (s *search) compareOwnPods(p parent, g group) {
	pods := s.members(p.Namespace, g)
	if g.count >= 0 && len(pods) > 0 && len(pods) != g.count && s.whole(object.Pods, p.Namespace) {
		s.addCount(p, Count{g.kind, g.name, g.count, len(pods), false})
	}
	for _, name := range slices.Sorted(maps.Keys(g.volumes)) {
		v := Volume{Template: strings.ReplaceAll(name, podName, g.name+"-N"), Git: p.git[name], Resource: g.volumes[name], SwitchedOff: p.switchedOff}
		for _, pod := range pods {
			if claim := s.claim(p.Namespace, strings.ReplaceAll(name, podName, pod.Name)); claim != nil {
				s.addClaim(&v, claim)
			}
		}
		if v.differs(p.operator) {
			d := s.of(p.ID, p.operator)
			d.Volumes = append(d.Volumes, v)
		}
	}
}
