package handbook

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/squall-k8s/squall/internal/handbook/page"
	"github.com/squall-k8s/squall/internal/object"
)

// fluxManager is the field manager whose changes a parent Kustomization leaves alone.
const fluxManager = "--field-manager flux-client-side-apply"

// hold is the commands that stop one object from acting, and those that let it go on, each with its checks.
type hold struct {
	pause, resume   string
	paused, resumed []string
}

// holds has the outermost first: whatever deploys an Application would switch its sync on again.
func (b *book) holds(d *deployer) (holds []hold) {
	var seen []*deployer
	for ; d != nil && d.acts() && !slices.Contains(seen, d); d = d.parent {
		seen, holds = append(seen, d), append(holds, d.hold())
		if set, needed := b.setHold(d); needed {
			holds = append(holds, set)
		}
	}
	slices.Reverse(holds)
	return holds
}

func (d *deployer) hold() hold {
	const policy = ".spec.syncPolicy.automated"
	s := d.subject()
	if d.Kind != object.Applications {
		return hold{s.patch(`{"spec":{"suspend":true}}`, fluxManager), s.patch(`{"spec":{"suspend":false}}`, fluxManager),
			[]string{s.await(".spec.suspend", "true", "30s")}, []string{s.await(".spec.suspend", "false", "30s"), s.kubectl("get")}}
	}
	h := hold{
		pause:   s.patch(`{"spec":{"syncPolicy":{"automated":null}}}`),
		paused:  []string{"policy=$(" + s.field(policy) + `) && test -z "$policy" && echo paused`},
		resumed: []string{`test -n "$(` + s.field(policy) + `)" && ` + s.kubectl("get")},
	}
	if d.known {
		automated, _ := json.Marshal(d.application.Automated()) // it holds only Booleans
		h.resume = s.patch(`{"spec":{"syncPolicy":{"automated":` + string(automated) + `}}}`)
		return h
	}
	// What it was is not known, so it waits in a file.
	file := "sync-policy-" + page.FileName(d.Namespace+"."+d.Name) + ".json"
	h.pause = "{ test -s " + file + " || " + s.field(policy) + " > " + file + "; } && " + h.pause
	h.resume = "test ! -s " + file + " || " + s.kubectl("patch", "--type merge -p", `"{\"spec\":{\"syncPolicy\":{\"automated\":$(cat `+file+`)}}}"`)
	h.resumed = []string{s.field(policy), s.kubectl("get")}
	return h
}

// setHold tells an ApplicationSet to leave one Application's sync policy alone. Its patches test what they remove.
func (b *book) setHold(d *deployer) (h hold, needed bool) {
	const list = "/spec/ignoreApplicationDifferences"
	set := object.Get[*object.ApplicationSet](b.Objects, object.ApplicationSets, d.Namespace, d.set)
	if set == nil || set.LeavesSyncPolicy(d.Name) {
		return h, false
	}
	name, _ := json.Marshal(d.Name) // it is a string
	s, entry := subject{object.ApplicationSets.String(), d.Namespace, d.set}, `{"name":`+string(name)+`,"jsonPointers":["/spec/syncPolicy"]}`
	add, place := `{"op":"add","path":"`+list+`/-","value":`+entry+`}`, list+"/"+strconv.Itoa(len(set.Spec.Ignored))
	h.pause = s.kubectl("patch", "--type json -p", quote("["+add+"]"))
	if len(set.Spec.Ignored) == 0 { // another Application may have been paused since
		h.pause = `if test -z "$(` + s.field(".spec.ignoreApplicationDifferences") + `)"; then ` + s.patch(`{"spec":{"ignoreApplicationDifferences":[`+entry+`]}}`) + "; else " + h.pause + "; fi"
	}
	h.resume = s.kubectl("patch", "--type json -p", quote(`[{"op":"test","path":"`+place+`/name","value":`+string(name)+`},{"op":"remove","path":"`+place+`"}]`))
	return h, true
}

// pause returns no step for a deployer that is nil, or does nothing by itself.
func (b *book) pause(d *deployer) []step {
	holds := b.holds(d)
	if len(holds) == 0 {
		return nil
	}
	var lines, tests []string
	for _, h := range holds {
		lines, tests = append(lines, h.pause), append(tests, h.paused...)
	}
	s := newStep("Pause %s", said(d.tool())).says("%s deploys this. %s. Pausing it holds back all else that it deploys too.", page.Link(said(d.title()), d.ref), d.manner())
	if len(holds) > 1 {
		s = s.says("What deploys the Application itself would switch its sync on again, so that comes first.")
	}
	if d.set != "" && object.Get[*object.ApplicationSet](b.Objects, object.ApplicationSets, d.Namespace, d.set) == nil {
		s = s.with(page.Warn("ApplicationSet %s makes this Application, and was not read. It undoes the pause unless its `ignoreApplicationDifferences` has the JSON pointer `/spec/syncPolicy`.", said(d.set)))
	}
	return []step{s.runs(lines...).until(say("this succeeds, and still does a minute later. A sync that had already begun runs to its end."), tests...)}
}

func (b *book) resume(d *deployer) []step {
	holds := b.holds(d)
	if len(holds) == 0 {
		return nil
	}
	var lines, tests []string
	for _, h := range slices.Backward(holds) {
		lines, tests = append(lines, h.resume), append(tests, h.resumed...)
	}
	return []step{newStep("Resume %s", said(d.tool())).says("It then makes the cluster match its source, so first commit whatever you want to keep.").runs(lines...).
		until(say(choose[page.Literal](d.Kind == object.Applications, "it comes to be `Synced` and `Healthy`.", "it comes to be `Ready`.")), tests...)}
}

func (w *writer) deployerPage(d *deployer) {
	p := newPage(d.ref.Path, "Pause and resume "+d.title(), runbooksPath)
	facts := page.Facts{{Name: "Tool", Value: said(d.tool())}, {Name: "Source", Value: d.source}, {Name: "Behaviour", Value: d.manner()},
		{Name: "Deploys", Value: some(d.apps, 60, (*app).link)}, {Name: "Made by ApplicationSet", Value: said(d.set)},
		{Name: "Destination", Value: when(d.application != nil && d.application.Remote(), "another cluster")}}
	if d.parent != nil {
		facts = append(facts, page.Fact{Name: "Deployed by", Value: d.parent.link()})
	}
	p.Add(facts)
	r := new(runbook)
	r.need("You need the right to patch it. Tell the team: while it is paused, nothing that they merge is deployed by it.")
	switch r.first(page.Shell(d.subject().kubectl("get"))); {
	case d.suspended:
		resumed := *d
		resumed.suspended = false
		r.need("It is suspended already. Find out why before you resume it.")
		r.then(w.resume(&resumed)...)
		r.undo(w.pause(&resumed)...)
	case !d.acts():
		p.Say("There is nothing to pause. A sync by hand overwrites changes to what it deploys, so ask the team not to start one.")
		r = nil
	default:
		r.then(w.pause(d)...)
		r.undo(w.resume(d)...)
	}
	if r != nil {
		r.addTo(p)
	}
	w.publish(p, "runbook", said(d.tool()), say("suspend, sync"))
}

func (w *writer) gitOpsRunbook(p *page.Page) {
	p.Say("Pause before you change by hand what GitOps deploys, or it will put it back. Each of these has its own steps, which restore its settings as they are now.")
	table := page.NewTable("Pause", "Source", "Behaviour", "Deploys")
	for _, d := range w.deployers {
		table.Row(page.Link(said(d.title()), d.ref), d.source, d.manner(), some(d.apps, 5, (*app).link))
	}
	w.spill(p, "deployers", table, mostRows)
}
