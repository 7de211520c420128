package sched

import (
	"flag"
	"maps"
	"reflect"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"pgregory.net/rapid"

	"github.com/squall-k8s/squall/internal/cluster"
)

const anyFeature = ^feature(0)

// TestMain makes every run draw the same cases. For a longer search, pass -rapid.seed and -rapid.checks.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "400", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

// checkQuestions calls check for a few pods in each of many random clusters, before and after random changes.
func checkQuestions(t *testing.T, allowed feature, check func(*pair, *question)) {
	t.Helper()
	rapid.Check(t, func(t *rapid.T) {
		p := newPair(t, allowed)
		for range 3 {
			check(p, p.ask())
			check(p, p.ask())
			p.shuffle()
		}
	})
}

func TestScheduleAgreesWithTwin(t *testing.T) {
	checkQuestions(t, anyFeature, func(p *pair, q *question) {
		chosen, refusal := p.state.Schedule(q.class, q.node, q.luck)
		feasible := q.feasible()
		if got, want := p.nodeNames(p.state.feasible), namesOf(feasible); !slices.Equal(got, want) {
			p.Fatalf("feasible nodes = %v, want %v", got, want)
		}
		if len(feasible) == 0 {
			if chosen != cluster.None || refusal.Filters == 0 {
				p.Fatalf("Schedule = %d, %+v for a pod that fits nowhere", chosen, refusal)
			}
			return
		}
		want := q.scores(feasible)
		if name := p.machines[chosen].Name; want[name] != slices.Max(slices.Collect(maps.Values(want))) {
			p.Fatalf("chose %s, but the scores are %v", name, want)
		}
		// State leaves out plugins that give every node the same, so only differences can be compared.
		for i, n := range p.state.feasible[1:] {
			name, first := p.machines[n].Name, p.machines[p.state.feasible[0]].Name
			if got := p.state.scores[i+1] - p.state.scores[0]; got != want[name]-want[first] {
				p.Fatalf("%s leads %s by %d, but the scores are %v", name, first, got, want)
			}
		}
	})
}

func TestExplainAgreesWithTwin(t *testing.T) {
	type reason struct {
		filter   Filter
		resource corev1.ResourceName
	}
	var seen Filter
	checkQuestions(t, anyFeature, func(p *pair, q *question) {
		got, want := map[reason]int{}, map[reason]int{}
		for _, node := range q.nodes {
			filter := q.refusal(node)
			if seen |= filter; filter == Resources {
				for _, name := range q.short(node) {
					want[reason{filter, name}]++
				}
			} else if filter != 0 {
				want[reason{filter, ""}]++
			}
		}
		verdict := p.state.Explain(q.class, q.node)
		for _, r := range verdict.Reasons {
			key := reason{filter: r.Filter}
			if r.Resource != cluster.None {
				key.resource = p.state.c.Resources[r.Resource].Name
			}
			got[key] = r.Nodes
		}
		if verdict.Nodes != len(q.nodes) || !maps.Equal(got, want) {
			p.Fatalf("Explain = %v of %d nodes, want %v of %d", got, verdict.Nodes, want, len(q.nodes))
		}
	})
	if every := Repelled<<1 - 1; seen != every && !t.Failed() {
		t.Errorf("no case was refused by the filters %014b", every&^seen)
	}
}

func TestPreemptAgreesWithTwin(t *testing.T) {
	t.Run("any filter", func(t *testing.T) { checkPreempt(t, anyFeature) })
	// With fewer constraints, several nodes are in the running more often.
	t.Run("choice of node", func(t *testing.T) { checkPreempt(t, withRequests|withPorts) })
}

func checkPreempt(t *testing.T, allowed feature) {
	t.Helper()
	preempted := 0
	checkQuestions(t, allowed, func(p *pair, q *question) {
		// Few pods fit nowhere, so take away the nodes on which this one does.
		for _, node := range q.feasible() {
			if n := slices.IndexFunc(p.machines, func(m *corev1.Node) bool { return m.Name == node.Name }); q.class.Priority > 0 {
				p.setNode(cluster.NodeID(n), true, cluster.OutOfService)
			}
		}
		if q.twin = p.twin; len(q.feasible()) > 0 {
			return
		}
		before := p.state.snapshot()
		got, ok := p.state.Preempt(q.class, q.node, q.luck, func(id cluster.BudgetID) int32 {
			name := p.state.c.Budgets[id].Name
			return p.budgets[slices.IndexFunc(p.budgets, func(b *policyv1.PodDisruptionBudget) bool { return b.Name == name })].Status.DisruptionsAllowed
		})
		if !reflect.DeepEqual(before, p.state.snapshot()) {
			p.Fatal("Preempt changed the state")
		}
		want := q.preemptions()
		if ok != (len(want) > 0) {
			p.Fatalf("Preempt = %+v, %t, but the best nodes are %v", got, ok, slices.Sorted(maps.Keys(want)))
		}
		if !ok {
			return
		}
		preempted++
		var victims []*corev1.Pod
		for _, id := range got.Victims {
			victims = append(victims, p.pods[id])
		}
		if name := p.machines[got.Node].Name; !slices.Equal(victims, want[name]) {
			p.Fatalf("victims on %s = %v, want %v; the best nodes are %v", name, namesOf(victims), namesOf(want[name]), slices.Sorted(maps.Keys(want)))
		}
	})
	if preempted < 100 && !t.Failed() && !testing.Short() { // which runs a fifth of the cases
		t.Errorf("only %d cases preempted", preempted)
	}
}

func TestPodsOnAgreesWithTwin(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := newPair(t, 0)
		p.shuffle()
		p.shuffle()
		for n, node := range p.machines {
			var got []*corev1.Pod
			for _, id := range p.state.AppendPodsOn(nil, cluster.NodeID(n)) {
				got = append(got, p.pods[id])
			}
			if got, want := namesOf(got), namesOf(p.podsOn(node)); !slices.Equal(got, want) {
				t.Fatalf("pods on %s = %v, want %v", node.Name, got, want)
			}
		}
	})
}

// snapshot copies all that outlives a call, with empty lists made nil so that equal states compare equal.
func (s *State) snapshot() State {
	copied := State{
		pods: slices.Clone(s.pods), used: slices.Clone(s.used), scored: slices.Clone(s.scored), marks: slices.Clone(s.marks),
		present: &opening{nodes: slices.Clone(s.present.nodes)}, received: slices.Clone(s.received),
		changedPods: slices.Concat(s.changedPods), changedNodes: slices.Concat(s.changedNodes),
	}
	for _, pods := range s.joined {
		copied.joined = append(copied.joined, slices.Concat(pods))
	}
	for _, t := range s.tallies {
		copied.tallies = append(copied.tallies, tally{nodes: slices.Concat(t.nodes)})
	}
	return copied
}

func TestResetRestoresTheStart(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := newPair(t, anyFeature)
		start, pods := p.state.snapshot(), p.pods
		for range 3 {
			p.pods = slices.Clone(pods)
			p.shuffle()
			p.shuffle()
			version := p.state.Version()
			p.state.Reset()
			if got := p.state.snapshot(); !reflect.DeepEqual(got, start) || p.state.Version() == version {
				t.Fatalf("after Reset:\n%+v\nat the start:\n%+v", got, start)
			}
		}
	})
}

func TestRoomyIsSound(t *testing.T) {
	proved := 0
	rapid.Check(t, func(t *rapid.T) {
		p := newPair(t, withRequests|withClaims|withDisks)
		p.shuffle()
		for range 3 {
			q, rivals := p.ask(), Rivals{Demand: make([]int64, len(p.state.c.Resources))}
			rivals.Add(p.state.c, q.class)
			var others []*corev1.Pod
			for _, name := range []string{"r0", "r1", "r2", "r3", "r4"}[:1+p.below(5)] {
				id := cluster.PodID(p.below(len(p.pods)))
				rivals.Add(p.state.c, p.classOf(id))
				others = append(others, p.likePod(id, name))
			}
			if n, _ := p.state.Schedule(q.class, q.node, q.luck); n == cluster.None || !p.state.Roomy(&rivals) {
				continue
			}
			if len(p.state.feasible) < rivals.Pods {
				proved++
			}
			if q.canShutOut(q.feasible(), others) {
				t.Fatalf("Roomy, but %d rivals can fill %v", len(others), namesOf(q.feasible()))
			}
		}
	})
	if proved < 100 && !t.Failed() && !testing.Short() {
		t.Errorf("only %d cases had more rivals than nodes", proved)
	}
}

// canShutOut tries every way to deal the rivals out to the nodes, even those in which they would not fit.
func (a *attempt) canShutOut(nodes []*corev1.Node, rivals []*corev1.Pod) bool {
	if len(nodes) == 0 {
		return true
	}
	for subset := range 1 << len(rivals) {
		trial, rest := *a, []*corev1.Pod(nil)
		trial.pods = slices.Clone(a.pods)
		for i, rival := range rivals {
			if subset&(1<<i) == 0 {
				rest = append(rest, rival)
				continue
			}
			bound := *rival
			bound.Spec.NodeName = nodes[0].Name
			trial.pods = append(trial.pods, &bound)
		}
		if (len(trial.short(nodes[0])) > 0 || trial.overAttachLimit(nodes[0])) && a.canShutOut(nodes[1:], rest) {
			return true
		}
	}
	return false
}
