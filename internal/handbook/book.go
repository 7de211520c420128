package handbook

import (
	"slices"

	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/handbook/page"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/report"
	"github.com/squall-k8s/squall/internal/sim"
)

// A Git host shows the first thousand files of a directory, and nobody reads more. Beyond these numbers, those that
// matter least have a row in a list and no page.
const (
	mostNodePages = 1000
	mostAppPages  = 3000
)

// book is the indexes that pages share. Only its shelf changes once it is made.
type book struct {
	Input
	c     *cluster.Cluster
	words *report.Words
	site  page.Site
	shelf shelf
	plan  report.WorkPlan

	failures map[failureKey]*check.Failure
	// nodes leaves out the stand-in for those that were not read. nodeRefs has an element for each NodeID.
	nodes    []cluster.NodeID
	nodeRefs []page.Ref
	places   []*place
	// placesOf holds the domains that each node is in.
	placesOf [][]*place
	// apps is the workloads that the handbook covers. appOf has an element for each WorkloadID, covered or not.
	apps, appOf []*app
	appByName   map[appKey]*app
	claims      []*claim
	claimByName map[object.Key]*claim
	deployers   []*deployer
	hosts       []*host
	routes      []route
	topics      []topic
	platform    platform
	// veleroHome is the namespace of Velero, or "" if nothing of it was read.
	veleroHome string
	pageless   int
}

type failureKey struct {
	mode   sim.Mode
	target string
}

func newBook(in Input) *book {
	b := &book{
		Input: in, c: in.Report.Cluster, words: report.NewWords(in.Report), shelf: shelf{files: map[string][]byte{}},
		site: page.Site{Bar: bar(), Search: at(searchPath), HTML: in.HTML}, failures: map[failureKey]*check.Failure{},
	}
	b.plan = b.words.WorkPlan(in.Drift, in.Style)
	for i := range in.Report.Failures {
		f := &in.Report.Failures[i]
		b.failures[failureKey{f.Scenario.Mode, f.Scenario.Targets[0]}] = f
	}
	b.indexNodes()
	b.indexPlaces()
	b.indexApps()
	b.indexClaims()
	b.indexRoutes()
	b.indexHosts()
	b.indexDeployers()
	b.findPlatform()
	b.veleroHome = b.veleroNamespace()
	b.giveRoles()
	b.givePages()
	b.topics = b.findTopics()
	return b
}

func (b *book) indexNodes() {
	b.nodeRefs = make([]page.Ref, b.c.NodeCount)
	for n := range cluster.NodeID(b.c.NodeCount) {
		if !b.c.Nodes[n].Placeholder() {
			b.nodes = append(b.nodes, n)
		}
	}
	harm := func(n cluster.NodeID) int {
		node := &b.c.Nodes[n]
		if f := b.failures[failureKey{sim.Crash, "node/" + node.Name}]; f != nil && !node.ControlPlane {
			return 100*len(node.Disks) + 10*f.Stuck + f.Reach()
		}
		return 1 << 30
	}
	for _, n := range foremost(b, b.nodes, mostNodePages, harm) {
		b.nodeRefs[n] = at(nodesPath + "/" + page.FileName(b.c.Nodes[n].Name))
	}
}

// foremost returns the items that get a page: all, or if they are too many, those of most weight.
func foremost[T comparable](b *book, items []T, most int, weight func(T) int) []T {
	if len(items) <= most || b.Style.All {
		return items
	}
	weights := make(map[T]int, len(items))
	for _, item := range items {
		weights[item] = weight(item)
	}
	b.pageless += len(items) - most
	return slices.SortedStableFunc(slices.Values(items), func(x, y T) int { return weights[y] - weights[x] })[:most]
}

// read reports whether the input speaks for a kind.
func (b *book) read(kind object.Kind) bool { return b.Objects.Coverage().Listed(kind) }

// unread says what a page lacks for want of some kinds, and is empty if it lacks nothing.
func (b *book) unread(kinds ...object.Kind) (blocks []page.Block) {
	var absent, partial []text
	for _, kind := range kinds {
		if damaged := b.Objects.Coverage().Damage(kind)(b.Report.Namespace); !b.read(kind) && (damaged || !kind.Info().Custom) {
			absent = append(absent, code(kind.String()))
		} else if damaged {
			partial = append(partial, code(kind.String()))
		}
	}
	if len(absent) > 0 {
		blocks = append(blocks, page.Warn("not read: %s. There may be more than this page shows.", page.Join(", ", absent...)))
	}
	if len(partial) > 0 {
		blocks = append(blocks, page.Warn("read only in part: %s. See %s.", page.Join(", ", partial...), link("what was not checked", at(limitsPath))))
	}
	return blocks
}

// beforeInventory reports whether the input is a snapshot from before squall kept what only the handbook needs.
func (b *book) beforeInventory() bool { return b.Objects.Coverage().BeforeVolumes() }

func (b *book) nodeLink(n cluster.NodeID) text {
	if b.c.Nodes[n].Placeholder() {
		return say("a node that was not read")
	}
	return page.Link(said(b.c.Nodes[n].Name), b.nodeRefs[n])
}

func (b *book) nodeLinks(nodes []cluster.NodeID, most int) text {
	return some(nodes, most, b.nodeLink)
}
