package cluster

import (
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/memo"
	"github.com/squall-k8s/squall/internal/profile"
)

// driverProfile returns an empty profile for a driver that has none.
func (b *builder) driverProfile(name string) *profile.Driver {
	return memo.Get(&b.driverProfiles, name, func() *profile.Driver { return b.profiles.Driver(name) })
}

// guessAttacher is for a driver with no profile. It looks among the workloads with the usual sidecar for one that
// no profile claims: the only one, or else the only one with a word of the driver's name in its own.
func (b *builder) guessAttacher(driver string) []WorkloadID {
	found := slices.DeleteFunc(b.matching(profile.Matches{{Images: []string{"csi-attacher"}}}), func(id WorkloadID) bool {
		return slices.ContainsFunc(b.profiles.Drivers, func(d profile.Driver) bool { return d.Controller.Match(b.looks[id]) })
	})
	found = b.narrow(found, func(id WorkloadID) bool {
		return slices.ContainsFunc(strings.Split(driver, "."), func(word string) bool {
			return len(word) > len("csi") && strings.Contains(b.Workloads[id].Namespace+"/"+b.Workloads[id].Name, word)
		})
	})
	if len(found) != 1 {
		return nil
	}
	return found
}

// addStorageProviders ties each volume to what holds its data, and to what attaches it.
func (b *builder) addStorageProviders() {
	type driverPods struct {
		controller, servers []WorkloadID
		guessed             bool
	}
	var running map[string]driverPods
	for i := range b.Volumes {
		id, v := VolumeID(i), &b.Volumes[i]
		pods := memo.Get(&running, v.driver, func() driverPods {
			driver := b.driverProfile(v.driver)
			if v.attaches && driver.Name == "" {
				return driverPods{controller: b.guessAttacher(v.driver), guessed: true}
			}
			return driverPods{controller: b.matching(driver.Controller), servers: b.matching(driver.Servers)}
		})
		if v.attaches && len(pods.controller) > 0 {
			v.Attacher = b.provider(Attacher, members{name: v.driver, backends: pods.controller})
		}
		for _, n := range v.Copies {
			b.Nodes[n].Disks = append(b.Nodes[n].Disks, id)
		}
		var servers []members
		switch {
		case v.Home != None:
		case len(v.Copies) > 0:
			servers = []members{{name: v.Namespace + "/" + v.Name, nodes: v.Copies}}
		case len(pods.servers) > 0:
			servers = []members{{name: v.driver, backends: pods.servers}}
		case v.server != "":
			servers = b.behind("", v.server, 0)
		}
		for _, server := range servers {
			provider := b.provider(Storage, server)
			v.Servers, b.Providers[provider].Volumes = append(v.Servers, provider), append(b.Providers[provider].Volumes, id)
		}
	}
	b.eachClass(func(w WorkloadID, c *Class) {
		for _, id := range slices.Concat(c.Volumes, b.Pods[b.Workloads[w].Pods[0]].Class.Volumes) {
			v := &b.Volumes[id]
			if v.Attacher != None {
				b.rely(Edge{Workload: w, Provider: v.Attacher, Starts: true, Inferred: running[v.driver].guessed})
			}
			for _, server := range v.Servers {
				b.rely(Edge{Workload: w, Provider: server, Starts: true, Via: "volume " + v.Name})
			}
			if v.Longhorn && !v.SingleNode {
				b.blind(ShareManager, v.driver, w)
			}
			if v.Unlocated > 0 {
				b.blind(Replicas, v.driver, w)
			}
			if v.server != "" && len(v.Servers) == 0 {
				b.blind(Storage, v.server, w)
			}
		}
	})
}
