package sketch

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/rand"

	"github.com/squall-k8s/squall/internal/object"
)

// draft is a workload with its defaults filled in.
type draft struct {
	*Workload
	namespace, name, kind string
	selector              *metav1.LabelSelector
	template              corev1.PodTemplateSpec
}

// suffix looks like the random part of a name, and is the same on every run.
func suffix(length int, seed string) string {
	hash := fnv.New64a()
	hash.Write([]byte(seed))
	digits := []byte(strconv.FormatUint(hash.Sum64()*0x9e3779b97f4a7c15|1<<63, 36))
	return rand.SafeEncodeString(string(digits[len(digits)-length:]))
}

func (e *expansion) workload(w *Workload) {
	d := &draft{Workload: w, namespace: metav1.NamespaceDefault, name: w.Name, kind: cmp.Or(w.Kind, "Deployment")}
	if namespace, name, ok := strings.Cut(w.Name, "/"); ok {
		d.namespace, d.name = namespace, name
	}
	d.selector = &metav1.LabelSelector{MatchLabels: map[string]string{"app": d.name}}
	d.template = corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": d.name}}, Spec: e.podSpec(d)}
	maps.Copy(d.template.Labels, w.Labels)
	owner := e.controllers(d)
	for i, place := range w.Pods {
		e.pod(d, owner, i, place)
	}
	if w.Service != "" {
		e.service(d)
	}
	if w.Budget != nil {
		budget := &policyv1.PodDisruptionBudget{ObjectMeta: meta(d.namespace, d.name, nil), Spec: *w.Budget}
		budget.Spec.Selector = cmp.Or(budget.Spec.Selector, d.selector)
		e.add(object.Budgets, budget)
	}
}

func (e *expansion) service(d *draft) {
	spec := corev1.ServiceSpec{Selector: d.selector.MatchLabels, Ports: []corev1.ServicePort{{Port: 80}}}
	switch d.Service {
	case "plain":
	case "headless":
		spec.ClusterIP = corev1.ClusterIPNone
	case "local":
		spec.Type, spec.ExternalTrafficPolicy = corev1.ServiceTypeLoadBalancer, corev1.ServiceExternalTrafficPolicyLocal
	default:
		e.err = fmt.Errorf("workload %s: unknown service %q", d.Name, d.Service)
	}
	e.add(object.Services, &corev1.Service{ObjectMeta: meta(d.namespace, d.name, nil), Spec: spec})
}

func (e *expansion) podSpec(d *draft) corev1.PodSpec {
	spec := *d.Spec.DeepCopy()
	if len(spec.Containers) == 0 {
		spec.Containers = []corev1.Container{{}}
	}
	main := &spec.Containers[0]
	main.Name, main.Image = cmp.Or(main.Name, d.name), cmp.Or(main.Image, d.Image, d.name+":1")
	for _, name := range slices.Sorted(maps.Keys(d.Env)) {
		main.Env = append(main.Env, corev1.EnvVar{Name: name, Value: d.Env[name]})
	}
	if main.Resources.Requests == nil {
		main.Resources.Requests = corev1.ResourceList{corev1.ResourceCPU: e.quantity(cmp.Or(d.CPU, "100m")), corev1.ResourceMemory: e.quantity(cmp.Or(d.Memory, "128Mi"))}
	}
	if d.ReadyAfter > 0 {
		ready := corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: "/ready", Port: intstr.FromInt32(8080)}}
		main.ReadinessProbe = &corev1.Probe{ProbeHandler: ready, InitialDelaySeconds: d.ReadyAfter}
	}
	if d.Apart != "" {
		spec.Affinity = cmp.Or(spec.Affinity, &corev1.Affinity{})
		key := map[string]string{"host": corev1.LabelHostname, "zone": corev1.LabelTopologyZone}[d.Apart]
		spec.Affinity.PodAntiAffinity = &corev1.PodAntiAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{LabelSelector: d.selector, TopologyKey: key}},
		}
	}
	for i := range spec.TopologySpreadConstraints {
		c := &spec.TopologySpreadConstraints[i]
		c.LabelSelector, c.MaxSkew, c.TopologyKey = cmp.Or(c.LabelSelector, d.selector), cmp.Or(c.MaxSkew, 1), cmp.Or(c.TopologyKey, corev1.LabelTopologyZone)
		c.WhenUnsatisfiable = cmp.Or(c.WhenUnsatisfiable, corev1.DoNotSchedule)
	}
	if d.Toleration != nil {
		tolerateLostNode(&spec, d.Toleration)
	}
	return spec
}

func controlledBy(apiVersion, kind, name string) []metav1.OwnerReference {
	return []metav1.OwnerReference{{APIVersion: apiVersion, Kind: kind, Name: name, Controller: new(true)}}
}

// controllers adds what makes the pods, and returns their owner.
func (e *expansion) controllers(d *draft) []metav1.OwnerReference {
	replicas := int32(0)
	for _, place := range d.Pods {
		if d.kind == "StatefulSet" || !strings.HasSuffix(place, ":terminating") {
			replicas++
		}
	}
	own := meta(d.namespace, d.name, nil)
	own.Annotations = d.Annotations
	if owner := strings.Split(d.Owner, "/"); len(owner) == 3 {
		own.OwnerReferences = controlledBy(owner[0]+"/v1", owner[1], owner[2])
	}
	switch d.kind {
	case "Deployment":
		e.add(object.Deployments, &appsv1.Deployment{ObjectMeta: own, Status: appsv1.DeploymentStatus{Replicas: replicas},
			Spec: appsv1.DeploymentSpec{Replicas: &replicas, Selector: d.selector, Template: d.template, Strategy: d.Strategy, Paused: d.Paused}})
		hash := suffix(9, d.name)
		d.template.Labels[appsv1.DefaultDeploymentUniqueLabelKey] = hash
		own.Name, own.OwnerReferences = d.name+"-"+hash, controlledBy("apps/v1", d.kind, d.name)
		e.add(object.ReplicaSets, &appsv1.ReplicaSet{ObjectMeta: own, Status: appsv1.ReplicaSetStatus{Replicas: replicas},
			Spec: appsv1.ReplicaSetSpec{Replicas: &replicas, Selector: &metav1.LabelSelector{MatchLabels: d.template.Labels}, Template: d.template}})
		return controlledBy("apps/v1", "ReplicaSet", own.Name)
	case "StatefulSet":
		set := &appsv1.StatefulSet{ObjectMeta: own, Status: appsv1.StatefulSetStatus{Replicas: replicas},
			Spec: appsv1.StatefulSetSpec{Replicas: &replicas, Selector: d.selector, Template: d.template}}
		if d.Claim != nil {
			set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{{ObjectMeta: metav1.ObjectMeta{Name: d.claimTemplate()}, Spec: e.claimSpec(d)}}
		}
		if d.Parallel {
			set.Spec.PodManagementPolicy = appsv1.ParallelPodManagement
		}
		e.add(object.StatefulSets, set)
	case "DaemonSet":
		e.add(object.DaemonSets, &appsv1.DaemonSet{ObjectMeta: own, Status: appsv1.DaemonSetStatus{CurrentNumberScheduled: replicas},
			Spec: appsv1.DaemonSetSpec{Selector: d.selector, Template: d.template, UpdateStrategy: appsv1.DaemonSetUpdateStrategy{RollingUpdate: d.DaemonUpdate}}})
	case "Job":
		job := &batchv1.Job{ObjectMeta: own, Spec: d.Job, Status: batchv1.JobStatus{Active: replicas}}
		job.Spec.Template = d.template
		e.add(object.Jobs, job)
		return controlledBy("batch/v1", d.kind, d.name)
	case "Pod", "Static":
		return own.OwnerReferences
	default:
		return controlledBy("example.com/v1", d.kind, d.name)
	}
	return controlledBy("apps/v1", d.kind, d.name)
}

func (d *draft) podName(owner []metav1.OwnerReference, index int, node string) string {
	switch {
	case d.kind == "Static":
		return d.name + "-" + node
	case d.kind == "Pod" && len(d.Pods) == 1:
		return d.name
	case d.kind == "Pod" || d.kind == "StatefulSet":
		return fmt.Sprintf("%s-%d", d.name, index)
	case len(d.Pods) > 20: // too many for a short suffix to be unique
		return fmt.Sprintf("%s-%05d", owner[0].Name, index)
	}
	return owner[0].Name + "-" + suffix(5, fmt.Sprint(d.name, index))
}
