package admit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/squall-k8s/squall/internal/object"
)

// Rollout is a change to the pods of one controller.
type Rollout struct {
	// Controller is nil for pods that an operator makes itself, and for a bare Pod.
	Controller *object.Controller
	// Old still run, and are to go. New are in the set, Pending, with no Node. Where a new pod has the name of an
	// old one, only the new one is in the set.
	Old, New []*object.Pod
}

// applier holds the state of one Apply.
type applier struct {
	in      *Input
	cluster *object.Set
	// running says that the cluster had pods of its own.
	running bool
	owned   ownership
	admission
	scalers map[target]scaler
	// nodes is read when a DaemonSet first needs it.
	nodes []*corev1.Node
	// superseded holds the Deployments that an Argo Rollout scales to zero.
	superseded map[target]bool
	// members holds the pods of operators, for each namespace that has been looked at.
	members map[string]map[customKey][]member
	// wanted counts what the input asks for.
	wanted   struct{ pods, claims int }
	rollouts []Rollout
}

// Apply lays the input's objects over cluster, as kubectl apply and then the controllers and operators would. It
// returns a Rollout for each controller that is new or whose pods would change.
//
// It changes neither the input nor any object that cluster held, and marks no kind as listed. The input's problems
// go to the cluster's coverage, with one for each object that is left out.
func (in *Input) Apply(cluster *object.Set) []Rollout {
	pods := cluster.Pods()
	a := &applier{in: in, cluster: cluster, running: len(pods) > 0, owned: indexOwnership(cluster, pods)}
	for _, problem := range in.Coverage().Problems() {
		a.report(problem)
	}
	objects, customs := a.accepted(), a.acceptedCustoms()
	a.superseded = supersededBy(customs)
	for _, w := range objects {
		if w.Kind != object.Pods && !w.Kind.MakesPods() {
			a.applyObject(w)
		}
	}
	a.admission, a.scalers = newAdmission(cluster, in.DefaultToleration), indexScalers(cluster)
	for _, w := range objects {
		switch {
		case w.Pod != nil:
			a.applyPod(w.Pod)
		case w.Kind.MakesPods():
			a.applyController(w)
		case w.Kind == object.Claims:
			a.defaultClaimClass(w.Key)
		}
	}
	a.applyCustoms(customs)
	a.rescale()
	return a.rollouts
}

// accepted returns the objects that an API server would take, in order of kind and name.
func (a *applier) accepted() []*written {
	objects := slices.SortedFunc(maps.Values(a.in.objects), func(x, y *written) int {
		if x.Kind != y.Kind {
			return cmp.Compare(x.Kind, y.Kind)
		}
		return x.Compare(y.Key)
	})
	return slices.DeleteFunc(objects, func(w *written) bool {
		if err := w.conflict(); err != nil {
			a.report(problemWith(w.Kind.Info().Kind, w.Key, w.last().origin, err))
		}
		if w.refusal != nil {
			a.refuse(w, w.refusal)
		}
		return w.refusal != nil
	})
}

func problemWith(kind string, key object.Key, origin object.Origin, err error) object.Problem {
	name := strings.TrimPrefix(key.Namespace+"/"+key.Name, "/")
	return object.Problem{Source: origin.File, Line: origin.Line, Cause: fmt.Sprintf("%s %s: %v", kind, name, err)}
}

func (a *applier) refuse(w *written, err error) {
	problem := problemWith(w.Kind.Info().Kind, w.Key, w.last().origin, err)
	if w.Kind != object.Pods { // which would cast doubt on every workload
		problem.Affects = w.Kind.String()
	}
	a.report(problem)
}

func (a *applier) report(problem object.Problem) {
	if a.running { // a flaw in the change takes nothing away from what is known of the cluster
		problem.Affects, problem.Except = "", ""
	}
	a.cluster.Coverage().Report(problem)
}

// roll puts a rollout's controller and new pods in the cluster, and keeps the rollout if there is anything to tell.
func (a *applier) roll(r Rollout, isNew bool) {
	if r.Controller != nil {
		a.cluster.PutController(r.Controller)
	}
	for _, p := range r.New {
		a.cluster.PutPod(p)
	}
	if isNew || len(r.Old)+len(r.New) > 0 {
		a.rollouts = append(a.rollouts, r)
	}
}
