package object

import (
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Own is all in which the pods of one controller usually differ, once what Trim drops is gone.
type Own struct {
	Name, ResourceVersion, Node string
	Created, Started            time.Time
}

// First is a pod that its siblings are copied from.
type First struct {
	pod *Pod
	// digest is that of all but its Own.
	digest uint32
}

// SiblingSink is a Sink that spares a source from decoding and trimming the same pod again and again.
type SiblingSink interface {
	Sink
	// AddFirst is Add, for a pod with a controller. It returns nil for one that cannot stand for others.
	AddFirst(p *corev1.Pod) (*First, error)
	// AddSibling adds a pod that differs from first in own alone, and in the node that a DaemonSet's affinity names.
	// It reports false, and adds nothing, for one that needs Add after all.
	AddSibling(first *First, own *Own) bool
}

// Give puts own into a pod.
func (own *Own) Give(p *corev1.Pod) {
	p.Name, p.ResourceVersion, p.Spec.NodeName, p.CreationTimestamp.Time, p.Status.StartTime = own.Name, own.ResourceVersion, own.Node, own.Created, nil
	if !own.Started.IsZero() {
		p.Status.StartTime = &metav1.Time{Time: own.Started}
	}
}

func (own *Own) started() int64 {
	if own.Started.IsZero() {
		return 0
	}
	return own.Started.Unix()
}

func (own *Own) digest() uint32 {
	return crc32.ChecksumIEEE(fmt.Append(make([]byte, 0, 64), own.Node, own.started()))
}

func ownOf(p *corev1.Pod) Own {
	own := Own{Name: p.Name, ResourceVersion: p.ResourceVersion, Node: p.Spec.NodeName}
	if p.Status.StartTime != nil {
		own.Started = p.Status.StartTime.Time
	}
	return own
}

// podDigest is the same for a trimmed pod whether it was decoded or copied from a sibling.
func podDigest(p *corev1.Pod) uint32 {
	common, own := *p, ownOf(p)
	if new(Own).Give(&common); ownerOf(p).Is(DaemonSets) {
		if common.Spec.Affinity = p.Spec.Affinity.DeepCopy(); takeDaemonNode(&common.Spec) != own.Node {
			common.Spec.Affinity = p.Spec.Affinity
		}
	}
	encoded, _ := common.Marshal() // the generated encoder has no failing path
	return crc32.ChecksumIEEE(encoded) ^ own.digest()
}

// AddFirst is Add.
func (s *Set) AddFirst(p *corev1.Pod) (*First, error) {
	own := ownOf(p)
	r, err := s.Prepare(Pods, p)
	if err != nil {
		return nil, err
	}
	if s.file(&r, false); r.Pod == nil || isControlPlaneName(own.Name) || r.Pod.DaemonNode != "" && r.Pod.DaemonNode != own.Node || namesNode(r.Pod.Spec) {
		return nil, nil
	}
	return &First{r.Pod, r.rank.digest ^ own.digest()}, nil
}

// namesNode reports whether an affinity is left that picks a node by its name.
func namesNode(spec *corev1.PodSpec) bool {
	if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil {
		return false
	}
	return strings.Contains(spec.Affinity.NodeAffinity.String(), metav1.ObjectNameField)
}

// AddSibling copies first.
func (s *Set) AddSibling(first *First, own *Own) bool {
	if own.Name == "" || isControlPlaneName(own.Name) {
		return false
	}
	pod := *first.pod
	if pod.Name, pod.Node, pod.Started = own.Name, own.Node, own.started(); pod.DaemonNode != "" {
		pod.DaemonNode = own.Node
	}
	version, _ := strconv.ParseUint(own.ResourceVersion, 10, 64) // a copy with none is the oldest
	s.coverage.SawTime(own.Created)
	s.pods.put(Key{pod.Namespace, pod.Name}, entry[*Pod]{value: &pod, rank: rank{version, first.digest ^ own.digest()}}, false)
	return true
}
