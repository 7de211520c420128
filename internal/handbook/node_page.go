package handbook

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/handbook/page"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/report"
	"github.com/squall-k8s/squall/internal/sim"
)

// apiNode returns an empty Node for one that was not read.
func (b *book) apiNode(n cluster.NodeID) *corev1.Node {
	return cmp.Or(object.Get[*corev1.Node](b.Objects, object.Nodes, "", b.c.Nodes[n].Name), new(corev1.Node))
}

func (b *book) nodeRole(n cluster.NodeID) text {
	node := &b.c.Nodes[n]
	if node.Unread {
		return say("not read")
	}
	return page.Join(", ", say(choose[page.Literal](node.ControlPlane, "control plane", "worker")),
		when(!node.Ready, "**not Ready**"), when(b.apiNode(n).Spec.Unschedulable, "**cordoned**"))
}

func (b *book) nodeSize(n cluster.NodeID) text {
	room := b.apiNode(n).Status.Allocatable
	return when(!room.Cpu().IsZero(), "%s CPU, %s GiB", said(strconv.FormatFloat(float64(room.Cpu().MilliValue())/1000, 'f', -1, 64)), said(fmt.Sprintf("%.0f", float64(room.Memory().Value())/(1<<30))))
}

func (w *writer) nodesPage() {
	p := newPage(nodesPath, "Nodes", nodesPath)
	p.Say("Each node's page has what runs on it, what to do if it dies, and how to take it down for maintenance.")
	p.Add(w.unread(object.Nodes)...)
	p.Add(w.pagelessNote())
	table, builds := page.NewTable("Node", "Role", "In", "Size", "Runbooks", "If it dies"), map[[5]string][]cluster.NodeID{}
	for _, n := range w.nodes {
		ref := w.nodeRefs[n]
		table.Row(w.nodeLink(n), w.nodeRole(n), some(w.placesOf[n], 4, (*place).link), w.nodeSize(n),
			say("%s, %s", link("dead", cmp.Or(ref.At(deadHeading), at(deadNodePath))), link("maintenance", cmp.Or(ref.At(maintenanceHeading), at(maintenancePath)))),
			w.headline(sim.Crash, "node/"+w.c.Nodes[n].Name, "it is down already"))
		if system := &w.apiNode(n).Status.NodeInfo; !w.c.Nodes[n].Unread {
			build := [5]string{system.KubeletVersion, system.OSImage, system.KernelVersion, system.ContainerRuntimeVersion, system.Architecture}
			builds[build] = append(builds[build], n)
		}
	}
	w.spill(p, nodesPath, table, mostRows)
	if len(builds) > 0 {
		p.Heading("Versions and operating systems")
		versions := page.NewTable("Kubelet", "Operating system", "Kernel", "Runtime", "Architecture", "Nodes")
		for _, build := range slices.SortedFunc(maps.Keys(builds), func(x, y [5]string) int { return slices.Compare(x[:], y[:]) }) {
			versions.Row(code(build[0]), said(build[1]).Or("not stated"), code(build[2]), code(build[3]), said(build[4]), w.nodeLinks(builds[build], 12))
		}
		w.spill(p, "versions", versions, mostRows)
	}
	w.publish(p, "list", say("versions, operating systems"))
}

// residents returns the workloads on a node in order, and how many pods each has there.
func (b *book) residents(n cluster.NodeID) (apps []*app, pods map[*app][]cluster.PodID) {
	pods = map[*app][]cluster.PodID{}
	for _, pod := range b.c.Nodes[n].Pods {
		a := b.appOf[b.c.Pods[pod].Workload]
		if pods[a] = append(pods[a], pod); len(pods[a]) == 1 && a.Style != cluster.Batch {
			apps = append(apps, a)
		}
	}
	return apps, pods
}

func (w *writer) nodePage(n cluster.NodeID) {
	node, api := &w.c.Nodes[n], w.apiNode(n)
	p, target, system := newPage(w.nodeRefs[n].Path, "Node "+node.Name, nodesPath), "node/"+node.Name, &api.Status.NodeInfo
	addresses := some(api.Status.Addresses, 6, func(a corev1.NodeAddress) text { return when(a.Address != node.Name, "%s", code(a.Address)) })
	p.Add(page.Facts{
		{Name: "Role", Value: w.nodeRole(n)},
		{Name: "In", Value: some(w.placesOf[n], 8, (*place).link)},
		{Name: "Addresses", Value: addresses},
		{Name: "Size", Value: page.Join(", ", w.nodeSize(n), code(node.Pool))},
		{Name: "System", Value: page.Join(", ", said(system.OSImage), code(system.KernelVersion), said(system.Architecture))},
		{Name: "Kubelet", Value: page.Join(", on ", code(system.KubeletVersion), code(system.ContainerRuntimeVersion))},
		{Name: "Cloud instance", Value: code(api.Spec.ProviderID)},
		{Name: "Taints", Value: some(node.Taints, 8, func(t corev1.Taint) text { return code(t.ToString()) })},
		{Name: "Console", Value: w.consoleWords(target)},
		{Name: "If it dies", Value: say("%s. %s", w.headline(sim.Crash, target, "it is down already"), link("What to do", p.Ref().At(deadHeading)))},
		{Name: "If it is drained", Value: say("%s. %s", w.headline(sim.Drain, target, "it is down already"), link("How to", p.Ref().At(maintenanceHeading)))},
	})
	p.Heading("What runs here")
	p.Add(w.unread(object.Pods)...)
	apps, pods := w.residents(n)
	table := page.NewTable("Application", "Role", "Pods here")
	var agents []*app
	for _, a := range apps {
		if a.IsService() {
			table.Row(a.link(), said(a.role.String()), say("%s of %s", page.Number(len(pods[a])), page.Number(len(a.Pods))))
		} else {
			agents = append(agents, a)
		}
	}
	p.Add(table, page.Paragraph{Text: when(len(agents) > 0, "Pods that belong to the node: %s.", some(agents, 40, (*app).link))},
		page.Paragraph{Text: when(len(apps) == 0, "No pod was found on it.")})
	if disks := w.claimsOn(cluster.Extent{Nodes: []cluster.NodeID{n}}); len(disks) > 0 {
		p.Heading("Data on its own disks")
		p.Add(w.claimTable(disks, true))
	}
	if scenario, result := w.failure(sim.Crash, target); scenario != nil {
		p.Heading("What its loss does")
		w.addStory(p, scenario, w.words.Story(scenario, result))
	}
	w.deadNodes(nodeScope(node.Name), cluster.Extent{Nodes: []cluster.NodeID{n}}, nil).addUnder(p, deadHeading)
	w.maintenance(n).addUnder(p, maintenanceHeading)
	w.publish(p, "node", addresses, some(w.placesOf[n], 4, (*place).link))
}

// addStory tells what a failure does if nobody acts.
func (b *book) addStory(p *page.Page, scenario *check.Scenario, story report.Story) {
	const most = 100
	timeline := page.Ref{Path: page.Front, Fragment: report.FailureFragment("", scenario.Mode, scenario.Targets[0])}
	p.Say("If nobody acts, %s.%s", said(story.Words), when(b.HTML, " The report has %s.", link("the timeline", timeline)))
	var notes page.List
	for _, note := range story.Notes[:min(len(story.Notes), 12)] {
		notes = append(notes, said(note))
	}
	harmed := slices.DeleteFunc(slices.Clone(story.Effects), func(e report.Effect) bool { return e.Tone == "serving" || b.appOf[e.Workload].Style == cluster.Batch })
	p.Add(notes, b.effectTable(harmed, most))
}

func (b *book) effectTable(effects []report.Effect, most int) *page.Table {
	table := page.NewTable("Application", "What happens", "Why")
	for _, e := range effects[:min(len(effects), most)] {
		why := make([]text, min(len(e.Why), 2))
		for i := range why {
			why[i] = said(e.Why[i])
		}
		table.Row(b.appLink(e.Workload), toned(e.Toned), page.Join("; ", why...))
	}
	if len(effects) > most {
		table.Row(say("and %s more", page.Number(len(effects)-most)), nil, nil)
	}
	return table
}
