package report

import (
	"cmp"
	"slices"

	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/sim"
)

// dependencies is the graph of workloads and of what they need.
type dependencies struct {
	// Workloads holds the names, each at its ID, and Standings a place in Verdicts for each.
	Workloads []shown       `json:"workloads"`
	Standings []int32       `json:"standings"`
	Verdicts  pool[verdict] `json:"verdicts"`
	Providers []providerBox `json:"providers"`
	// Edges holds three numbers for each: a workload, the provider that it needs, and a place in Links.
	Edges []int32         `json:"edges"`
	Links pool[edgeWords] `json:"links"`
	// PerPack is how many workloads each pack of their details holds.
	PerPack int `json:"perPack"`
}

// verdict is a standing in words. Tone is "" for a workload that has none.
type verdict struct {
	Tone  string `json:"tone"`
	Words shown  `json:"words"`
	// Outside says that it is beyond the report's namespace, and is there only for the graph.
	Outside bool `json:"outside,omitzero"`
}

type providerBox struct {
	Name shown `json:"name"`
	// Without says what its loss means.
	Without  shown                `json:"without"`
	Backends []cluster.WorkloadID `json:"backends,omitzero"`
	Places   []int                `json:"places,omitzero"`
	// Blind says that no failure takes it, as nothing tells where it runs.
	Blind bool `json:"blind,omitzero"`
}

type edgeWords struct {
	Words    shown `json:"words"`
	Inferred bool  `json:"inferred,omitzero"`
}

const workloadsPerPack = 256

func dependenciesOf(r *check.Report) dependencies {
	c := r.Cluster
	d := dependencies{Workloads: []shown{}, Standings: []int32{}, Providers: []providerBox{}, Edges: []int32{}, PerPack: workloadsPerPack}
	kinds := domainKinds(r)
	for id := range c.Workloads {
		w := &c.Workloads[id]
		d.Workloads, d.Standings = append(d.Workloads, shown(workloadName(w))), append(d.Standings, d.Verdicts.place(verdictOf(r, id, kinds)))
		for _, edge := range w.Needs {
			words := choose(edge.Starts, "to start pods", "to serve")
			if c.Providers[edge.Provider].Kind == cluster.Storage {
				words = "for its data"
			}
			if edge.Via != "" {
				words += ", " + choose(edge.Inferred, "inferred from ", "by ") + edge.Via
			}
			d.Edges = append(d.Edges, int32(id), int32(edge.Provider), d.Links.place(edgeWords{shown(words), edge.Inferred}))
		}
	}
	for id := range cluster.ProviderID(len(c.Providers)) {
		p := &c.Providers[id]
		box := providerBox{Name: shown(providerName(c, id)), Without: shown("Without it, " + outageWords(c, &sim.ProviderOutage{Provider: id}) + "."), Backends: p.Backends}
		box.Places = areaOf(c, "", cluster.Extent{Nodes: p.Nodes, Machines: p.Machines}).Places
		d.Providers = append(d.Providers, box)
	}
	for _, blind := range c.Blind {
		for _, id := range blind.Workloads {
			d.Edges = append(d.Edges, int32(id), int32(len(d.Providers)), d.Links.place(edgeWords{Words: "its loss is not checked"}))
		}
		d.Providers = append(d.Providers, providerBox{Name: shown(string(blind.Kind) + " " + blind.Name), Blind: true})
	}
	return d
}

func verdictOf(r *check.Report, id int, kinds string) verdict {
	for _, words := range standingWords {
		if words.Standing == r.Standings[id] {
			return verdict{Tone: words.tone.String(), Words: shown(words.one + choose(words.Standing == check.Serving, " the loss of any "+kinds, ""))}
		}
	}
	switch w := &r.Cluster.Workloads[id]; {
	case !r.Covers(w.Namespace):
		return verdict{Words: shown("is outside namespace " + r.Namespace), Outside: true}
	case w.IsService():
		return verdict{Words: "wants no pods"}
	}
	return verdict{Words: "is a Job or belongs to its node"}
}

// workloadDetail is what is shown of a workload once it is chosen, and what fills the gaps of phrases.
type workloadDetail struct {
	Namespace shown `json:"namespace"`
	// Ready counts its pods in words. Pods names them, and Nodes holds the node of each, or None.
	Ready shown            `json:"ready"`
	Pods  []shown          `json:"pods"`
	Nodes []cluster.NodeID `json:"nodes"`
	// Hurts are the failures that do it the most harm, and MoreHurts counts the others that do some.
	Hurts     []hurtWords `json:"hurts"`
	MoreHurts int         `json:"moreHurts,omitzero"`
	Unknowns  []shown     `json:"unknowns"`
}

type hurtWords struct {
	Failure int   `json:"failure"`
	Tone    tone  `json:"tone"`
	Text    shown `json:"text"`
}

// hurt is a failure that does a workload more harm than to cost it a replica for a while.
type hurt struct {
	failure int
	impact  *sim.Impact
}

func hurtsOf(r *check.Report) [][]hurt {
	hurts := make([][]hurt, len(r.Cluster.Workloads))
	for at, f := range r.Failures {
		for i := range f.Result.Impacts {
			impact := &f.Result.Impacts[i]
			// All stops when all nodes do, so only what does not come back is news.
			lasts := impact.After < impact.Before || impact.Data == sim.DataLost
			if toneOf(impact) > toneServing && hasRow(r.Cluster, impact) && (f.Scenario.Scope != check.Everything || lasts) {
				hurts[impact.Workload] = append(hurts[impact.Workload], hurt{at, impact})
			}
		}
	}
	return hurts
}

func detailsOf(r *check.Report, first cluster.WorkloadID, hurts [][]hurt) (details []workloadDetail) {
	const mostHurts = 12
	c := r.Cluster
	for id := first; int(id) < min(int(first)+workloadsPerPack, len(c.Workloads)); id++ {
		w, own := &c.Workloads[id], hurts[id]
		detail := workloadDetail{
			Namespace: shown(w.Namespace), Ready: shown(grouped(int(w.Ready)) + " of " + counted(max(w.Desired, w.Ready), "pod") + " ready"),
			Pods: []shown{}, Nodes: []cluster.NodeID{}, Hurts: []hurtWords{}, MoreHurts: max(len(own)-mostHurts, 0), Unknowns: allShown(doubtReasons(r.Doubts[id])),
		}
		for _, p := range w.Pods {
			if r.Covers(w.Namespace) {
				detail.Pods, detail.Nodes = append(detail.Pods, shown(c.Pods[p].Name)), append(detail.Nodes, c.Pods[p].Node)
			}
		}
		slices.SortStableFunc(own, func(a, b hurt) int {
			return cmp.Or(cmp.Compare(toneOf(b.impact), toneOf(a.impact)), cmp.Compare(r.Failures[a.failure].Scenario.Scope, r.Failures[b.failure].Scenario.Scope))
		})
		for _, h := range own[:len(own)-detail.MoreHurts] {
			detail.Hurts = append(detail.Hurts, hurtWords{h.failure, toneOf(h.impact), shown(outcomeWords(c, h.impact))})
		}
		details = append(details, detail)
	}
	return details
}
