package cluster

import (
	"errors"

	corev1 "k8s.io/api/core/v1"

	"github.com/squall-k8s/squall/internal/declared"
	"github.com/squall-k8s/squall/internal/memo"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/profile"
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
	profileIndex
	longhornIndex
	hostIndex
	providerIndex
	// fetchers holds the workloads that fetch the sources of each GitOps tool.
	fetchers    map[profile.Role][]WorkloadID
	resourceIDs map[Resource]ResourceID
	// scales holds, for each pod, the replica count that a budget would expect of its owner.
	scales []scale
}

// Build indexes what was read, with what the config declares.
func Build(set *object.Set, settings declared.Settings) (*Cluster, error) {
	return BuildPlanned(set, settings, nil)
}

// BuildPlanned is Build for a set that holds pods which do not run yet.
func BuildPlanned(set *object.Set, settings declared.Settings, plan *Plan) (*Cluster, error) {
	b, err := assemble(set, settings, plan)
	if err != nil {
		return nil, err
	}
	return b.Cluster, nil
}

func assemble(set *object.Set, settings declared.Settings, plan *Plan) (*builder, error) {
	coverage := set.Coverage()
	if !coverage.Listed(object.Pods) {
		return nil, ErrNoPods
	}
	b := &builder{
		Cluster:      &Cluster{Problems: coverage.Problems(), SavedAt: coverage.SavedAt(), Shallow: coverage.Shallow(), Declared: settings, Plan: plan},
		profileIndex: profileIndex{profiles: settings.Profiles.WithBuiltIn(), noProfile: new(profile.Part), noVolumes: new(object.VolumeList)},
		set:          set,
		coverage:     coverage,
		resourceIDs:  map[Resource]ResourceID{},
	}
	for kind := range object.KindCount {
		if !coverage.Listed(kind) && !b.Imagined() {
			b.Absent = append(b.Absent, kind)
		}
	}
	for _, name := range []corev1.ResourceName{CPU: corev1.ResourceCPU, Memory: corev1.ResourceMemory, PodSlots: corev1.ResourcePods} {
		b.resource(Resource{Name: name})
	}
	pods, nodes := set.Pods(), object.All[*corev1.Node](set, object.Nodes)
	b.addNodes(nodes, pods)
	b.addDomains()
	b.addControlPlane(nodes, pods)
	b.addComponents(pods)
	b.indexLonghorn()
	b.indexNodes(nodes)
	b.indexStorage(nodes)
	b.addWorkloads(pods)
	b.findEphemeralVolumes(pods)
	b.addIdleClaims()
	b.addAttachments()
	b.addFutureUsers()
	b.markSickPods()
	b.addNextRevisions()
	b.addConstraints()
	b.addBudgets()
	b.adoptBudgets()
	b.addScalers()
	b.addPools()
	b.indexHosts(nodes)
	b.findMembers(nodes, pods)
	b.addDependencies()
	b.addStores()
	b.addAllocatable(nodes)
	b.findLowest()
	b.NamespaceAnnotations = map[string]map[string]string{}
	for _, namespace := range object.All[*corev1.Namespace](set, object.Namespaces) {
		b.NamespaceAnnotations[namespace.Name] = namespace.Annotations
	}
	b.PlacementDoubts |= doubtIf(b.damaged(object.Pods)(""), DoubtRoom)
	return b, nil
}

// damaged is Coverage.Damage for pods and nodes. A broken manifest costs none of those that were made up.
func (b *builder) damaged(kind object.Kind) func(namespace string) bool {
	if b.Imagined() {
		return func(string) bool { return false }
	}
	return b.coverage.Damage(kind)
}

func (b *builder) resource(r Resource) ResourceID {
	return memo.Get(&b.resourceIDs, r, func() ResourceID {
		b.Resources = append(b.Resources, r)
		return ResourceID(len(b.Resources) - 1)
	})
}

func (b *builder) newTally() TallyID {
	b.TallyCount++
	return TallyID(b.TallyCount - 1)
}

// keyOf returns equal strings for equal API values.
func keyOf(message interface{ Marshal() ([]byte, error) }) string {
	encoded, _ := message.Marshal() // the generated encoders have no failing path
	return string(encoded)
}
