package object

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Mention is a host that some configuration names.
type Mention struct {
	// Host is a name or an address, in lower case.
	Host string
	// Port is 0 if none is stated.
	Port int32
	// Where is the variable, flag or ConfigMap key. It is "args" for an argument with no flag, and "probe" in a probe.
	Where string
}

// EtcdServersFlag is the Where of an API server's etcd members, the only mentions that may be of loopback.
const EtcdServersFlag = "--etcd-servers"

// A trimmed value is a URL such as "host://db:5432,cache". A URL's hosts are kept under any key, so a second
// trim changes nothing, and yet nothing is taken on trust for looking trimmed.
const (
	storedScheme = "host"
	storedPrefix = storedScheme + "://"
)

// storeHosts returns "" if there are none to keep.
func storeHosts(found []sighting, keepLocal bool) string {
	var hosts []string
	for _, s := range found {
		if keepLocal || !s.local() {
			hosts = append(hosts, s.String())
		}
	}
	if len(hosts) == 0 {
		return ""
	}
	slices.Sort(hosts)
	return storedPrefix + strings.Join(slices.Compact(hosts), ",")
}

func appendStored(mentions []Mention, where, stored string) []Mention {
	if hosts, ok := strings.CutPrefix(stored, storedPrefix); ok {
		for text := range strings.SplitSeq(hosts, ",") {
			if a, ok := parseAddress(text); ok {
				mentions = append(mentions, Mention{a.host, a.port, where})
			}
		}
	}
	return mentions
}

// Mentions returns the hosts in the variables, commands and arguments of a trimmed spec's containers, each once
// and in order of Where.
func Mentions(spec *corev1.PodSpec) (mentions []Mention) {
	for c := range Containers(spec) {
		for _, v := range c.Env {
			mentions = appendStored(mentions, v.Name, v.Value)
		}
	}
	slices.SortFunc(mentions, func(a, b Mention) int {
		return cmp.Or(cmp.Compare(a.Where, b.Where), cmp.Compare(a.Host, b.Host), cmp.Compare(a.Port, b.Port))
	})
	return slices.Compact(mentions)
}

// ConfigMapMentions returns the hosts in a trimmed ConfigMap, in order of key.
func ConfigMapMentions(c *corev1.ConfigMap) (mentions []Mention) {
	for _, key := range slices.Sorted(maps.Keys(c.Data)) {
		mentions = appendStored(mentions, key, c.Data[key])
	}
	return mentions
}

// trimConfigMap reports false for a ConfigMap that names no host, and holds no options of an operator's or policies of Velero's.
func trimConfigMap(c *corev1.ConfigMap) bool {
	hosts := map[string]string{}
	for key, value := range c.Data {
		if stored := storeHosts(hostsIn(key, value), false); stored != "" {
			hosts[key] = stored
		}
	}
	_, hasOptions := c.Annotations[OptionsAnnotation]
	if options, ok := c.Data[OptionsKey]; ok && !hasOptions {
		hasOptions = true
		metav1.SetMetaDataAnnotation(&c.ObjectMeta, OptionsAnnotation, options) // trimMeta reduces it
	}
	hasPolicies := notePolicies(c)
	*c = corev1.ConfigMap{ObjectMeta: c.ObjectMeta, Data: hosts}
	return len(hosts) > 0 || hasOptions || hasPolicies
}
