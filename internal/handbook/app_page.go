package handbook

import (
	"cmp"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/utils/ptr"

	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/handbook/page"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/report"
)

const (
	neededByHeading page.Literal = "What needs it"
	findingsHeading page.Literal = "What to mend"
)

func (w *writer) appsPage() {
	p := newPage(appsPath, "Applications", appsPath)
	p.Say("What runs where. Each application's page has what it needs, what needs it, and how to roll it back. Roles are told from images, operators and Services.")
	p.Add(w.unread(object.Pods, object.Deployments, object.StatefulSets, object.DaemonSets)...)
	p.Add(w.pagelessNote())
	table := page.NewTable("Application", "Role", "Ready", "Runs on", "Deployed by", "In one failure or drain, it")
	for _, a := range w.apps {
		table.Row(a.link(), said(a.role.String()), a.readiness(), w.placement(a, 4), w.ownerLink(a), when(a.IsService(), "%s", toned(w.words.Standing(a.id))))
	}
	w.spill(p, appsPath, table, mostRows)
	jobs := page.NewTable("CronJob", "Schedule", "State")
	for _, job := range object.All[*batchv1.CronJob](w.Objects, object.CronJobs) {
		if w.Report.Covers(job.Namespace) {
			jobs.Row(said(job.Namespace+"/"+job.Name), code(job.Spec.Schedule), say(choose[page.Literal](ptr.Deref(job.Spec.Suspend, false), "**suspended**", "active")))
		}
	}
	if unread := w.unread(object.CronJobs); len(jobs.Rows)+len(unread) > 0 {
		p.Heading("Scheduled jobs")
		p.Add(unread...)
		w.spill(p, "cronjobs", jobs, mostRows)
	}
	w.publish(p, "list", say("what runs where, workloads, CronJobs"))
}

func (b *book) pagelessNote() page.Block {
	return page.Paragraph{Role: page.Aside, Text: when(b.pageless > 0, "This cluster is large, so only what is most at risk has a page of its own. %s gives everything one.", code(b.Style.Program+" docs --all"))}
}

func (w *writer) appPage(a *app) {
	p := newPage(a.ref.Path, a.title, appsPath)
	var images []string
	if spec := w.spec(a); spec != nil {
		for i := range spec.Containers {
			images = append(images, spec.Containers[i].Image)
		}
	}
	runbooks := w.appRunbooks(a)
	p.Add(page.Facts{
		{Name: "Role", Value: said(a.role.String())},
		{Name: "Kind", Value: page.Join(", ", said(a.Kind), when(a.operator != nil, "run by its operator"))},
		{Name: "Other parts", Value: some(slices.DeleteFunc(slices.Clone(a.parts), func(part *app) bool { return part == a }), 8, (*app).link)},
		{Name: "Ready", Value: page.Join(", ", a.readiness(), when(a.Minimum > 1, "and it needs %s", page.Number(a.Minimum)))},
		{Name: "Runs on", Value: page.Join(", ", w.placement(a, 12), w.zonesOf(a.nodes))},
		{Name: "Autoscaling", Value: w.scaling(a)},
		{Name: "Disruption budget", Value: w.budgets(a)},
		{Name: "Images", Value: some(images, 6, code)},
		{Name: "Published at", Value: some(a.routes, 8, func(r *route) text { return say("%s (%s)", code(r.address), said(r.via)) })},
		{Name: "Deployed by", Value: w.ownerWords(a)},
		{Name: "In one failure or drain", Value: when(a.IsService(), "%s", toned(w.words.Standing(a.id)))},
		{Name: "Not known", Value: some(w.words.Unknowns(a.id), 6, said)},
		{Name: "Runbooks", Value: page.Join(", ", runbooks...)},
	})
	w.appDependencies(p, a)
	if len(a.claims) > 0 {
		p.Heading("Volumes and backups")
		p.Add(w.claimTable(a.claims[:min(len(a.claims), mostRows)], false))
	} else if a.DataInPods {
		p.Add(page.Warn("it keeps data and has no volume, so the data goes with its pods."))
	}
	w.appFailures(p, a)
	if len(a.items) > 0 {
		p.Heading(findingsHeading)
		for i := range a.items {
			item := &a.items[i]
			p.Say("%s %s%s: %s", page.Badge(item.Severity, item.Severity), code(string(item.Rule)), when(item.Kind != a.Kind, " on %s", said(item.Name)), said(item.Message))
			p.Add(remedy(item)...)
		}
	}
	if rollback, ok := w.rollback(a); ok {
		rollback.addUnder(p, rollbackHeading)
	}
	w.publish(p, "application", said(a.role.String()), said(a.Kind), some(images, 2, said), some(a.routes, 4, func(r *route) text { return said(r.address) }),
		some(a.claims, 2, func(c *claim) text { return said(c.Name) }))
}

func (b *book) zonesOf(nodes []cluster.NodeID) text {
	var zones []string
	for _, n := range nodes {
		if zone := b.c.Nodes[n].ZoneName(); zone != "" && !slices.Contains(zones, zone) {
			zones = append(zones, zone)
		}
	}
	slices.Sort(zones)
	return when(len(zones) > 0, choose[page.Literal](len(zones) == 1, "in zone %s", "in zones %s"), some(zones, 6, said))
}

func (b *book) scaling(a *app) text {
	const kedaMax = 100
	if a.Scaler == nil {
		return when(a.IsService() && !b.read(object.Autoscalers), "not known, as autoscalers were not read")
	}
	least, most := a.Scaler.Min, int32(0)
	if keda := object.Get[*object.ScaledObject](b.Objects, object.ScaledObjects, a.Namespace, a.Scaler.Name); keda != nil && a.Scaler.Kind == keda.Kind {
		least, most = keda.Spec.MinReplicaCount, cmp.Or(keda.Spec.MaxReplicaCount, kedaMax)
	} else if hpa := object.Get[*autoscalingv2.HorizontalPodAutoscaler](b.Objects, object.Autoscalers, a.Namespace, a.Scaler.Name); hpa != nil {
		most = hpa.Spec.MaxReplicas
	}
	return say("from %s%s, by %s", page.Number(least), when(most > 0, " to %s", page.Count(most, "pod")), said(a.Scaler.Kind+" "+a.Scaler.Name))
}

func (b *book) budgets(a *app) text {
	var budgets []cluster.BudgetID
	for _, pod := range a.Pods {
		budgets = append(budgets, b.c.Pods[pod].Class.Budgets...)
	}
	if a.PrimaryBudget != cluster.None {
		budgets = append(budgets, a.PrimaryBudget)
	}
	slices.Sort(budgets)
	if budgets = slices.Compact(budgets); len(budgets) == 0 && a.IsService() && len(a.Pods) > 0 {
		return say(choose[page.Literal](a.DrainDoubts&cluster.DoubtBudgets != 0, "not known, as budgets were not read", "none"))
	}
	return some(budgets, 4, func(id cluster.BudgetID) text {
		return say("%s (%s)", said(b.c.Budgets[id].Name), code(b.c.Budgets[id].Limit))
	})
}

func (b *book) appFailures(p *page.Page, a *app) {
	const most = 8
	hurts := b.words.Hurts(a.id)
	if len(hurts) == 0 {
		return
	}
	p.Heading("What failures do to it")
	table := page.NewTable("What happens", "When")
	for _, hurt := range hurts[:min(len(hurts), most)] {
		table.Row(toned(hurt.Toned), some(hurt.Scenarios, 4, func(s *check.Scenario) text { return page.Link(said(report.When(s)), b.failureRef(s)) }))
	}
	p.Add(table)
	if b.HTML {
		p.Say("The report has %s.", link("each with its timeline", page.Ref{Path: page.Front, Fragment: report.WorkloadFragment("", a.Workload)}))
	}
}
