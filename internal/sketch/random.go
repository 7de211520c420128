package sketch

import (
	"fmt"
	"math/rand/v2"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Random returns a cluster in three zones with a common mix of workloads and a few faults. The same arguments
// give the same cluster. Pods carry the usual environment and probes, so that its dump has a real one's bulk.
// load is the share of CPU that they request, roughly.
func Random(seed uint64, nodes, pods int, load float64) *Sketch {
	g := generator{Rand: rand.New(rand.NewPCG(seed, 0)), free: make([]int, nodes), pods: make([]int, nodes)}
	s := &Sketch{}
	everywhere := make([]string, nodes)
	for n := range nodes {
		everywhere[n], g.free[n] = nodeName(n), 15_900
		s.Nodes = append(s.Nodes, Node{Name: nodeName(n), Zone: string(rune('a' + n%3)), CPU: "16", Memory: "64Gi"})
	}
	s.Workloads = append(s.Workloads, Workload{Name: "kube-system/agent", Kind: "DaemonSet", Pods: everywhere, Spec: bulkySpec("agent")})
	meanCPU := load * 16_000 * float64(nodes) / float64(max(pods-nodes, 1))
	for left, serial := pods-nodes, 0; left > 0 && serial < 2*pods; serial++ {
		w := g.workload(serial, pods, left, int(meanCPU*(0.25+1.5*g.Float64())))
		if len(w.Pods) > 0 {
			s.Workloads, left = append(s.Workloads, w), left-len(w.Pods)
		}
	}
	return s
}

type generator struct {
	*rand.Rand
	// free is each node's millicores, and pods its count.
	free, pods []int
}

func nodeName(n int) string { return fmt.Sprintf("node-%04d", n) }

func pick[T any](g generator, options ...T) T { return options[g.IntN(len(options))] }

func (g generator) workload(serial, size, left, cpu int) Workload {
	name := fmt.Sprintf("app-%d", serial)
	w := Workload{
		Name: fmt.Sprintf("team-%d/%s", g.IntN(size/150+2), name), CPU: fmt.Sprintf("%dm", cpu), Memory: fmt.Sprintf("%dMi", 3*cpu),
		Spec: bulkySpec(name), ReadyAfter: pick[int32](g, 1, 5, 10, 30), Apart: pick(g, "", "", "", "", "host"),
		Budget: pick(g, nil, &policyv1.PodDisruptionBudgetSpec{MaxUnavailable: new(intstr.FromInt32(1))},
			&policyv1.PodDisruptionBudgetSpec{MinAvailable: new(intstr.FromInt32(1))}),
	}
	if action := pick(g, "", "", "", corev1.ScheduleAnyway, corev1.ScheduleAnyway, corev1.DoNotSchedule); action != "" {
		w.Spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{WhenUnsatisfiable: action}}
	}
	replicas := pick(g, 1, 2, 2, 2, 3, 3, 3, 3, 4, 6, 9, 24)
	switch kind := g.IntN(40); {
	case kind < 4:
		w.Kind, w.Volume, w.Parallel, replicas = "StatefulSet", pick(g, "zonal", "zonal", "local"), kind == 0, pick(g, 1, 3, 3, 5)
	case kind == 4:
		w.Volume, replicas = pick(g, "block", "local", "single-pod"), 1
	case kind == 5:
		w.Spec.Priority = new(int32(1000))
	case kind == 6:
		w.Toleration = new(pick[int64](g, 0, 30, 90, 900))
	}
	g.place(&w, min(replicas, left), cpu)
	return w
}

// place deals replicas round the zones, each to a node of its own, and stops when one finds no room.
func (g generator) place(w *Workload, replicas, cpu int) {
	zone, nodes := g.IntN(3), len(g.free)
	for tries := 0; len(w.Pods) < replicas && tries < 20; tries++ {
		n := g.IntN((nodes+2)/3)*3 + zone
		if n < nodes && g.free[n] >= cpu && g.pods[n] < 100 && !slices.Contains(w.Pods, nodeName(n)) {
			w.Pods, zone, tries = append(w.Pods, nodeName(n)), (zone+1)%3, 0
			g.free[n] -= cpu
			g.pods[n]++
		}
	}
}

func bulkySpec(name string) corev1.PodSpec {
	probe := &corev1.Probe{ProbeHandler: corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: "/healthz", Port: intstr.FromInt32(8080)}}, PeriodSeconds: 10}
	c := corev1.Container{
		Ports:           []corev1.ContainerPort{{Name: "http", ContainerPort: 8080}, {Name: "metrics", ContainerPort: 9090}},
		LivenessProbe:   probe,
		SecurityContext: &corev1.SecurityContext{RunAsNonRoot: new(true), Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}}},
		VolumeMounts:    []corev1.VolumeMount{{Name: "scratch", MountPath: "/tmp"}, {Name: "token", MountPath: "/var/run/secrets/kubernetes.io/serviceaccount", ReadOnly: true}},
	}
	for _, field := range []string{"metadata.name", "metadata.namespace", "spec.nodeName", "status.podIP"} {
		c.Env = append(c.Env, corev1.EnvVar{Name: field, ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: field}}})
	}
	for i := range 12 {
		c.Env = append(c.Env, corev1.EnvVar{Name: fmt.Sprintf("SETTING_%d", i), Value: "a value that only " + name + " understands"})
	}
	token := &corev1.ProjectedVolumeSource{Sources: []corev1.VolumeProjection{
		{ServiceAccountToken: &corev1.ServiceAccountTokenProjection{Path: "token", ExpirationSeconds: new(int64(3607))}},
		{ConfigMap: &corev1.ConfigMapProjection{Items: []corev1.KeyToPath{{Key: "ca.crt", Path: "ca.crt"}}}},
	}}
	return corev1.PodSpec{Containers: []corev1.Container{c}, Volumes: []corev1.Volume{
		{Name: "scratch", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}},
		{Name: "token", VolumeSource: corev1.VolumeSource{Projected: token}},
	}}
}
