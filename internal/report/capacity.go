package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/sim"
)

// capacityJSON says whether what one target runs fits on the rest.
type capacityJSON struct {
	Target string `json:"target"`
	Fits   bool   `json:"fits"`
	// Unsure says that some pods request nothing, or that some nodes or pods were not read.
	Unsure      bool           `json:"unsure"`
	Add         []additionJSON `json:"add"`
	Environment string         `json:"environment,omitzero"`
	rank        int
}

type additionJSON struct {
	// Pool is a label, or "" where nodes have none that names a pool.
	Pool  string `json:"pool"`
	Like  string `json:"like"`
	Nodes int    `json:"nodes"`
	Pods  int    `json:"pods"`
}

func additions(c *cluster.Cluster, shortfalls []sim.Shortfall) []additionJSON {
	list := make([]additionJSON, len(shortfalls))
	for i, short := range shortfalls {
		list[i] = additionJSON{short.Pool, nodeName(c, short.Like), short.Nodes, short.Pods}
	}
	return list
}

func (a additionJSON) String() string {
	return counted(a.Nodes, "node") + choose(a.Pool == "", " like "+a.Like, " to pool "+a.Pool)
}

func additionWords(list []additionJSON) string {
	words := make([]string, len(list))
	for i, addition := range list {
		words[i] = addition.String()
	}
	return "add " + strings.Join(words, " and ")
}

// capacity has an entry for each domain, and for each node that does not fit. The largest need comes first.
func capacity(r *check.Report) []capacityJSON {
	c, list := r.Cluster, []capacityJSON{}
	if !c.Sized() || c.NodeCount == 1 {
		return list
	}
	unsure := len(unrequested(c)) > 0 || c.PlacementDoubts != 0
	needs := map[string][]sim.Shortfall{}
	for _, failure := range r.Failures {
		if s := failure.Scenario; s.Scope == check.OneDomain || s.Scope == check.OneNode && len(failure.Shortfalls) > 0 {
			needs[s.Targets[0]] = sim.WorstShortfalls(needs[s.Targets[0]], failure.Shortfalls)
		}
	}
	for target, shortfalls := range needs {
		entry := capacityJSON{Target: target, Fits: len(shortfalls) == 0, Unsure: unsure, Add: additions(c, shortfalls)}
		for _, short := range shortfalls {
			entry.rank += short.Nodes
		}
		list = append(list, entry)
	}
	slices.SortFunc(list, func(a, b capacityJSON) int {
		return cmp.Or(cmp.Compare(b.rank, a.rank), cmp.Compare(a.Target, b.Target))
	})
	return list
}

// unrequested names the workloads with a pod that could move, and that asks for no CPU or no memory.
func unrequested(c *cluster.Cluster) (names []string) {
	for id := range c.Workloads {
		if w := &c.Workloads[id]; w.IsService() && slices.ContainsFunc(w.Pods, func(p cluster.PodID) bool { return c.Pods[p].Next.CPU == 0 || c.Pods[p].Next.Memory == 0 }) {
			names = append(names, workloadName(w))
		}
	}
	return names
}

// capacityWords has a sentence for each target whose pods do not fit on the rest, and then some on the whole.
func capacityWords(r *check.Report) (shortfalls, notes []string) {
	if !r.Cluster.Sized() || r.Cluster.NodeCount == 1 {
		return nil, nil
	}
	for _, entry := range slices.DeleteFunc(capacity(r), func(e capacityJSON) bool { return e.Fits }) {
		pods := 0
		for _, addition := range entry.Add {
			pods += addition.Pods
		}
		shortfalls = append(shortfalls, fmt.Sprintf("without %s, no node takes %s: %s", strings.Replace(entry.Target, "/", " ", 1), counted(pods, "pod"), additionWords(entry.Add)))
	}
	if len(shortfalls) == 0 {
		notes = append(notes, "the rest has room for the pods of any one "+domainKinds(r))
	}
	if unsure := len(unrequested(r.Cluster)); unsure > 0 {
		notes = append(notes, "this is unsure, as "+counted(unsure, "workload")+choose(unsure == 1, " requests", " request")+" no CPU or no memory")
	}
	return shortfalls, notes
}

func (p *page) capacity(r *check.Report) {
	shortfalls, notes := capacityWords(r)
	if len(shortfalls)+len(notes) == 0 {
		return
	}
	p.heading("Capacity")
	shown := p.limit(len(shortfalls), 3)
	for _, sentence := range shortfalls[:shown] {
		p.sentence(plain, "  ", sentence)
	}
	p.more("  ", len(shortfalls)-shown)
	for _, sentence := range notes {
		p.sentence(plain, "  ", sentence)
	}
}

// domainKinds lists what a check has tried the loss of, as in "node, zone or rack".
func domainKinds(r *check.Report) string {
	kinds, sole := []string{"node"}, check.SoleDomains(r.Cluster)
	for i := range r.Cluster.Domains {
		domain := &r.Cluster.Domains[i]
		holdsAll := slices.ContainsFunc(sole, func(d cluster.Domain) bool { return d.Kind == domain.Kind })
		if !slices.Contains(kinds, domain.Kind) && !holdsAll && slices.ContainsFunc(r.Failures, func(f check.Failure) bool { return f.Scenario.Domain == domain }) {
			kinds = append(kinds, domain.Kind)
		}
	}
	last := len(kinds) - 1
	return strings.TrimPrefix(strings.Join(kinds[:last], ", ")+" or "+kinds[last], " or ")
}
