package cluster

import (
	"errors"

	corev1 "k8s.io/api/core/v1"

	"github.com/squall-k8s/squall/internal/object"
)

// ErrNoPods means that the input says nothing of pods, so there is nothing to judge.
var ErrNoPods = errors.New("no Pods were read")

// builder holds the indexes that are needed only while a Cluster is built.
type builder struct {
	*Cluster
	set      *object.Set
	coverage *object.Coverage

	nodeIDs   map[string]NodeID
	everyNode NodeSet
	nodeIndex
	volumeIndex
	classIndex
	resourceIDs map[Resource]ResourceID
	// scales holds, for each pod, the replica count that a budget would expect of its owner.
	scales []scale
}

// Build indexes what was read. config holds timings by key, for those that the cluster's flags do not give.
func Build(set *object.Set, config map[string]string) (*Cluster, error) {
	coverage := set.Coverage()
	if !coverage.Listed(object.Pods) {
		return nil, ErrNoPods
	}
	b := &builder{
		Cluster:     &Cluster{Problems: coverage.Problems(), SavedAt: coverage.SavedAt()},
		set:         set,
		coverage:    coverage,
		resourceIDs: map[Resource]ResourceID{},
	}
	for kind := range object.KindCount {
		if !coverage.Listed(kind) {
			b.Absent = append(b.Absent, kind)
		}
	}
	for _, name := range []corev1.ResourceName{CPU: corev1.ResourceCPU, Memory: corev1.ResourceMemory, PodSlots: corev1.ResourcePods} {
		b.resource(Resource{Name: name})
	}
	pods, nodes := set.Pods(), object.All[*corev1.Node](set, object.Nodes)
	b.addNodes(nodes, pods)
	b.addControlPlane(nodes, pods, config)
	b.indexNodes(nodes)
	b.indexStorage(nodes)
	b.addWorkloads(pods)
	b.findEphemeralVolumes(pods)
	b.addIdleClaims()
	b.addAttachments()
	b.addFutureUsers()
	b.markSickPods()
	b.addConstraints()
	b.addBudgets()
	b.addAllocatable(nodes)
	b.PlacementDoubts |= doubtIf(coverage.Damage(object.Pods)(""), DoubtRoom)
	return b.Cluster, nil
}

func (b *builder) resource(r Resource) ResourceID {
	return memo(&b.resourceIDs, r, func() ResourceID {
		b.Resources = append(b.Resources, r)
		return ResourceID(len(b.Resources) - 1)
	})
}

func (b *builder) newTally() TallyID {
	b.TallyCount++
	return TallyID(b.TallyCount - 1)
}

// memo returns the value for key, computing it the first time.
func memo[K comparable, V any](cache *map[K]V, key K, compute func() V) V {
	value, ok := (*cache)[key]
	if !ok {
		value = compute()
		if *cache == nil {
			*cache = map[K]V{}
		}
		(*cache)[key] = value
	}
	return value
}

// keyOf returns equal strings for equal API values.
func keyOf(message interface{ Marshal() ([]byte, error) }) string {
	encoded, _ := message.Marshal() // the generated encoders have no failing path
	return string(encoded)
}
