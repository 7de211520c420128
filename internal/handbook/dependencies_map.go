package handbook

import (
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/handbook/page"
	"github.com/squall-k8s/squall/internal/report"
)

// mapUse is a use as the map draws it.
type mapUse struct {
	use
	host *host
}

// addOutsideMap draws namespaces in place of applications where those are too many, and leaves out public registries.
func (b *book) addOutsideMap(p *page.Page, hosts []*host) {
	const most = 2 * mostBoxes
	var uses []mapUse
	var right []page.Group
	users, drawn, omitted := map[cluster.WorkloadID]bool{}, 0, false
	for _, h := range hosts {
		if len(h.machines) == 0 && h.purpose() == "images" {
			continue
		} else if drawn++; drawn > most {
			omitted = true
			break
		}
		right = addBox(right, report.Capitalised(h.group()), page.Box{Key: "host " + h.name, Name: h.name, Detail: h.purpose(), To: b.hostRef(h)})
		pulled := false
		for _, u := range h.uses {
			if u.Kind == cluster.Registry && pulled {
				continue
			} else if u.Kind == cluster.Registry { // it is the nodes that pull
				u.Workload, pulled = cluster.None, true
			}
			uses, users[u.Workload] = append(uses, mapUse{u, h}), true
		}
	}
	if len(uses) == 0 {
		return
	}
	d := &page.Diagram{Label: "What the cluster needs outside it, by site"}
	var left []page.Group
	boxes, arrows := map[string]bool{}, map[[2]string]bool{}
	for _, u := range uses {
		box, sites := b.userBox(u.use, len(users) > most), b.sitesOf(b.userNodes(u.use))
		group := choose(len(sites) == 0, "This cluster", "Cluster, in site "+strings.Join(sites, " and "))
		if box.Key = group + " " + box.Name; !boxes[box.Key] && len(boxes) == most {
			omitted = true
			continue
		} else if !boxes[box.Key] {
			boxes[box.Key], left = true, addBox(left, group, box)
		}
		if key := [2]string{box.Key, "host " + u.host.name}; !arrows[key] {
			arrows[key], d.Arrows = true, append(d.Arrows, page.Arrow{From: key[0], To: key[1], Heavy: len(b.crossings(u.use, u.host)) > 0})
		}
	}
	d.Columns = [][]page.Group{left, right}
	heavy := slices.ContainsFunc(d.Arrows, func(a page.Arrow) bool { return a.Heavy })
	p.Add(d, page.Paragraph{Role: page.Aside, Text: page.Join(" ", when(heavy, "A thick arrow crosses from one site to another."), when(omitted, "The table has more than fits in the map."))})
}

func (b *book) userBox(u use, byNamespace bool) page.Box {
	switch {
	case u.Workload != cluster.None && byNamespace:
		return page.Box{Name: b.appOf[u.Workload].Namespace, Detail: "namespace"}
	case u.Workload != cluster.None:
		return b.appOf[u.Workload].box("")
	}
	return page.Box{Name: map[cluster.ProviderKind]string{
		cluster.Git: "GitOps", cluster.Registry: "Nodes", cluster.BackupHost: "Backups", cluster.ControlPlanePart: "Control plane", cluster.Storage: "Volumes with no pod", cluster.Service: "Services and CronJobs",
	}[u.Kind]}
}

func addBox(groups []page.Group, name string, box page.Box) []page.Group {
	i := slices.IndexFunc(groups, func(g page.Group) bool { return g.Name == name })
	if i < 0 {
		i, groups = len(groups), append(groups, page.Group{Name: name})
	}
	groups[i].Boxes = append(groups[i].Boxes, box)
	return groups
}
