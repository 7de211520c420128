package handbook

import (
	"cmp"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/handbook/page"
)

// host is a name or an address that is not the cluster's own.
type host struct {
	name     string
	uses     []use
	machines []cluster.MachineID
	dangling bool
	// site is "" unless the config puts it in one.
	site string
}

type use struct{ cluster.Use }

func (u use) address() string {
	if u.Port == 0 {
		return u.Host
	}
	return net.JoinHostPort(u.Host, strconv.Itoa(int(u.Port)))
}

func (b *book) indexHosts() {
	hosts := map[string]*host{}
	for _, each := range b.Survey.Uses {
		if each.Workload != cluster.None {
			a := b.appOf[each.Workload]
			if a.uses = append(a.uses, use{each}); !b.Report.Covers(a.Namespace) {
				continue
			}
		}
		h := hosts[each.Host]
		if h == nil {
			h = &host{name: each.Host, machines: each.Machines, dangling: true}
			if hosts[each.Host] = h; len(h.machines) > 0 {
				h.site = siteAmong(b.around(h.machines[0]))
			}
		}
		h.uses, h.dangling = append(h.uses, use{each}), h.dangling && each.Dangling
	}
	for _, name := range slices.Sorted(maps.Keys(hosts)) {
		hosts[name].tidy()
		b.hosts = append(b.hosts, hosts[name])
	}
}

// tidy leaves out a Service that some workload is known to go through, and the images that variables name.
func (h *host) tidy() {
	through, registry := map[string]bool{}, false
	for _, u := range h.uses {
		_, service, _ := strings.Cut(u.Via, cluster.Through)
		through[service], registry = true, registry || u.Kind == cluster.Registry
	}
	h.uses = slices.DeleteFunc(h.uses, func(u use) bool {
		return u.Workload == cluster.None && through[u.Via] || registry && len(h.machines) == 0 && u.Kind == cluster.Service && u.Port == 0 && !strings.Contains(u.Via, "Service ")
	})
}

func (b *book) undeclared() []*host {
	return slices.DeleteFunc(slices.Clone(b.hosts), func(h *host) bool { return h.dangling || len(h.machines) > 0 })
}

func (h *host) databaseKind() page.Literal {
	for _, u := range h.uses {
		switch u.Port {
		case 3306:
			return mysql
		case 5432:
			return postgres
		case 1433:
			return "SQL Server"
		case 1521:
			return "Oracle"
		case 6379:
			return "Redis"
		case 27017:
			return "MongoDB"
		case 5672:
			return "AMQP"
		case 9092:
			return "Kafka"
		case 9200:
			return "Elasticsearch"
		}
	}
	return ""
}

// purpose says what the cluster has of a host.
func (h *host) purpose() string {
	var purposes []string
	for _, u := range h.uses {
		purpose := map[cluster.ProviderKind]string{
			cluster.Storage: "volumes", cluster.Registry: "images", cluster.Git: "Git or charts", cluster.BackupHost: "backups", cluster.ControlPlanePart: "the cluster's state",
		}[u.Kind]
		if purpose == "" {
			purpose = cmp.Or(string(h.databaseKind()), "calls")
		}
		if !slices.Contains(purposes, purpose) {
			purposes = append(purposes, purpose)
		}
	}
	slices.Sort(purposes)
	return strings.Join(purposes, ", ")
}

func (b *book) hostRef(h *host) page.Ref {
	if len(h.machines) > 0 {
		return b.machinePlace(h.machines[0]).ref
	}
	return at(dependenciesPath).At(outsideHeading)
}

func (b *book) hostLink(h *host) text { return page.Link(code(h.name), b.hostRef(h)) }

// hostUsers names each workload once, with the first place in which it names the host.
func (b *book) hostUsers(uses []use, most int) text {
	distinct := slices.CompactFunc(slices.Clone(uses), func(x, y use) bool { return x.Workload == y.Workload && (x.Workload != cluster.None || x.Via == y.Via) })
	return some(distinct, most, func(u use) text {
		if u.Workload == cluster.None {
			return said(u.Via)
		}
		return append(b.appLink(u.Workload), when(u.Kind != cluster.Registry, " (%s)", said(u.Via))...)
	})
}

// machineUsers adds those that only the config or the model ties to a machine.
func (b *book) machineUsers(id cluster.MachineID, most int) text {
	var uses []use
	for _, h := range b.hosts {
		if slices.Contains(h.machines, id) {
			uses = append(uses, h.uses...)
		}
	}
	for _, provider := range b.c.Machines[id].Provides {
		for _, edge := range b.c.Providers[provider].Clients {
			uses = append(uses, use{cluster.Use{Workload: edge.Workload, Via: cmp.Or(edge.Via, string(b.c.Providers[provider].Kind))}})
		}
	}
	slices.SortStableFunc(uses, func(x, y use) int { return cmp.Compare(uint32(x.Workload), uint32(y.Workload)) }) // None goes last
	return b.hostUsers(uses, most)
}

// sitesOf returns the declared sites of some nodes.
func (b *book) sitesOf(nodes []cluster.NodeID) (sites []string) {
	for _, n := range nodes {
		if site := siteAmong(b.placesOf[n]); site != "" && !slices.Contains(sites, site) {
			sites = append(sites, site)
		}
	}
	slices.Sort(sites)
	return sites
}
