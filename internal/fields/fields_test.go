package fields_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/squall-k8s/squall/internal/fields"
)

var (
	deployment = appsv1.SchemeGroupVersion.WithKind("Deployment")
	configMap  = corev1.SchemeGroupVersion.WithKind("ConfigMap")
	gadget     = schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Gadget"}
)

func compare(t rapid.TB, pair fields.Pair) (lines []string) {
	differences, err := fields.NewSchemas(nil).Compare(pair)
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range differences {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s: %s -> %s %s", d.Path, d.Git, d.Live, d.Excuse)))
	}
	return lines
}

func TestCompare(t *testing.T) {
	const managed = `metadata: {managedFields: [{manager: helm, fieldsV1: {"f:spec": {"f:a": {}, "f:b": {}}}}, {manager: %s, fieldsV1: {"f:spec": {"f:c": {}}}}]}, `
	for name, c := range map[string]struct {
		kind            schema.GroupVersionKind
		git, twin, live string
		want            []string
	}{
		"a custom resource's spellings": {
			kind: gadget, git: `spec: {size: 1024Mi, interval: 1h, ratio: 1.0, off: false}`, live: `spec: {size: 1Gi, interval: 1h0m0s, ratio: 1}`,
		},
		"the order of a custom list with no key": {
			kind: gadget, git: `spec: {routes: [{to: a}, {to: b}]}`, live: `spec: {routes: [{to: b}, {to: a}]}`,
			want: []string{"spec.routes[0].to: a -> b", "spec.routes[1].to: b -> a"},
		},
		"an added field with no schema and no managers": {
			kind: gadget, git: `spec: {a: 1}`, live: `spec: {a: 1, b: 2, suspend: true}`, want: []string{"spec.b:  -> 2 unjudged", "spec.suspend:  -> true"},
		},
		"a person's, the applier's and nobody's": {
			kind: gadget, git: `spec: {a: 1}`, live: fmt.Sprintf(managed, "alice") + `spec: {a: 1, b: 2, c: 3, d: 4}`,
			want: []string{"spec.b:  -> 2 unjudged", "spec.c:  -> 3", "spec.d:  -> 4 admission"},
		},
		"a controller's": {
			kind: gadget, git: `spec: {a: 1, c: 1}`, live: fmt.Sprintf(managed, "gadget-operator") + `spec: {a: 1, c: 3}`, want: []string{"spec.c: 1 -> 3 controller"},
		},
		"managed fields that tell of one edit excuse no other": {
			kind: deployment, git: `spec: {template: {spec: {hostname: a}}}`,
			live: `metadata: {managedFields: [{manager: kubectl-edit, fieldsV1: {"f:spec": {"f:paused": {}}}}]}, spec: {paused: true, template: {spec: {hostname: a, hostPID: true}}}`,
			want: []string{"spec.paused:  -> true", "spec.template.spec.hostPID:  -> true"},
		},
		"an account's logins, less those that the cluster gives it": {
			kind: corev1.SchemeGroupVersion.WithKind("ServiceAccount"), git: `metadata: {}`,
			live: `secrets: [{name: a-token-x}], imagePullSecrets: [{name: a-dockercfg-x}, {name: mine}]`, want: []string{"imagePullSecrets[name=mine]:  -> {name: mine}"},
		},
		"a claim template gets no default class": {
			kind: appsv1.SchemeGroupVersion.WithKind("StatefulSet"), git: `spec: {volumeClaimTemplates: [{metadata: {name: a}}]}`,
			live: `spec: {volumeClaimTemplates: [{metadata: {name: a}, spec: {storageClassName: fast}}]}`,
			want: []string{"spec.volumeClaimTemplates[name=a].spec.storageClassName:  -> fast"},
		},
		"Argo's marks": {
			kind: corev1.SchemeGroupVersion.WithKind("Service"), git: `spec: {selector: {a: b}}`,
			live: `metadata: {labels: {app.kubernetes.io/instance: shop}}, spec: {selector: {a: b, rollouts-pod-template-hash: c}}`,
		},
		"secrets in a custom resource": {
			kind: gadget, git: `spec: {credentials: {user: anna}, users: [{name: a, password: one}], url: "https://a"}`,
			live: `spec: {credentials: {user: berta}, users: [{name: a, password: two}], url: "https://u:p@a"}`,
			want: []string{"spec.credentials.user: (hidden) -> (hidden)", "spec.url: https://a -> (hidden)", "spec.users[name=a].password: (hidden) -> (hidden)"},
		},
		"secrets in a file": {
			kind: configMap, git: `data: {a: "passwords:\n  anna: one\n", name: plain}`, live: `data: {a: "passwords:\n  anna: two\n", name: x9Kq2LmP}`,
			want: []string{"data.a: line 2: (hidden) -> line 2: (hidden)", "data.name: plain -> (hidden)"},
		},
		"a key that is made from a secret": {
			kind: configMap, git: `data: {a: one, same: x}`, twin: `data: {b: one, same: x}`, live: `data: {swordfish: one, same: z}`,
			want: []string{"data:  ->  unsure", "data.same: x -> z"},
		},
		"arguments keep their order, and hide logins": {
			kind: deployment, git: `spec: {template: {spec: {containers: [{name: a, args: [one, two]}]}}}`,
			live: `spec: {template: {spec: {containers: [{name: a, args: [two, one, --token, plain]}]}}}`,
			want: []string{"spec.template.spec.containers[name=a].args: [one, two] -> [two, one, --token, (hidden)]"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			text := func(flow string) []byte {
				converted, err := yaml.YAMLToJSON([]byte("{apiVersion: v, kind: K, " + flow + "}"))
				if err != nil || flow == "" {
					return nil
				}
				return converted
			}
			if diff := cmp.Diff(c.want, compare(t, fields.Pair{Kind: c.kind, Git: text(c.git), Twin: text(c.twin), Live: text(c.live)})); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func withContainer(c corev1.Container) []byte {
	text, _ := json.Marshal(appsv1.Deployment{Spec: appsv1.DeploymentSpec{Template: corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{c}}}}})
	return text
}

func TestOneEditIsOneDifferenceInAnyOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		git := corev1.Container{Name: "main"}
		for i := range rapid.IntRange(1, 6).Draw(t, "count") {
			git.Env = append(git.Env, corev1.EnvVar{Name: fmt.Sprint("V", i), Value: "one"})
			git.Ports = append(git.Ports, corev1.ContainerPort{ContainerPort: int32(53 + i/2), Protocol: []corev1.Protocol{"", "UDP"}[i%2]})
		}
		live := corev1.Container{Name: "main", Env: slices.Clone(rapid.Permutation(git.Env).Draw(t, "env")), Ports: slices.Clone(rapid.Permutation(git.Ports).Draw(t, "ports"))}
		for i := range live.Ports {
			live.Ports[i].Protocol = max(live.Ports[i].Protocol, "TCP")
		}
		at, edit := rapid.IntRange(0, len(git.Env)-1).Draw(t, "at"), rapid.IntRange(0, 4).Draw(t, "edit")
		switch edit {
		case 1:
			live.Env[at].Value = "two"
		case 2:
			live.Env = slices.Delete(live.Env, at, at+1)
		case 3:
			live.Ports = slices.Delete(live.Ports, at, at+1)
		case 4:
			live.Ports = slices.Insert(live.Ports, at, corev1.ContainerPort{ContainerPort: 53, Protocol: "SCTP"})
		}
		if got := compare(t, fields.Pair{Kind: deployment, Git: withContainer(git), Live: withContainer(live)}); len(got) != min(edit, 1) {
			t.Fatalf("edit %d gives %q", edit, got)
		}
	})
}

func TestALongListInAnotherOrderIsNoDrift(t *testing.T) {
	var git, live rbacv1.Role
	for i := range 1000 {
		git.Rules = append(git.Rules, rbacv1.PolicyRule{Resources: []string{fmt.Sprint(i)}})
		live.Rules = append(live.Rules, rbacv1.PolicyRule{Resources: []string{fmt.Sprint(999 - i)}})
	}
	pair := fields.Pair{Kind: rbacv1.SchemeGroupVersion.WithKind("Role")}
	pair.Git, _ = json.Marshal(git)
	pair.Live, _ = json.Marshal(live)
	if got := compare(t, pair); len(got) > 0 {
		t.Errorf("%d differences, such as %s", len(got), got[0])
	}
}

func FuzzCompare(f *testing.F) {
	f.Add(withContainer(corev1.Container{Name: "a", Args: []string{"x"}}), []byte(`{"metadata":{"managedFields":[{"fieldsV1":{"f:spec":{"k:{":{}}}}]},"spec":[null,{}]}`))
	f.Add([]byte(`{"data":{"a":"x\ny"},"spec":{"l":[{"name":"a"},1]}}`), []byte(`{"data":{"a":"x\nz"},"spec":{"l":[[]]}}`))
	schemas := fields.NewSchemas(nil)
	f.Fuzz(func(t *testing.T, git, live []byte) {
		for _, kind := range []schema.GroupVersionKind{deployment, configMap, gadget} {
			_, _ = schemas.Compare(fields.Pair{Kind: kind, Git: git, Live: live, Twin: live})
			_, _ = schemas.Compare(fields.Pair{Kind: kind, Git: git, Live: live})
			if same, _ := schemas.Compare(fields.Pair{Kind: kind, Git: git, Live: git}); len(same) > 0 {
				t.Errorf("%s differs from itself in %+v", git, same)
			}
		}
	})
}
