package handbook

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/report"
)

// Every name reaches a command through quote or operand, and a manifest through yamlText.

func quote(word string) string { return report.ShellWord(word) }

// operand keeps a name from passing for an option. No real name starts with a dash, so such a command only fails.
func operand(name string) string {
	return quote(choose(strings.HasPrefix(name, "-"), " ", "") + name)
}

func yamlText(text string) string { return strconv.QuoteToASCII(text) }

func words(parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), " ")
}

func inNamespace(namespace string) string { return choose(namespace == "", "", "-n "+quote(namespace)) }

// subject is an object as kubectl takes it.
type subject struct{ resource, namespace, name string }

func (s subject) word() string { return operand(s.resource + "/" + s.name) }

func (s subject) kubectl(verb string, rest ...string) string {
	return words("kubectl", verb, s.word(), inNamespace(s.namespace), words(rest...))
}

func (s subject) patch(merge string, rest ...string) string {
	return s.kubectl("patch", words(rest...), "--type merge -p", quote(merge))
}

func (s subject) field(path string) string {
	return s.kubectl("get", "-o", quote("jsonpath={"+path+"}"))
}

// await waits until a field has a value.
func (s subject) await(path, value, timeout string) string {
	return s.kubectl("wait", "--for="+quote("jsonpath={"+path+"}="+value), "--timeout="+timeout)
}

func (c *claim) subject() subject { return subject{"pvc", c.Namespace, c.Name} }

func (c *claim) volume() subject { return subject{"pv", "", c.api.Spec.VolumeName} }

// controller must not be nil.
func (a *app) controller() subject {
	return subject{strings.ToLower(a.Controller.Kind.Info().Kind), a.Namespace, a.Controller.Name}
}

// resource is the object that a person would edit.
func (a *app) resource() subject {
	switch {
	case a.operator != nil:
		return subject{strings.ToLower(a.Kind) + "." + a.operator.Group, a.Namespace, a.Name}
	case a.Controller != nil && a.Controller.Operator != (object.Owner{}):
		owner := a.Controller.Operator
		group, _, _ := strings.Cut(owner.APIVersion, "/")
		return subject{strings.ToLower(owner.Kind) + "." + group, a.Namespace, owner.Name}
	}
	return subject{strings.ToLower(a.Kind) + choose(a.group == "", "", "."+a.group), a.Namespace, a.Name}
}

// selector is "" where it could take in the pods of others, or miss some of the application's own.
func (a *app) selector() string {
	if a.Controller == nil || a.Controller.Selector == nil || a.Style == cluster.Stateful && a.Controller.Replicas != a.Desired {
		return ""
	}
	selector := *a.Controller.Selector
	selector.MatchLabels = maps.Clone(selector.MatchLabels)
	delete(selector.MatchLabels, "rollouts-pod-template-hash")
	if a.Kind == object.Deployments.Info().Kind {
		delete(selector.MatchLabels, appsv1.DefaultDeploymentUniqueLabelKey)
	}
	parsed, err := metav1.LabelSelectorAsSelector(&selector)
	if err != nil {
		return ""
	}
	return parsed.String()
}

// pods returns the arguments that name some pods of an application: by label if it can, as made-up names do not last.
func (b *book) pods(a *app, pods []cluster.PodID) (arguments string, byLabel bool) {
	if selector := a.selector(); selector != "" {
		return words("pods", inNamespace(a.Namespace), "-l", quote(selector)), true
	}
	var names []string
	for _, pod := range pods {
		names = append(names, subject{"pod", a.Namespace, b.c.Pods[pod].Name}.word())
	}
	return words(words(names...), inNamespace(a.Namespace)), false
}

// podsOn names an application's pods on one node.
func (b *book) podsOn(a *app, n cluster.NodeID) string {
	arguments, byLabel := b.pods(a, slices.DeleteFunc(slices.Clone(a.Pods), func(pod cluster.PodID) bool { return b.c.Pods[pod].Node != n }))
	return words(arguments, choose(byLabel, "--field-selector "+quote("spec.nodeName="+b.c.Nodes[n].Name), ""))
}

func (a *app) onDelete() bool {
	c := a.Controller
	return c != nil && (c.StatefulSet != nil && c.StatefulSet.OnDelete || c.Kind == object.DaemonSets && c.Rollout == nil)
}

// awaitWhole returns a command that waits until an application has all its pods, or else shows them.
func (b *book) awaitWhole(a *app) string {
	c := a.Controller
	switch {
	case c == nil || c.Replicas != a.Desired || c.Paused || c.Replicas == 0:
	case c.Kind == object.StatefulSets && a.onDelete(): // for which kubectl has no rollout status
		return a.controller().await(".status.readyReplicas", strconv.Itoa(int(c.Replicas)), "10m")
	case !a.onDelete() && (c.Kind == object.Deployments || c.Kind == object.StatefulSets || c.Kind == object.DaemonSets):
		return a.controller().kubectl("rollout status", "--timeout=10m")
	}
	if arguments, byLabel := b.pods(a, a.Pods); byLabel || a.Style == cluster.Stateful && len(a.Pods) > 0 {
		return "kubectl get " + arguments
	}
	return words("kubectl get pods", inNamespace(a.Namespace))
}

// awaitAll leaves out those that lack pods today, as they would be waited for in vain.
func (b *book) awaitAll(apps []*app) (lines []string) {
	const most = 40
	for _, a := range apps {
		if len(lines) < most && a.Ready >= a.Desired && a.IsService() && a.Style != cluster.Bare {
			if line := b.awaitWhole(a); !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
	}
	return append(lines, "kubectl get pods --all-namespaces --field-selector status.phase=Pending")
}

// manifest returns a command that creates an object. The quotes around EOF keep the shell out of the lines.
func manifest(lines ...string) []string {
	return slices.Concat([]string{"kubectl create -f - <<'EOF'"}, lines, []string{"EOF"})
}

// savedAs names a file by the time, so that a second attempt does not overwrite what the first has saved.
func savedAs(name string) string { return name + `-"$(date +%s)".yaml` }

// chain stops at the first command that fails, in a shell that someone pastes into as well.
func chain(lines ...string) []string {
	for i := range lines[:len(lines)-1] {
		lines[i] += " &&"
	}
	return lines
}
