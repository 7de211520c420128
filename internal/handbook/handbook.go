// Package handbook describes a cluster to the people who have to run it: what is there, what needs what, what to
// mend first, and what to do when something fails. The same input gives the same bytes.
package handbook

import (
	"bytes"
	"context"
	"maps"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/drift"
	"github.com/squall-k8s/squall/internal/handbook/page"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/report"
	"github.com/squall-k8s/squall/internal/sim"
)

// Input is what a handbook is made from.
type Input struct {
	Objects *object.Set
	Survey  *cluster.Survey
	// Report must have been narrated.
	Report *check.Report
	// Drift is nil if no repository was compared.
	Drift *drift.Report
	// Notes holds people's own pages, by file.
	Notes map[string]string
	// Style.All gives everything a page of its own, however large the cluster.
	Style          report.Style
	Markdown, HTML bool
}

// Handbook is the files, and what to tell of them.
type Handbook struct {
	Files map[string][]byte
	// Pages counts each once, whatever its forms.
	Pages, Nodes, Applications, Runbooks, Findings, Undeclared int
	// Pageless counts the nodes and applications that have only a row, as there are so many.
	Pageless int
	// StrayNotes belong to no page.
	StrayNotes []string
}

// The pages that every handbook has.
const (
	planPath         = "work-plan"
	machinesPath     = "machines"
	nodesPath        = "nodes"
	appsPath         = "applications"
	dataPath         = "data"
	dependenciesPath = "dependencies"
	networkPath      = "network"
	certificatesPath = "certificates"
	accessPath       = "access"
	runbooksPath     = "runbooks"
	limitsPath       = "not-checked"
	notesPath        = "notes-index"
	searchPath       = "search"
)

func bar() []page.Entry {
	entry := func(name page.Literal, path string) page.Entry { return page.Entry{Name: name, To: at(path)} }
	return []page.Entry{
		entry("Report", page.Front), entry("Start here", page.Home), entry("Work plan", planPath), entry("Machines", machinesPath),
		entry("Nodes", nodesPath), entry("Applications", appsPath), entry("Data", dataPath), entry("Dependencies", dependenciesPath),
		entry("Network", networkPath), entry("Certificates", certificatesPath), entry("Access", accessPath), entry("Runbooks", runbooksPath),
		entry("Search", searchPath),
	}
}

// shelf takes finished pages from several goroutines.
type shelf struct {
	mu      sync.Mutex
	files   map[string][]byte
	entries []entry
}

// writer is one goroutine's view of the book.
type writer struct {
	*book
	ctx       context.Context
	simulator *sim.Simulator
	// err is the first that a simulation gave. The pages are then of no use, so their writers need not look.
	err error
}

// Write makes every file of a handbook, in memory.
func Write(ctx context.Context, in Input) (*Handbook, error) {
	b := newBook(in)
	jobs := b.jobs()
	var taken atomic.Int64
	group, working := errgroup.WithContext(ctx)
	for range runtime.GOMAXPROCS(0) {
		group.Go(func() error {
			w := &writer{book: b, ctx: working}
			for i := int(taken.Add(1)) - 1; i < len(jobs) && w.err == nil && working.Err() == nil; i = int(taken.Add(1)) - 1 {
				jobs[i](w)
			}
			return w.err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	} else if err := ctx.Err(); err != nil {
		return nil, err
	}
	h := &Handbook{Files: b.shelf.files, Nodes: len(b.nodes), Applications: len(b.apps), Pageless: b.pageless, Undeclared: len(b.undeclared())}
	h.StrayNotes = b.notesPage()
	if h.Pages = len(b.shelf.entries); in.HTML {
		b.searchPage()
		maps.Copy(h.Files, page.Assets())
	}
	for _, task := range b.plan.Tasks {
		h.Findings += len(task.Items)
	}
	for _, topic := range b.topics {
		if topic.unneeded == "" {
			h.Runbooks++
		}
	}
	return h, nil
}

// jobs has the longest first, so that no core is left alone with one.
func (b *book) jobs() []func(*writer) {
	jobs := []func(*writer){
		(*writer).frontPage, (*writer).planPage, (*writer).appsPage, (*writer).nodesPage, (*writer).dataPage, (*writer).dependenciesPage,
		(*writer).overviewPage, (*writer).machinesPage, (*writer).networkPage, (*writer).certificatesPage, (*writer).accessPage,
		(*writer).limitsPage, (*writer).runbooksPage,
	}
	for _, p := range b.places {
		jobs = append(jobs, func(w *writer) { w.placePage(p) })
	}
	for _, n := range b.nodes {
		if b.nodeRefs[n].Path != "" {
			jobs = append(jobs, func(w *writer) { w.nodePage(n) })
		}
	}
	for _, a := range b.apps {
		if a.ref.Path != "" {
			jobs = append(jobs, func(w *writer) { w.appPage(a) })
		}
	}
	for _, d := range b.deployers {
		jobs = append(jobs, func(w *writer) { w.deployerPage(d) })
	}
	return jobs
}

func (w *writer) frontPage() {
	if !w.HTML {
		return
	}
	var out bytes.Buffer
	w.err = report.CheckPage(&out, []*check.Report{w.Report}, w.Style, w.site.FrontBar())
	out.WriteString("<!-- " + page.Banner + " -->\n")
	w.shelf.mu.Lock()
	defer w.shelf.mu.Unlock()
	w.shelf.files[page.HTMLFile(page.Front)] = out.Bytes()
}

// publish writes a page in each form. A search finds it by its title, its kind and the keywords.
func (b *book) publish(p *page.Page, kind page.Literal, keywords ...text) {
	var markdown, html []byte
	if p.Notes = b.Notes[page.NotesFile(p.Path)]; b.Markdown && p.Path != searchPath {
		markdown = b.site.MarkdownOf(p)
	}
	if b.HTML {
		html = b.site.HTMLOf(p)
	}
	b.shelf.mu.Lock()
	defer b.shelf.mu.Unlock()
	if markdown != nil {
		b.shelf.files[page.MarkdownFile(p.Path)] = markdown
	}
	if html != nil {
		b.shelf.files[page.HTMLFile(p.Path)] = html
	}
	b.shelf.entries = append(b.shelf.entries, entry{p.Ref(), p.Title, kind, page.Join(", ", keywords...).String()})
}

// simulate runs a failure that the report does not hold.
func (w *writer) simulate(scenario *check.Scenario) *sim.Result {
	if w.simulator == nil {
		w.simulator = sim.New(w.c)
	}
	run := w.simulator.Narrate
	if scenario.Mode == sim.Fence { // of which only the end is told
		run = w.simulator.Run
	}
	result, err := run(w.ctx, scenario.Scenario)
	if err != nil {
		w.err = err
		return new(sim.Result)
	}
	return result
}

// failure returns a failure of the report, or nil if it has none such. Its result covers every namespace, as a
// runbook that left one out would drain it unawares.
func (w *writer) failure(mode sim.Mode, target string) (*check.Scenario, *sim.Result) {
	f := w.failures[failureKey{mode, target}]
	switch {
	case f == nil:
		return nil, nil
	case w.Report.Namespace != "":
		return f.Scenario, w.simulate(f.Scenario)
	}
	return f.Scenario, f.Result
}
