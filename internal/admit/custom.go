package admit

import (
	"bytes"
	"cmp"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/profile"
)

type customKey struct {
	group, kind string
	object.Key
}

// custom is a custom resource that makes pods. Of its JSON, which can hold secrets, only the plan is kept.
type custom struct {
	customKey
	copies
	// owner names the resource that the pods belong to, which for a pool is another.
	owner object.Owner
	// At most one of plan and argo is set.
	plan    *plan
	argo    *argoRollout
	refusal error
}

// Offer keeps what a custom resource says of its pods. As with AddFrom, its faults wait for Apply.
func (in *Input) Offer(objectType metav1.TypeMeta, text []byte, origin object.Origin) error {
	group, kind := objectType.GroupVersionKind().Group, objectType.Kind
	operator := in.profiles.OperatorFor(group, kind)
	known, isKnown := object.Lookup(objectType.APIVersion, kind)
	isArgo := isKnown && known == object.Rollouts
	if operator == nil && !isArgo && (isKnown || !mayMakePods(group, kind, text)) {
		return nil
	}
	resource := profile.ValueOf(text)
	meta := resource.Get("metadata")
	c := &custom{customKey: customKey{group, kind, object.Key{Namespace: cmp.Or(meta.Get("namespace").String(), in.namespace), Name: meta.Get("name").String()}}}
	c.owner = object.Owner{APIVersion: objectType.APIVersion, Kind: kind, Name: c.Name}
	switch {
	case c.Name == "":
		return nil
	case isArgo:
		c.argo, c.refusal = readArgoRollout(c.Key, resource.Get("spec"))
	case operator == nil && !makesPods(resource.Get("spec")):
		return nil
	case operator == nil:
	case operator.Kind == kind:
		c.plan, c.refusal = makePlan(operator, "", object.Key{Namespace: c.Namespace, Name: c.Name}, resource)
	default:
		if c.owner.Kind, c.owner.Name = operator.Kind, meta.Get("labels", operator.NameLabel).String(); c.owner.Name != "" {
			c.plan, c.refusal = makePlan(operator, kind, object.Key{Namespace: c.Namespace, Name: c.owner.Name}, resource)
		}
	}
	resourceVersion, _ := strconv.ParseUint(meta.Get("resourceVersion").String(), 10, 64) // a copy with none is the oldest
	in.keep(c, version{resourceVersion, origin, c.digest()})
	return nil
}

func (in *Input) keep(c *custom, v version) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if at, found := slices.BinarySearch(in.customGroups, c.group); !found {
		in.customGroups = slices.Insert(in.customGroups, at, c.group)
	}
	kept := cmp.Or(in.customs[c.customKey], c)
	if kept.add(v) {
		c.copies, in.customs[c.customKey] = kept.copies, c
	}
}

func (c *custom) digest() uint32 {
	encoded, _ := json.Marshal(struct { // of types that have no failing path
		Plan *plan
		Argo *argoRollout
	}{c.plan, c.argo}, jsonv1.DefaultOptionsV1())
	return crc32.ChecksumIEEE(encoded)
}

// mayMakePods spares most objects of a large dump from being parsed. It also knows the kinds whose replicas are
// machines or copies of messages.
func mayMakePods(group, kind string, text []byte) bool {
	if strings.HasSuffix(group, ".k8s.io") || strings.HasSuffix(group, "cluster.x-k8s.io") || kind == "KafkaTopic" ||
		slices.Contains([]string{"machine.openshift.io", "karpenter.sh", "jetstream.nats.io"}, group) {
		return false
	}
	return slices.ContainsFunc([]string{`"replicas"`, `"instances"`, `"containers"`, `"podTemplate"`}, func(key string) bool { return bytes.Contains(text, []byte(key)) })
}

func makesPods(spec *profile.Value) bool {
	_, hasReplicas := spec.Get("replicas").Count()
	_, hasInstances := spec.Get("instances").Count()
	return hasReplicas || hasInstances || spec.Get("podTemplate") != nil || spec.Get("template", "spec", "containers") != nil
}

func (in *Input) sortedCustoms() []*custom {
	return slices.SortedFunc(maps.Values(in.customs), func(x, y *custom) int {
		return cmp.Or(x.Compare(y.Key), cmp.Compare(x.kind, y.kind), cmp.Compare(x.group, y.group))
	})
}

// Resource names a custom resource.
type Resource struct {
	Kind, Namespace, Name string
	Origin                object.Origin
}

// Unexpanded returns the custom resources that make pods which Apply cannot foresee, in order of namespace and name.
func (in *Input) Unexpanded() (resources []Resource) {
	customs := in.sortedCustoms()
	pools := poolsByOwner(customs)
	for _, c := range customs {
		if c.refusal == nil && c.argo == nil && (c.plan == nil || !c.isPool() && !c.plan.withPools(pools[c.resource()]).complete()) {
			resources = append(resources, Resource{c.kind, c.Namespace, c.Name, c.last().origin})
		}
	}
	return resources
}

func (c *custom) isPool() bool { return c.kind != c.owner.Kind }

// resource returns the key of the resource that its pods belong to.
func (c *custom) resource() customKey {
	return customKey{c.group, c.owner.Kind, object.Key{Namespace: c.Namespace, Name: c.owner.Name}}
}

func poolsByOwner(customs []*custom) map[customKey][]*plan {
	pools := map[customKey][]*plan{}
	for _, c := range customs {
		if c.isPool() && c.plan != nil {
			pools[c.resource()] = append(pools[c.resource()], c.plan)
		}
	}
	return pools
}

func (a *applier) acceptedCustoms() []*custom {
	return slices.DeleteFunc(a.in.sortedCustoms(), func(c *custom) bool {
		a.reportOn(c, c.conflict())
		a.reportOn(c, c.refusal)
		return c.refusal != nil
	})
}

func (a *applier) reportOn(c *custom, err error) {
	if err != nil {
		a.report(problemWith(c.kind, c.Key, c.last().origin, err))
	}
}

func (a *applier) applyCustoms(customs []*custom) {
	pools := poolsByOwner(customs)
	for _, c := range customs {
		own := c.plan
		switch {
		case c.argo != nil:
			a.reportOn(c, a.applyArgoRollout(c))
			continue
		case own == nil:
			continue
		case c.isPool():
			if a.in.customs[c.resource()] != nil || pools[c.resource()][0] != own {
				continue
			}
			// The resource is written elsewhere, so it is taken to state nothing.
			own, _ = makePlan(own.operator, "", c.resource().Key, nil) // which leaves nothing to be wrong
		}
		if whole := own.withPools(pools[c.resource()]); whole.complete() {
			a.reportOn(c, a.operate(c, whole))
		}
	}
}
