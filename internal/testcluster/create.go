package testcluster

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
)

// Create creates built-in objects, and the namespaces that they name. It does not wait for their pods.
func (c *Cluster) Create(objects ...runtime.Object) {
	c.t.Helper()
	for _, object := range objects {
		kinds, _, err := scheme.Scheme.ObjectKinds(object)
		c.must("find an object's kind", err)
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
		c.must("encode a "+kinds[0].Kind, err)
		item := &unstructured.Unstructured{Object: fields}
		item.SetGroupVersionKind(kinds[0])
		if namespace := item.GetNamespace(); namespace != "" {
			c.ensureNamespace(namespace)
		}
		resource, _ := meta.UnsafeGuessKindToResource(kinds[0])
		_, err = c.dynamic.Resource(resource).Namespace(item.GetNamespace()).Create(c.ctx, item, metav1.CreateOptions{})
		c.must("create "+item.GetKind()+" "+item.GetName(), err)
	}
}

// ensureNamespace does not leave the service account to its controller, since no pod is admitted without it.
func (c *Cluster) ensureNamespace(name string) {
	c.t.Helper()
	core := c.Client.CoreV1()
	if _, err := core.ServiceAccounts(name).Get(c.ctx, "default", metav1.GetOptions{}); err == nil {
		return
	}
	_, err := core.Namespaces().Create(c.ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
	if err == nil || apierrors.IsAlreadyExists(err) {
		_, err = core.ServiceAccounts(name).Create(c.ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "default"}}, metav1.CreateOptions{})
	}
	if !apierrors.IsAlreadyExists(err) {
		c.must("create namespace "+name, err)
	}
}

// CreateOn is Create with every other node cordoned until the new pods are scheduled, so that they land on
// the given nodes but nothing holds them there.
func (c *Cluster) CreateOn(nodes []string, objects ...runtime.Object) {
	c.t.Helper()
	var others []string
	for _, node := range c.Nodes() {
		if !node.Spec.Unschedulable && !slices.Contains(nodes, node.Name) {
			others = append(others, node.Name)
		}
	}
	c.setUnschedulable(others, true)
	existing := c.wanted()
	c.Create(objects...)
	wanted := c.wanted()
	maps.DeleteFunc(wanted, func(w Workload, _ int32) bool { _, old := existing[w]; return old })
	c.awaitPods("scheduled", func() map[Workload]int32 { return wanted }, func(pod *corev1.Pod) bool { return pod.Spec.NodeName != "" })
	c.setUnschedulable(others, false)
}

func (c *Cluster) setUnschedulable(nodes []string, unschedulable bool) {
	c.t.Helper()
	patch := fmt.Appendf(nil, `{"spec":{"unschedulable":%t}}`, unschedulable)
	for _, node := range nodes {
		_, err := c.Client.CoreV1().Nodes().Patch(c.ctx, node, types.MergePatchType, patch, metav1.PatchOptions{})
		c.must("cordon or uncordon "+node, err)
	}
	for _, node := range nodes {
		c.awaitTaint(node, corev1.TaintNodeUnschedulable, unschedulable)
	}
}
