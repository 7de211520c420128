package dump

import (
	"bytes"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/squall-k8s/squall/internal/object"
)

// This file is the quick way through what an API server made, which is nearly all of a large dump. It gives the
// sink what decoding the whole text would, and gives up on anything unusual.

// meshes drop only what object.Trim would. A test holds them to that.
type meshes struct{ pod, workload, other *mesh }

func newMeshes() meshes {
	do := func(a action) *mesh { return &mesh{action: a} }
	with := func(base *mesh, members ...namedMesh) *mesh {
		return &mesh{base.action, append(members, base.members...), base.only}
	}
	each := func(names string, m *mesh) (members []namedMesh) {
		for name := range strings.FieldsSeq(names) {
			members = append(members, namedMesh{name, m})
		}
		return members
	}
	without := func(names string, members ...namedMesh) *mesh {
		return &mesh{members: append(members, each(names, do(drop))...)}
	}
	only := func(names string, members ...namedMesh) *mesh {
		return &mesh{members: append(members, each(names, do(keep))...), only: true}
	}
	meta := without("managedFields finalizers selfLink",
		namedMesh{"annotations", without(corev1.LastAppliedConfigAnnotation + " cni.projectcalico.org/containerID cni.projectcalico.org/podIP " +
			"cni.projectcalico.org/podIPs k8s.v1.cni.cncf.io/network-status k8s.ovn.org/pod-networks")},
		namedMesh{"ownerReferences", without("uid blockOwnerDeletion")})
	named := without("", namedMesh{"name", do(stem)})
	container := without("securityContext terminationMessagePath terminationMessagePolicy", namedMesh{"volumeMounts", named})
	volume := with(named, namedMesh{"projected", without("defaultMode", namedMesh{"sources", only("configMap")})})
	spec := without("securityContext hostname subdomain serviceAccount enableServiceLinks imagePullSecrets",
		namedMesh{"containers", container}, namedMesh{"initContainers", container}, namedMesh{"volumes", volume})
	running := only("name", namedMesh{"state", only("", namedMesh{"running", only("")})})
	template := &mesh{action: markTemplate, members: []namedMesh{{"metadata", only("labels")}, {"spec", spec}}}
	return meshes{
		pod: without("", namedMesh{"spec", with(spec, namedMesh{"nodeName", do(ownNode)})},
			namedMesh{"metadata", with(meta, namedMesh{"name", do(ownName)}, namedMesh{"resourceVersion", do(ownVersion)},
				namedMesh{"creationTimestamp", do(ownCreated)}, namedMesh{"uid", do(blank)}, namedMesh{"generateName", do(drop)})},
			namedMesh{"status", only("phase", namedMesh{"startTime", do(ownStarted)}, namedMesh{"conditions", only("type status")},
				namedMesh{"containerStatuses", running}, namedMesh{"initContainerStatuses", running})}),
		workload: without("", namedMesh{"metadata", meta}, namedMesh{"spec", without("", namedMesh{"template", template})}, namedMesh{"status", without("conditions")}),
		other:    without("", namedMesh{"metadata", meta}),
	}
}

func (m *meshes) of(kind object.Kind) *mesh {
	switch kind {
	case object.Pods:
		return m.pod
	case object.Deployments, object.ReplicaSets, object.StatefulSets, object.DaemonSets:
		return m.workload
	}
	return m.other
}

var (
	servedMeshes = sync.OnceValue(newMeshes)
	sieves       = sync.Pool{New: func() any { return new(sieve) }}
)

// quickly decodes an object that has a UID. It returns nil if the whole text must be decoded, and reports true if it
// has given the sink a pod.
func (r *reader) quickly(kind object.Kind, objectType metav1.TypeMeta, data []byte) (obj object.Object, added bool) {
	if !bytes.Contains(data, []byte(`"uid"`)) {
		return nil, false
	}
	s, meshes := sieves.Get().(*sieve), servedMeshes()
	defer sieves.Put(s)
	if !s.sift(data, meshes.of(kind)) {
		return nil, false
	}
	switch kind {
	case object.Pods:
		return r.quickPod(s)
	case object.ReplicaSets:
		return r.quickReplicaSet(s), false
	}
	if obj = kind.Info().New(); r.unmarshal(s.out, objectType, obj) != nil {
		return nil, false
	}
	return obj, false
}

// quickReplicaSet leaves out the template of an old one, which Trim drops.
func (r *reader) quickReplicaSet(s *sieve) object.Object {
	set, end := new(appsv1.ReplicaSet), len(s.out)
	if s.template[1] == 0 {
		return nil
	}
	s.out = append(append(append(s.out, s.out[:s.template[0]]...), "{}"...), s.out[s.template[1]:end]...)
	if json.Unmarshal(s.out[end:], set, r.options) != nil {
		return nil
	}
	isOld := metav1.GetControllerOfNoCopy(set) != nil && object.Idle(set.Spec.Replicas, set.Status.Replicas)
	if !isOld && json.Unmarshal(s.out[s.template[0]:s.template[1]], &set.Spec.Template, r.options) != nil {
		return nil
	}
	return set
}

func (r *reader) quickPod(s *sieve) (obj object.Object, added bool) {
	sink, takesSiblings := r.sink.(object.SiblingSink)
	end := len(s.out)
	key := s.siblingKey()
	if first := r.firsts.get(key); takesSiblings && first != nil && sink.AddSibling(first, &s.own) {
		return nil, true
	}
	pod := new(corev1.Pod)
	if json.Unmarshal(s.out[:end], pod, r.options) != nil || s.own.Name == "" {
		return nil, false
	}
	if s.own.Give(pod); !takesSiblings || pod.Namespace == "" || key == nil || metav1.GetControllerOfNoCopy(pod) == nil {
		return pod, false
	}
	first, err := sink.AddFirst(pod)
	if first != nil {
		r.firsts.put(key, first)
	}
	return nil, err == nil
}

// siblingKey is equal for pods that differ only in their object.Own, and in the node that their affinity names.
// It is nil for a pod with no node, or whose affinity may name another.
func (s *sieve) siblingKey() []byte {
	const fields, pin = `"matchFields":`, `[{"key":"metadata.name","operator":"In","values":["`
	end, at := len(s.out), bytes.Index(s.out, []byte(fields))
	switch {
	case s.own.Node == "":
		return nil
	case at < 0:
		return s.out
	case !bytes.HasPrefix(s.out[at:], []byte(fields+pin+s.own.Node+`"]`)):
		return nil
	}
	at += len(fields + pin)
	s.out = append(append(append(s.out, s.out[:at]...), 0), s.out[at+len(s.own.Node):end]...)
	return s.out[end:]
}
