// Package sketch expands a few lines of YAML into the dump of a running cluster, with the objects that
// controllers and admission would have made. The demo, the tests and the benchmarks are written as sketches.
package sketch

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"sigs.k8s.io/yaml"

	"github.com/squall-k8s/squall/internal/object"
)

// Sketch is a cluster in brief.
type Sketch struct {
	// Version defaults to v1.34.3.
	Version   string
	Nodes     []Node
	Workloads []Workload
	// Objects are added as they are.
	Objects []json.RawMessage
	// Absent names kinds to leave out of the dump, as kubectl takes them.
	Absent []string
}

// Node has 8 CPUs and 32Gi unless it says otherwise.
type Node struct {
	Name, Zone, CPU, Memory, ProviderID string
	// Version is its kubelet's, if that is not the cluster's.
	Version string
	Labels  map[string]string
	Taints  []corev1.Taint
	// ControlPlane gives it that role. It is tainted only if Taints says so.
	ControlPlane, Down bool
}

// Workload is a controller with its pods, volumes and budget.
type Workload struct {
	// Name is NAMESPACE/NAME, or a name in the namespace default.
	Name string
	// Kind is Deployment unless it is StatefulSet, DaemonSet, Job, Pod, Static, or the kind of some operator.
	Kind string
	// Pods holds each pod's node. After the node may stand ":unready" or ":terminating". "pending" has none.
	Pods        []string
	CPU, Memory string
	Labels      map[string]string
	// PodLabels holds more labels for each of the first pods.
	PodLabels   []map[string]string
	Annotations map[string]string
	// Owner is an operator's resource, as GROUP/KIND/NAME. It owns the controller, or with Kind Pod the pods.
	Owner string
	// Image and Env are those of the first container.
	Image string
	Env   map[string]string
	// Service gives it one of its own name: plain, headless, or local for a load balancer that keeps traffic on the node.
	Service string
	// Spec is the pod spec to start from. Spread constraints with no selector select the workload.
	Spec corev1.PodSpec
	// Apart is host or zone, for a required anti-affinity to its own pods.
	Apart string
	// Toleration is how many seconds it tolerates a lost node, and ReadyAfter its readiness probe's delay.
	Toleration *int64
	ReadyAfter int32
	// Volume is local, zonal, block, single-pod, longhorn or shared. A StatefulSet has one for each pod.
	Volume string
	// Claim says more of that volume.
	Claim *Claim
	// Budget selects the workload unless it has a selector.
	Budget   *policyv1.PodDisruptionBudgetSpec
	Parallel bool
	Job      batchv1.JobSpec
	Strategy appsv1.DeploymentStrategy
	Paused   bool
	// DaemonUpdate is a DaemonSet's rolling update.
	DaemonUpdate *appsv1.RollingUpdateDaemonSet
}

// Claim is a volume's size and class. A StatefulSet gets a claim template for it, by default named "data".
type Claim struct{ Name, Size, Class string }

// Parse reads a sketch, and refuses unknown keys.
func Parse(text []byte) (*Sketch, error) {
	s := new(Sketch)
	if err := yaml.UnmarshalStrict(text, s); err != nil {
		return nil, fmt.Errorf("parse sketch: %w", err)
	}
	return s, nil
}

// expansion writes objects as they are made.
type expansion struct {
	*Sketch
	out       *bufio.Writer
	zones     map[string]string
	separator string
	err       error
}

// Write writes the cluster as `kubectl get -o json` would, followed by an empty list of each kind, so that a
// kind with no objects counts as read.
func (s *Sketch) Write(w io.Writer) error {
	e := &expansion{Sketch: s, out: bufio.NewWriter(w), zones: map[string]string{}, separator: "\n"}
	e.out.WriteString("{\n    \"apiVersion\": \"v1\",\n    \"items\": [")
	for i := range s.Nodes {
		e.node(&s.Nodes[i])
	}
	e.drivers()
	for i := range s.Workloads {
		e.workload(&s.Workloads[i])
	}
	for _, raw := range s.Objects {
		e.item(raw, nil)
	}
	e.out.WriteString("\n    ],\n    \"kind\": \"List\"\n}\n")
	for kind := range object.KindCount {
		if info := kind.Info(); !info.Custom && !slices.Contains(s.Absent, kind.String()) {
			fmt.Fprintf(e.out, "{\"apiVersion\": %q, \"kind\": %q, \"items\": []}\n", info.GroupVersion(), info.Kind+"List")
		}
	}
	if e.err != nil {
		return fmt.Errorf("expand sketch: %w", e.err)
	}
	return e.out.Flush()
}

func (e *expansion) add(kind object.Kind, obj object.Object) {
	if !slices.Contains(e.Absent, kind.String()) {
		obj.GetObjectKind().SetGroupVersionKind(kind.Info().GroupVersionKind)
		e.item(json.MarshalIndent(obj, itemIndent, "    "))
	}
}

const itemIndent = "        "

func (e *expansion) item(encoded []byte, err error) {
	if err != nil {
		e.err = err
	}
	e.out.WriteString(e.separator + itemIndent)
	e.out.Write(encoded)
	e.separator = ",\n"
}
