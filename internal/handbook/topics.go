package handbook

import (
	"slices"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/handbook/page"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/sim"
)

const (
	deadNodePath    = runbooksPath + "/dead-node"
	maintenancePath = runbooksPath + "/node-maintenance"
	lostPath        = runbooksPath + "/lost-zone"
	rollbackPath    = runbooksPath + "/rollback"
	gitOpsPath      = runbooksPath + "/pause-gitops"
	etcdPath        = runbooksPath + "/restore-etcd"
	veleroPath      = runbooksPath + "/restore-velero"
	growPath        = runbooksPath + "/grow-volume"
	movePath        = runbooksPath + "/move-volume"
	grantPath       = runbooksPath + "/access"
	replicaPath     = runbooksPath + "/rebuild-replica"
	consolePath     = runbooksPath + "/console"
)

// topic is a kind of runbook.
type topic struct {
	path        string
	title, when page.Literal
	// unneeded is why this cluster has no use for it, or "".
	unneeded page.Literal
	write    func(*writer, *page.Page)
	// each is set where every application that it applies to has a page of its own.
	each *perApp
}

type perApp struct {
	applies func(*book, *app) bool
	runbook func(*book, *app) *runbook
}

func (b *book) findTopics() []topic {
	unless := func(applies bool, why page.Literal) page.Literal { return choose(applies, "", why) }
	orUnread := func(kind object.Kind, none, unread page.Literal) page.Literal {
		return choose(b.read(kind), none, unread)
	}
	topics := []topic{
		{deadNodePath, "A node is dead", "A node is not Ready and will not be back soon, and pods hang in Terminating", "", (*writer).deadNodeRunbook, nil},
		{maintenancePath, "Node maintenance", "A machine must be patched, restarted or mended", "", (*writer).maintenanceRunbook, nil},
		{lostPath, "A zone or site is lost", "Several machines are gone together", unless(len(b.places) > 0, "no node has a zone label, and no domain or machine is declared"), (*writer).lostRunbook, nil},
		{rollbackPath, "Roll back a release", "A new version is bad", unless(slices.ContainsFunc(b.apps, (*app).rollsBack), "no application was read that has revisions and is not a part of the distribution"), (*writer).rollbackRunbook, nil},
		{gitOpsPath, "Pause and resume GitOps", "You must change by hand what Argo CD or Flux deploys", unless(len(b.deployers) > 0, "nothing of Argo CD or Flux was read"), (*writer).gitOpsRunbook, nil},
		{etcdPath, "Restore etcd", "The control plane has lost its quorum or its data for good",
			unless(b.restoresEtcd(), choose[page.Literal](b.c.ControlPlane.Store == cluster.StoreOutside, "the cluster's state is kept outside it: restore that store by its own procedure",
				"the control plane is not visible; where a provider runs it, restoring it is the provider's job")), (*writer).etcdRunbook, nil},
		{veleroPath, "Restore from Velero", "Objects or a volume's data were deleted or damaged", unless(b.veleroHome != "", "no store, schedule or backup of Velero was read"),
			(*writer).veleroRunbook, &perApp{(*book).hasVeleroCopy, (*book).restoreApp}},
		{growPath, "Grow a volume", "A volume is filling up", orUnread(object.Claims, "no application has a claim of a class that can expand", "claims were not read"), nil, &perApp{(*book).canGrow, (*book).grow}},
		{movePath, "Move a volume", "A volume ties an application to one node, or cannot grow", orUnread(object.Volumes, "no application has a claim that is tied to a node or cannot grow", "volumes were not read"),
			nil, &perApp{(*book).canMove, (*book).move}},
		{replicaPath, "Rebuild a database replica", "A replica has stopped following its source", "no MySQL or PostgreSQL with replicas was recognised", nil, &perApp{(*book).hasReplicas, (*book).rebuildReplica}},
		{grantPath, "Grant and revoke access", "Someone joins or leaves", "", (*writer).accessRunbook, nil},
		{consolePath, "Emergency console access", "The usual ways in are down", unless(len(b.c.Declared.Consoles)+len(b.c.Machines)+len(b.c.Declared.Domains) > 0, "`.squall.yaml` declares no machines and no `consoles`"), (*writer).consoleRunbook, nil},
	}
	for i := range topics {
		if t := &topics[i]; t.write == nil && len(b.appsFor(t)) > 0 {
			t.unneeded = ""
		}
	}
	return topics
}

func (b *book) appsFor(t *topic) []*app {
	return slices.DeleteFunc(slices.Clone(b.apps), func(a *app) bool { return a.ref.Path == "" || !t.each.applies(b, a) })
}

func (t *topic) refFor(a *app) page.Ref { return at(t.path + "/" + a.file) }

// appRunbooks writes those that are for one application, and returns the links to them.
func (b *book) appRunbooks(a *app) (links []text) {
	if a.rollsBack() {
		links = append(links, link(rollbackHeading, a.ref.At(rollbackHeading)))
	}
	for i := range b.topics {
		if t := &b.topics[i]; t.each != nil && t.unneeded == "" && t.each.applies(b, a) {
			p := newPage(t.refFor(a).Path, string(t.title)+": "+a.title, runbooksPath)
			p.Say("%s. This is for %s.", say(t.when), a.link())
			t.each.runbook(b, a).addTo(p)
			b.publish(p, "runbook")
			links = append(links, link(t.title, p.Ref()))
		}
	}
	return links
}

func (w *writer) runbooksPage() {
	index := newPage(runbooksPath, "Runbooks", runbooksPath)
	index.Say("Each has what must hold first, steps with a check after each, and a way back. The commands are for a POSIX shell, carry this cluster's names, and act on kubectl's current context. See that it is the right one:")
	index.Add(page.Shell("kubectl config current-context"))
	table, absent := page.NewTable("Runbook", "Use it when"), page.List{}
	for i := range w.topics {
		t := &w.topics[i]
		if t.unneeded != "" {
			absent = append(absent, say("%s: %s.", say(t.title), say(t.unneeded)))
			continue
		}
		table.Row(link(t.title, at(t.path)), say(t.when))
		p := newPage(t.path, string(t.title), runbooksPath)
		if t.each != nil {
			w.listApps(p, t)
		}
		if t.write != nil {
			t.write(w, p)
		}
		w.publish(p, "runbook", say(t.when))
	}
	if index.Add(table); len(absent) > 0 {
		index.Heading("Not written for this cluster")
		index.Add(absent)
	}
	w.publish(index, "list")
}

func (b *book) listApps(p *page.Page, t *topic) {
	table := page.NewTable("Steps for", "Role", "Claims")
	for _, a := range b.appsFor(t) {
		table.Row(page.Link(said(a.title), t.refFor(a)), said(a.role.String()), some(a.claims, 3, func(c *claim) text { return said(c.Name) }))
	}
	p.Say("%s.%s", say(t.when), when(len(table.Rows) > 0, " Choose the application: each has its own steps."))
	b.spill(p, t.path, table, mostRows)
}

// chooseNode lists the nodes' own runbooks ahead of the one for any node.
func (w *writer) chooseNode(p *page.Page, mode sim.Mode, heading page.Literal, outcome page.Literal, anyNode *runbook) {
	p.Heading("Choose the node")
	p.Say("Each node's page has these steps with its names filled in, and with what is special to it.")
	table := page.NewTable("Steps for", outcome)
	for _, n := range w.nodes {
		if ref, name := w.nodeRefs[n], w.c.Nodes[n].Name; ref.Path != "" {
			table.Row(page.Link(said(name), ref.At(heading)), w.headline(mode, "node/"+name, "it is down already"))
		}
	}
	w.spill(p, p.Path, table, mostRows)
	anyNode.before = append([]page.Block{page.P("For a node that has no page, put its name here:"), page.Listing{Language: "text", Lines: []string{"NODE=name-of-the-node"}}}, anyNode.before...)
	anyNode.addUnder(p, "For any other node")
}

func (w *writer) deadNodeRunbook(p *page.Page) {
	p.Say("Kubernetes replaces most pods of a silent node after some minutes. It never replaces a StatefulSet's, nor frees an attached volume, as it cannot know that the machine has stopped. You tell it so by fencing the node, once you have made sure.")
	w.chooseNode(p, sim.Crash, deadHeading, "If nobody acts", w.deadNodes(anyNode(), cluster.Extent{}, nil))
}

func (w *writer) maintenanceRunbook(p *page.Page) {
	p.Say("Empty a node, work on it, and give it back. Do one node at a time.")
	w.chooseNode(p, sim.Drain, maintenanceHeading, "If it is drained as things stand", w.maintenance(cluster.None))
}

func (w *writer) lostRunbook(p *page.Page) {
	p.Say("Choose what is lost. Where most of a small zone is down and not all of it, Kubernetes evicts nothing, so waiting does not help.")
	table := page.NewTable("Steps for", "Nodes", "If nobody acts")
	for _, where := range slices.Concat(w.domains(), w.places[:len(w.c.Machines)]) {
		table.Row(page.Link(said(where.title()), where.ref.At(lostHeading)), w.nodeLinks(where.Nodes, 6), w.placeHeadline(where))
	}
	w.spill(p, p.Path, table, mostRows)
}
