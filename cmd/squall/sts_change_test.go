package main

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/squall-k8s/squall/internal/testcluster"
)

func attachable(s *appsv1.StatefulSet) {
	s.Spec.VolumeClaimTemplates[0].Spec = testcluster.Claim("data", testcluster.Attachable).Spec
	sized("6Gi")(s)
}

func (d *database) claimRequests() string {
	var requests []string
	for _, claim := range d.claims() {
		requests = append(requests, claim.Name+"="+claim.Spec.Resources.Requests.Storage().String())
	}
	return strings.Join(requests, " ")
}

func (d *database) wantRequests(want string) {
	d.t.Helper()
	if got := d.claimRequests(); got != want {
		d.t.Errorf("the claims ask for %s, want %s", got, want)
	}
}

func (d *database) strayClaim(metadata string) {
	d.create("v1", "PersistentVolumeClaim", d.namespace,
		"metadata: "+metadata+"\nspec: {storageClassName: shared, accessModes: [ReadWriteMany], resources: {requests: {storage: 1Gi}}}")
}

func changeCases() stsCases {
	return stsCases{
		"rolling-update": func(d *database) {
			d.start(3, attachable)
			d.writesNothing(0, "resize", "statefulset/db", "--size", "20Gi", "--dry-run").says("claim data-db-2", "No pod will be restarted")
			output := d.squall(0, resizeTo("20Gi")...).says("3 of 3 pods kept", "the pods had no owner for", "Commit this to Git")
			d.grown("20Gi")
			d.showsDocExample(output)
			d.writesNothing(0, resizeTo("20Gi")...).says("Nothing to do")
			d.writesNothing(0, "resume", "sts/db").says("nothing to resume")
			d.writesNothing(0, "resume", "bd").says("nothing to resume", "no such StatefulSet")

			// Its deployer still owns its fields, and its controller still works.
			d.must(d.apply(d.edited(sized("20Gi"), func(s *appsv1.StatefulSet) { s.Spec.Replicas = new(int32(4)) })))
			d.settle()
			d.grown("20Gi")
		},
		"idle-partition": func(d *database) {
			d.start(2, func(s *appsv1.StatefulSet) {
				s.Spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateStatefulSetStrategy{Partition: new(int32(2))}
			})
			d.squall(0, resizeTo("20Gi")...)
			d.grown("20Gi")
		},
		"on-delete": func(d *database) {
			d.start(3, onDelete)
			var result struct {
				Outcome        string
				UnownedSeconds float64
				Pods           []struct{ Name, UID, Fate string }
				Commit         []struct{ Field, Value string }
			}
			output := d.squall(0, resizeTo("20Gi", "-o", "json")...).text
			d.must(json.Unmarshal([]byte(output[strings.Index(output, "{"):]), &result))
			if result.Outcome != "changed" || result.UnownedSeconds <= 0 || len(result.Pods) != 3 || result.Pods[2].UID != string(d.uids["db-2"]) ||
				result.Pods[2].Fate != "kept" || result.Commit[0].Value != "20Gi" {
				d.t.Errorf("got %+v", result)
			}
			d.grown("20Gi")
		},
		"when-deleted": func(d *database) {
			d.start(3, claimsFollow)
			d.squall(0, resizeTo("20Gi")...)
			d.grown("20Gi")
			d.await("the claims to be owned again", func() bool {
				claims, set := d.claims(), d.set()
				return metav1.IsControlledBy(&claims[0], set) && metav1.IsControlledBy(&claims[2], set)
			})
		},
		"client-side-apply": func(d *database) {
			d.start(1)
			kubectl := func(file string) {
				_, err := d.c.TryKubectl("apply", "--validate=false", "-f", file)
				d.must(err)
			}
			kubectl(d.file())
			d.settle()
			d.squall(0, resizeTo("20Gi")...)
			if applied := d.set().Annotations[corev1.LastAppliedConfigAnnotation]; !strings.Contains(applied, "20Gi") {
				d.t.Error("the last applied configuration has the old size")
			}
			kubectl(d.file(sized("20Gi")))
			d.await("the controller", func() bool { return d.set().Status.ObservedGeneration == d.set().Generation })
			d.grown("20Gi")
		},
		"odd-claims": func(d *database) {
			d.start(3)
			d.patchSet(`{"spec":{"replicas":2}}`)
			d.patch("v1", "PersistentVolumeClaim", "data-db-1", `{"spec":{"resources":{"requests":{"storage":"30Gi"}}}}`)
			for _, metadata := range []string{"{name: data-db-01}", "{name: data-db-1-0}", "{name: data-db-20270101}", "{name: data-db-7, labels: {app: other}}"} {
				d.strayClaim(metadata)
			}
			d.settle()
			d.squall(0, resizeTo("20Gi")...).says("(scaled away)", "is larger already", "only looks like", "when a pod next mounts it")
			d.intact("20Gi")
			d.wantRequests("data-db-0=20Gi data-db-01=1Gi data-db-1=30Gi data-db-1-0=1Gi data-db-2=20Gi data-db-20270101=1Gi data-db-7=1Gi")
		},
		"two-templates": func(d *database) {
			d.start(1, func(s *appsv1.StatefulSet) {
				logs := s.Spec.VolumeClaimTemplates[0].DeepCopy()
				logs.Name = "logs"
				s.Spec.VolumeClaimTemplates, s.Spec.Ordinals = append(s.Spec.VolumeClaimTemplates, *logs), &appsv1.StatefulSetOrdinals{Start: 5}
			})
			d.refuses(resizeTo("20Gi"), "several claim templates", "data, logs")
			d.refuses(resizeTo("20Gi", "--template", "wal"), `no claim template "wal"`)
			d.squall(0, resizeTo("20Gi", "--template", "logs")...)
			d.intact("6Gi")
			d.wantRequests("data-db-5=6Gi logs-db-5=20Gi")
		},
		"recreate": func(d *database) {
			d.start(2, func(s *appsv1.StatefulSet) {
				s.Annotations = map[string]string{"meta.helm.sh/release-name": "shop", "meta.helm.sh/release-namespace": "db"}
				s.Spec.Template.Annotations = map[string]string{"kubectl.kubernetes.io/restartedAt": "2026-01-01T00:00:00Z"}
			})
			d.create("autoscaling/v2", "HorizontalPodAutoscaler", d.namespace,
				"metadata: {name: db}\nspec: {minReplicas: 2, maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: db}}")
			args := d.recreate(ordered, sized("20Gi"), func(s *appsv1.StatefulSet) {
				s.Annotations, s.Spec.Template.Annotations, s.Spec.Replicas, s.Spec.ServiceName = nil, nil, new(int32(1)), "headless"
			})
			d.squall(0, args...).says("Parallel → OrderedReady", "restartedAt", "an autoscaler decides", "keeps its DNS name", "Helm release db/shop")
			d.grown("20Gi")
			if set := d.set(); set.Spec.PodManagementPolicy != appsv1.OrderedReadyPodManagement || set.Annotations["meta.helm.sh/release-name"] != "shop" {
				d.t.Errorf("got %s and %v", set.Spec.PodManagementPolicy, set.Annotations)
			}
			d.writesNothing(0, args...).says("Nothing to do")
		},
		"wider-selector": func(d *database) {
			d.start(1, func(s *appsv1.StatefulSet) { s.Spec.Template.Labels = map[string]string{"app": "db", "tier": "data"} })
			d.squall(0, d.recreate(func(s *appsv1.StatefulSet) { s.Spec.Selector.MatchLabels = map[string]string{"tier": "data"} })...)
			d.intact("6Gi")
		},
		"stalled": func(d *database) {
			d.start(2)
			d.must(d.c.SetResize(d.namespace, "data-db-1", testcluster.Ignored))
			d.squall(2, resizeTo("20Gi", "--timeout", "1s")...).says("stalled", "data-db-1: asks for 20Gi; waiting for a resizer", "sts resume db")
			d.refuses(resizeTo("30Gi"), "unfinished")
			d.refuses([]string{"resize", "db", "--size", "20Gi"}, "--yes")
			d.writesNothing(0, "resume", "db", "--dry-run").says("unfinished change")
			d.must(d.c.SetResize(d.namespace, "data-db-1", testcluster.Online))
			d.squall(0, resizeTo("20Gi")...).says("unfinished change")
			d.grown("20Gi")
		},
		"infeasible": func(d *database) {
			d.start(1)
			d.must(d.c.SetResize(d.namespace, "data-db-0", testcluster.Infeasible))
			d.squall(2, resizeTo("20Gi")...).says("its driver cannot grow it", testcluster.InfeasibleMessage)
			d.squall(0, "resume", "db", "--abort").says("Gave up")
			d.intact("6Gi")
			d.squall(0, resizeTo("10Gi")...)
			d.grown("10Gi")
		},
		"offline": func(d *database) {
			d.start(1)
			d.must(d.c.SetResize(d.namespace, "data-db-0", testcluster.Offline))
			d.patch("v1", "PersistentVolumeClaim", "data-db-0", `{"spec":{"resources":{"requests":{"storage":"20Gi"}}}}`)
			d.await("the volume to grow", func() bool { return len(d.claims()[0].Status.AllocatedResourceStatuses) > 0 })
			d.squall(1, resizeTo("20Gi", "--timeout", "1ms")...).says("need a restart of the pod", "1 of 1 pod kept")
			d.intact("20Gi")
			d.squall(1, resizeTo("20Gi", "--timeout", "1ms")...).says("Nothing more to change", "need a restart of the pod")
		},
		"newer-journal": func(d *database) {
			d.start(0)
			d.create("v1", "Secret", d.namespace, "metadata: {name: squall-sts-db}\ntype: squall/sts-journal\nstringData: {version: '2'}")
			d.refuses([]string{"resume", "db", "--yes"}, "format 2", "newer squall")
		},
	}
}

// showsDocExample holds the manual's first example to what was printed, but for the namespace and the time.
func (d *database) showsDocExample(output printed) {
	page, err := os.ReadFile("../../docs/sts.md")
	d.must(err)
	example := regexp.MustCompile("(?s)```console\n[^\n]*\n(.*?)```").FindSubmatch(page)
	for line := range strings.Lines(strings.ReplaceAll(string(example[1]), "shop/", d.namespace+"/")) {
		if line, _, _ = strings.Cut(line, "no owner for"); line != "...\n" {
			output.says(line)
		}
	}
}
