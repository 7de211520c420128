package main

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"

	"github.com/squall-k8s/squall/internal/change"
	"github.com/squall-k8s/squall/internal/testcluster"
)

// database is a namespace with a StatefulSet called db. Unlike the cluster's, its methods fail its own test.
type database struct {
	t         testing.TB
	c         *testcluster.Cluster
	dynamic   dynamic.Interface
	namespace string
	// manifest is db as it was applied, and uids its pods and claims once it had settled.
	manifest *appsv1.StatefulSet
	uids     map[string]types.UID
	proxy    *apiProxy
}

func newDatabase(t testing.TB, c *testcluster.Cluster, namespace string) *database {
	d := &database{t: t, c: c, namespace: namespace, dynamic: dynamic.NewForConfigOrDie(c.Config)}
	_, err := c.Client.CoreV1().Namespaces().Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}, metav1.CreateOptions{})
	if !apierrors.IsAlreadyExists(err) {
		d.must(err)
	}
	d.await("the service account", func() bool {
		_, err := c.Client.CoreV1().ServiceAccounts(namespace).Get(t.Context(), "default", metav1.GetOptions{})
		return err == nil
	})
	d.proxy = startProxy(t, c)
	return d
}

func (d *database) must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func (d *database) await(what string, done func() bool) {
	d.t.Helper()
	await(d.t, what, 200*time.Millisecond, done)
}

func (d *database) resource(apiVersion, kind, namespace string) dynamic.ResourceInterface {
	return d.dynamic.Resource(schema.FromAPIVersionAndKind(apiVersion, kind).GroupVersion().WithResource(pluralOf(strings.Replace(kind, "Class", "Classe", 1)))).Namespace(namespace)
}

func (d *database) create(apiVersion, kind, namespace, manifest string) *unstructured.Unstructured {
	d.t.Helper()
	object := new(unstructured.Unstructured)
	d.must(yaml.Unmarshal(fmt.Appendf(nil, "apiVersion: %s\nkind: %s\n%s", apiVersion, kind, manifest), object))
	object, err := d.resource(apiVersion, kind, namespace).Create(d.t.Context(), object, metav1.CreateOptions{})
	d.must(err)
	return object
}

func (d *database) reread(object *unstructured.Unstructured) *unstructured.Unstructured {
	d.t.Helper()
	object, err := d.resource(object.GetAPIVersion(), object.GetKind(), object.GetNamespace()).Get(d.t.Context(), object.GetName(), metav1.GetOptions{})
	d.must(err)
	return object
}

func (d *database) patch(apiVersion, kind, name, patch string) {
	d.t.Helper()
	_, err := d.resource(apiVersion, kind, d.namespace).Patch(d.t.Context(), name, types.MergePatchType, []byte(patch), metav1.PatchOptions{})
	d.must(err)
}

func (d *database) patchSet(patch string) { d.patch("apps/v1", "StatefulSet", "db", patch) }

type setEdit = func(*appsv1.StatefulSet)

func sized(size string) setEdit {
	return func(s *appsv1.StatefulSet) {
		s.Spec.VolumeClaimTemplates[0].Spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: resource.MustParse(size)}
	}
}

func ordered(s *appsv1.StatefulSet) { s.Spec.PodManagementPolicy = appsv1.OrderedReadyPodManagement }

func onDelete(s *appsv1.StatefulSet) {
	s.Spec.UpdateStrategy.Type = appsv1.OnDeleteStatefulSetStrategyType
}

func claimsFollow(s *appsv1.StatefulSet) {
	s.Spec.PersistentVolumeClaimRetentionPolicy = &appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{WhenDeleted: "Delete", WhenScaled: "Retain"}
}

// start applies db, with claims of 6Gi and a password in plain sight, and waits for its pods.
func (d *database) start(replicas int32, edits ...setEdit) {
	d.t.Helper()
	set := testcluster.StatefulSet("db", replicas, testcluster.Claim("data", testcluster.Shared))
	set.APIVersion, set.Kind, set.Namespace, set.Spec.PodManagementPolicy = "apps/v1", "StatefulSet", d.namespace, appsv1.ParallelPodManagement
	set.Spec.Template.Spec.Containers[0].Env = []corev1.EnvVar{{Name: "PASSWORD", Value: password}}
	d.manifest = set
	d.manifest = d.edited(append([]setEdit{sized("6Gi")}, edits...)...)
	d.must(d.apply(d.manifest))
	d.settle()
}

func (d *database) edited(edits ...setEdit) *appsv1.StatefulSet {
	set := d.manifest.DeepCopy()
	for _, edit := range edits {
		edit(set)
	}
	return set
}

// apply is a server-side apply that does not force.
func (d *database) apply(set *appsv1.StatefulSet) error {
	text, err := yaml.Marshal(set)
	if err == nil {
		_, err = d.c.Client.AppsV1().StatefulSets(d.namespace).Patch(d.t.Context(), set.Name, types.ApplyPatchType, text, metav1.PatchOptions{FieldManager: "deployer"})
	}
	return err
}

func (d *database) settle() {
	d.t.Helper()
	d.await("db to settle", func() bool {
		set := d.set()
		want := *set.Spec.Replicas
		return set.Status.ObservedGeneration == set.Generation && set.Status.Replicas == want && set.Status.AvailableReplicas == want && set.Status.UpdatedReplicas == want
	})
	d.uids = d.identities()
}

func (d *database) set() *appsv1.StatefulSet {
	d.t.Helper()
	set, err := d.c.Client.AppsV1().StatefulSets(d.namespace).Get(d.t.Context(), "db", metav1.GetOptions{})
	d.must(err)
	return set
}

func (d *database) pods() []corev1.Pod {
	d.t.Helper()
	list, err := d.c.Client.CoreV1().Pods(d.namespace).List(d.t.Context(), metav1.ListOptions{})
	d.must(err)
	return list.Items
}

func (d *database) claims() []corev1.PersistentVolumeClaim {
	d.t.Helper()
	list, err := d.c.Client.CoreV1().PersistentVolumeClaims(d.namespace).List(d.t.Context(), metav1.ListOptions{})
	d.must(err)
	return list.Items
}

// identities leaves out what is being deleted.
func (d *database) identities() map[string]types.UID {
	uids := map[string]types.UID{}
	for _, pod := range d.pods() {
		if pod.DeletionTimestamp == nil {
			uids[pod.Name] = pod.UID
		}
	}
	for _, claim := range d.claims() {
		if claim.DeletionTimestamp == nil {
			uids[claim.Name] = claim.UID
		}
	}
	return uids
}

func (d *database) hasJournal() bool {
	_, err := d.c.Client.CoreV1().Secrets(d.namespace).Get(d.t.Context(), change.JournalName("db"), metav1.GetOptions{})
	return !apierrors.IsNotFound(err)
}

// intact wants the old pods and claims, under a StatefulSet that has no reason to replace one, and no journal.
func (d *database) intact(templateSize string) {
	d.t.Helper()
	if diff := cmp.Diff(d.uids, d.identities()); diff != "" {
		d.t.Errorf("pods or claims were lost or replaced:\n%s", diff)
	}
	set := d.set()
	for _, pod := range d.pods() {
		if !metav1.IsControlledBy(&pod, set) || pod.Labels[appsv1.ControllerRevisionHashLabelKey] != set.Status.UpdateRevision {
			d.t.Errorf("pod %s is not adopted, or not at revision %s: %v", pod.Name, set.Status.UpdateRevision, pod.ObjectMeta)
		}
	}
	if size := set.Spec.VolumeClaimTemplates[0].Spec.Resources.Requests.Storage().String(); size != templateSize {
		d.t.Errorf("the template has %s, want %s", size, templateSize)
	}
	if d.hasJournal() {
		d.t.Error("the journal is left")
	}
}

// grown is intact, with every claim at the size too.
func (d *database) grown(size string) {
	d.t.Helper()
	d.intact(size)
	for _, claim := range d.claims() {
		if capacity := claim.Status.Capacity.Storage().String(); capacity != size {
			d.t.Errorf("claim %s has %s, want %s", claim.Name, capacity, size)
		}
	}
}
