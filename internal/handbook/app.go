package handbook

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/handbook/page"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/profile"
	"github.com/squall-k8s/squall/internal/report"
)

// app is a workload, with all that is known of it.
type app struct {
	*cluster.Workload
	id cluster.WorkloadID
	// title is NAMESPACE/NAME, with its kind if another has that name too.
	title string
	// file names its pages within their directories. ref is zero if it has none.
	file string
	ref  page.Ref
	role role
	// operator is nil unless a profile knows one that runs it.
	operator *profile.Operator
	// group is the API group of a controller that squall does not know, or "".
	group string
	// ofPlatform says that it is a part of the distribution, which puts back whatever is changed.
	ofPlatform bool
	// parts holds all workloads of its operator's resource, or only itself.
	parts    []*app
	nodes    []cluster.NodeID
	claims   []*claim
	routes   []*route
	uses     []use
	deployer *deployer
	items    []report.Item
}

type appKey struct{ kind, namespace, name string }

// indexApps leaves out Jobs, which come and go under new names.
func (b *book) indexApps() {
	b.appOf, b.appByName = make([]*app, len(b.c.Workloads)), map[appKey]*app{}
	namesakes, files := map[string]int{}, map[string]int{}
	for id := range cluster.WorkloadID(len(b.c.Workloads)) {
		w := &b.c.Workloads[id]
		a := &app{Workload: w, id: id, title: w.Namespace + "/" + w.Name, operator: b.Survey.Operators[id]}
		name := strings.ToLower(w.Kind) + "-" + w.Name
		if w.Part != "" {
			a.title, name = a.title+" ("+w.Part+")", name+"-"+w.Part
		}
		if files[w.Namespace+"/"+name]++; files[w.Namespace+"/"+name] > 1 {
			name += " " + strconv.Itoa(files[w.Namespace+"/"+name])
		}
		a.file = page.FileName(w.Namespace) + "/" + page.FileName(name)
		for _, pod := range w.Pods {
			if n := b.c.Pods[pod].Node; n != cluster.None {
				a.nodes = append(a.nodes, n)
			}
		}
		slices.Sort(a.nodes)
		if w.Style == cluster.Foreign && len(w.Pods) > 0 {
			if pod := b.Objects.Pod(w.Namespace, b.c.Pods[w.Pods[0]].Name); pod != nil && pod.Owner.Kind == w.Kind {
				a.group = schema.FromAPIVersionAndKind(pod.Owner.APIVersion, w.Kind).Group
			}
		}
		key := appKey{w.Kind, w.Namespace, w.Name}
		if b.appOf[id] = a; b.appByName[key] == nil {
			b.appByName[key] = a
		}
		b.appByName[key].parts = append(b.appByName[key].parts, a)
		if w.Style != cluster.Batch && b.Report.Covers(w.Namespace) {
			b.apps = append(b.apps, a)
			namesakes[a.title]++
		}
	}
	for _, a := range b.appOf {
		if a.parts = b.appByName[appKey{a.Kind, a.Namespace, a.Name}].parts; namesakes[a.title] > 1 {
			a.title += " (" + a.Kind + ")"
		}
	}
}

// appFor returns the application that a finding is about, or nil.
func (b *book) appFor(item *report.Item) *app {
	if a := b.appByName[appKey{item.Kind, item.Namespace, item.Name}]; a != nil {
		return a
	}
	if c := b.claimByName[object.Key{Namespace: item.Namespace, Name: item.Name}]; c != nil && item.Kind == object.Claims.Info().Kind && len(c.users) > 0 {
		return c.users[0]
	}
	return nil
}

func (b *book) givePages() {
	worst := map[*app]finding.Severity{}
	for _, task := range b.plan.Tasks {
		for i := range task.Items {
			if a := b.appFor(&task.Items[i]); a != nil {
				for _, part := range a.parts {
					part.items, worst[part] = append(part.items, task.Items[i]), max(worst[part], task.Severity)
				}
			}
		}
	}
	weight := func(a *app) int { return 3*min(len(a.Provides), 1) + 2*min(len(a.claims), 1) + int(worst[a]) }
	for _, a := range foremost(b, b.apps, mostAppPages, weight) {
		a.ref = at(appsPath + "/" + a.file)
	}
}

func (a *app) link() text { return page.Link(said(a.title), a.ref) }

func (b *book) appLink(id cluster.WorkloadID) text { return b.appOf[id].link() }

// spec returns that of its pods, or nil if nothing was read of them.
func (b *book) spec(a *app) *corev1.PodSpec {
	switch {
	case a.Controller != nil:
		return a.Controller.Template.Spec
	case len(a.Pods) > 0:
		return b.c.Pods[a.Pods[0]].Class.Template().Spec
	}
	return nil
}

// plain reports whether it is a controller of one of the kinds, which no operator would put back as it was.
func (a *app) plain(kinds ...object.Kind) bool {
	c := a.Controller
	return c != nil && a.operator == nil && c.Operator == (object.Owner{}) && c.Owner == (object.Owner{}) && slices.Contains(kinds, c.Kind)
}

// placement names its nodes, and how many pods each has where that is not one.
func (b *book) placement(a *app, most int) text {
	if a.Style == cluster.Daemon && len(a.nodes) > most {
		return page.Count(len(a.nodes), "node")
	}
	placed := some(slices.Compact(slices.Clone(a.nodes)), most, func(n cluster.NodeID) text {
		first, _ := slices.BinarySearch(a.nodes, n)
		after, _ := slices.BinarySearch(a.nodes, n+1)
		return append(b.nodeLink(n), when(after-first > 1, " ×%s", page.Number(after-first))...)
	})
	unplaced := len(a.Pods) - len(a.nodes)
	return page.Join(", ", placed, when(unplaced > 0, "%s not scheduled", page.Number(unplaced)), when(a.Doubts&cluster.DoubtPods != 0, "pods that were not read"))
}

func (a *app) readiness() text {
	if a.Doubts&cluster.DoubtPods != 0 {
		return say("unknown, of %s", page.Number(a.Desired))
	}
	return say("%s of %s", page.Number(a.Ready), page.Number(max(a.Desired, a.Ready)))
}

// client is a workload that needs another.
type client struct {
	*app
	edge cluster.Edge
}

// clients returns those that need any part of an application, as calls to a router are for the database behind it.
func (b *book) clients(a *app) (clients []client) {
	seen := map[cluster.WorkloadID]bool{}
	for _, part := range a.parts {
		seen[part.id] = true
	}
	for _, part := range a.parts {
		for _, id := range part.Provides {
			for _, edge := range b.c.Providers[id].Clients {
				if !seen[edge.Workload] && b.c.Workloads[edge.Workload].Style != cluster.Batch {
					seen[edge.Workload], clients = true, append(clients, client{b.appOf[edge.Workload], edge})
				}
			}
		}
	}
	slices.SortFunc(clients, func(x, y client) int { return int(x.id - y.id) })
	return clients
}

// neededBy names the first few workloads and CronJobs that need an application.
func (b *book) neededBy(a *app, most int) text {
	return page.Join(", ", some(b.clients(a), most, client.link), some(b.Survey.Callers[a.id], most, func(job object.Key) text {
		return said("CronJob " + job.Namespace + "/" + job.Name)
	}))
}

func (b *book) edgeWords(edge cluster.Edge) text {
	words := choose[page.Literal](edge.Starts, "to start pods", "to serve")
	if b.c.Providers[edge.Provider].Kind == cluster.Storage {
		words = "for its data"
	}
	return page.Join(", ", say(words), when(edge.Via != "", choose[page.Literal](edge.Inferred, "inferred from %s", "by %s"), said(edge.Via)))
}
