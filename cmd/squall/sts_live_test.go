package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/squall-k8s/squall/internal/testcluster"
)

// stsCases are run in namespaces of their own, named after them.
type stsCases map[string]func(*database)

// ownerKinds have definitions with no schema, and no controller. A test plays its part where that matters.
var ownerKinds = map[string]string{
	"Application": "argoproj.io/v1alpha1", "ApplicationSet": "argoproj.io/v1alpha1",
	"Kustomization": "kustomize.toolkit.fluxcd.io/v1", "HelmRelease": "helm.toolkit.fluxcd.io/v2",
	"InnoDBCluster": "mysql.oracle.com/v2", "Prometheus": "monitoring.coreos.com/v1", "RabbitmqCluster": "rabbitmq.com/v1beta1",
	"RedisReplication": "redis.redis.opstreelabs.in/v1beta2", "Widget": "example.com/v1",
}

func pluralOf(kind string) string {
	return strings.Replace(strings.ToLower(kind)+"s", "ss", "ses", 1)
}

func stsCluster(t testing.TB) *testcluster.Cluster {
	c := testcluster.Start(t)
	c.AddNode(testcluster.Node{Name: "n1"}, testcluster.Node{Name: "n2"})
	c.StartResizer(testcluster.Shared, testcluster.Attachable)
	return c
}

// TestSts holds squall sts to a real control plane. Its cases mostly wait, so more run at once than there are cores.
func TestSts(t *testing.T) {
	c := stsCluster(t)
	admin := newDatabase(t, c, "default")
	for kind, apiVersion := range ownerKinds {
		group, version, _ := strings.Cut(apiVersion, "/")
		admin.create("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", fmt.Sprintf(`
metadata: {name: %[1]s.%[2]s}
spec:
  group: %[2]s
  scope: Namespaced
  names: {kind: %[3]s, plural: %[1]s}
  versions: [{name: %[4]s, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]`,
			pluralOf(kind), group, kind, version))
	}
	for kind, apiVersion := range ownerKinds {
		admin.await("the kind "+kind, func() bool {
			served, err := c.Client.Discovery().ServerResourcesForGroupVersion(apiVersion)
			return err == nil && strings.Contains(served.String(), "Kind:"+kind+",")
		})
	}

	cases := stsCases{}
	for _, group := range []stsCases{processCases(), changeCases(), refusalCases(), ownerCases(), windowCases(), terminalCases()} {
		maps.Copy(cases, group)
	}
	// Those that wait out a real lease go first.
	names := slices.Sorted(maps.Keys(processCases()))
	for _, name := range slices.Sorted(maps.Keys(cases)) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	var running sync.WaitGroup
	running.Go(func() { t.Run("faults", func(t *testing.T) { testEveryFault(t, c) }) })
	slots := make(chan struct{}, 12)
	for _, name := range names {
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			t.Run(name, func(t *testing.T) { cases[name](newDatabase(t, c, name)) })
		})
	}
	running.Wait()
}

// owner creates one of ownerKinds in the database's namespace.
func (d *database) owner(kind, manifest string) *unstructured.Unstructured {
	d.t.Helper()
	return d.create(ownerKinds[kind], kind, d.namespace, manifest)
}
