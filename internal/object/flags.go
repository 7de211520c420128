package object

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ControllerManager is the name of the controller manager's container and of its Lease.
const ControllerManager = "kube-controller-manager"

// k3s and RKE2 record the command line of each server in an annotation of its Node.
const (
	k3sArgsAnnotation  = "k3s.io/node-args"
	rke2ArgsAnnotation = "rke2.io/node-args"
)

// timingFlag finds the control plane's timing flags in a command line, a shell script (OpenShift) or a JSON
// list (k3s). A value can only be a number, a duration or a Boolean, so no other argument gets through.
var timingFlag = regexp.MustCompile(`(node-monitor-grace-period|node-monitor-period|secondary-node-eviction-rate|` +
	`node-eviction-rate|large-cluster-size-threshold|unhealthy-zone-threshold|default-unreachable-toleration-seconds|` +
	`disable-force-detach-on-timeout)(?:(?:=|\\u003d| +|", *")\\?['"]?((?:[0-9.]+(?:ms|s|m|h)?)+|(?i:true|false))\b|(=|\\u003d))?`)

// timingFlags returns the timing flags in text, each as "--name=value".
func timingFlags(text string) (flags []string) {
	for _, match := range timingFlag.FindAllStringSubmatch(text, -1) {
		name, value, hasOtherValue := match[1], match[2], match[3] != ""
		if value == "" && !hasOtherValue && name == "disable-force-detach-on-timeout" {
			value = "true"
		}
		if value != "" { // a value such as $(GRACE) is not known
			flags = append(flags, "--"+name+"="+value)
		}
	}
	return flags
}

func joinFlags(flags []string) string { return strings.Join(flags, " ") }

const (
	datastoreFlag = "--datastore-endpoint"
	// masked is what k3s writes in place of a secret.
	masked = "********"
)

// datastoreValue finds the flag's value in a JSON list, or as trimNodeArgs leaves it.
var datastoreValue = regexp.MustCompile(`"` + datastoreFlag + `(?:=|\\u003d|", *")((?:[^"\\]|\\.)+)"`)

// trimNodeArgs keeps the timing flags, and the hosts of a datastore that is not the server's own.
func trimNodeArgs(args string) string {
	flags := timingFlags(args)
	if endpoint := datastoreOf(args); endpoint != "" {
		hosts := storeHosts(hostsIn(datastoreFlag, endpoint), false)
		flags = append(flags, `"`+datastoreFlag+"="+cmp.Or(hosts, masked)+`"`)
	}
	return joinFlags(flags)
}

func datastoreOf(args string) (endpoint string) {
	match := datastoreValue.FindStringSubmatch(args)
	if match == nil || strings.HasPrefix(match[1], "sqlite") {
		return ""
	}
	if json.Unmarshal([]byte(`"`+match[1]+`"`), &endpoint) != nil {
		return masked
	}
	return endpoint
}

// NodeDatastore reports whether a trimmed k3s or RKE2 server keeps its state outside the cluster, and where.
// There are often no hosts, as these servers mask the flag's value.
func NodeDatastore(n *corev1.Node) (external bool, hosts []Mention) {
	endpoint := datastoreOf(nodeArgs(n))
	return endpoint != "", appendStored(nil, datastoreFlag, endpoint)
}

func nodeArgs(n *corev1.Node) string {
	return n.Annotations[k3sArgsAnnotation] + " " + n.Annotations[rke2ArgsAnnotation]
}

// NodeTimingFlags returns the timing flags that a k3s or RKE2 server was started with.
func NodeTimingFlags(n *corev1.Node) []string { return timingFlags(nodeArgs(n)) }

// isControlPlanePod leaves out the control planes of other clusters that run here as ordinary workloads.
func isControlPlanePod(p *corev1.Pod) bool {
	_, mirror := p.Annotations[corev1.MirrorPodAnnotationKey]
	return (mirror || p.Namespace == metav1.NamespaceSystem) && isControlPlaneName(p.Name)
}

func isControlPlaneName(pod string) bool {
	return strings.HasPrefix(pod, ControllerManager) || strings.HasPrefix(pod, "kube-apiserver")
}
