package admit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/profile"
)

// podName stands for a pod's name in a plan, which is made before any pod has one.
const podName = "{pod}"

// plan is what an operator would make of one resource. Fields are exported so that they count in its digest.
type plan struct {
	Groups   []group
	Services []*corev1.Service
	Budgets  []budget
	operator *profile.Operator
}

// budget is a PodDisruptionBudget whose limit may depend on the pods that it selects.
type budget struct {
	Name string
	Spec policyv1.PodDisruptionBudgetSpec
	// Spare counts only where Spec has no limit.
	Spare int
	// Off says that the resource has switched it off.
	Off    bool
	recipe *profile.Budget
}

// planner reads one resource, and keeps the first fault that it finds in it.
type planner struct {
	namespace string
	err       error
}

// makePlan reads a resource, or one of its pools if from names their kind. The key is the resource's.
func makePlan(operator *profile.Operator, from string, key object.Key, resource *profile.Value) (*plan, error) {
	env := profile.ResourceEnv(key.Name, podName, resource)
	p, made, makes := &planner{namespace: key.Namespace}, &plan{operator: operator}, &operator.Makes
	for i := range makes.Pods {
		if recipe := &makes.Pods[i]; recipe.From == from {
			for _, env := range p.rounds(env, recipe.Repeat) {
				made.Groups = append(made.Groups, p.group(env, recipe))
			}
		}
	}
	for _, recipe := range makes.Services {
		for _, env := range p.rounds(env, recipe.Repeat) {
			if service := p.service(env, recipe); from == "" && service.Name != "" {
				made.Services = append(made.Services, service)
			}
		}
	}
	for i := range makes.Budgets {
		all, err := env.Rounds(makes.Budgets[i].Repeat)
		p.fail(err)
		for _, env := range all {
			if b := p.budget(env, &makes.Budgets[i]); from == "" && b.Name != "" {
				made.addBudget(b)
			}
		}
	}
	if p.err != nil {
		return nil, p.err
	}
	return made, nil
}

// addBudget lets a profile give one budget several forms, of which one is on.
func (p *plan) addBudget(b budget) {
	at := slices.IndexFunc(p.Budgets, func(other budget) bool { return other.Name == b.Name })
	if at < 0 {
		p.Budgets = append(p.Budgets, b)
	} else if p.Budgets[at].Off {
		p.Budgets[at] = b
	}
}

func (p *planner) fail(err error) { p.err = cmp.Or(p.err, err) }

// rounds returns those in which the conditions hold.
func (p *planner) rounds(env profile.Env, r profile.Repeat) []profile.Env {
	holding, err := env.Holding(r)
	p.fail(err)
	return holding
}

// decode reads a value into a field. Its errors quote nothing from the resource but keys.
func decode[T any](p *planner, value *profile.Value, where profile.Expr, to *T) {
	err := profile.Decode(value, to, json.WithUnmarshalers(json.UnmarshalFunc(object.DecodeQuantity)))
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok && semantic.JSONPointer != "" {
		p.fail(fmt.Errorf("%s has a bad value at %s", where, semantic.JSONPointer))
	} else if err != nil {
		p.fail(fmt.Errorf("%s has a bad value", where))
	}
}

// count returns -1 for a field that is not set.
func (p *planner) count(env profile.Env, e profile.Expr) int {
	value := env.Eval(e)
	n, ok := value.Count()
	if ok {
		return n
	}
	if value != nil {
		p.fail(fmt.Errorf("%s is not a count", e))
	}
	return -1
}

func (p *planner) service(env profile.Env, recipe profile.Service) *corev1.Service {
	service := &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Namespace: p.namespace, Name: env.Text(recipe.Name)},
		Spec:       corev1.ServiceSpec{Type: corev1.ServiceTypeClusterIP, Selector: env.Labels(recipe.Selector)},
	}
	if recipe.Headless {
		service.Spec.ClusterIP = corev1.ClusterIPNone
	}
	return service
}

func (p *planner) budget(env profile.Env, recipe *profile.Budget) budget {
	b := budget{Name: env.Text(recipe.Name), Spare: p.count(env, recipe.Spare), recipe: recipe}
	if decode(p, env.Eval(recipe.Spec), recipe.Spec, &b.Spec); !b.limited() {
		decode(p, env.Eval(recipe.MinAvailable), recipe.MinAvailable, &b.Spec.MinAvailable)
	}
	if !b.limited() {
		decode(p, env.Eval(recipe.MaxUnavailable), recipe.MaxUnavailable, &b.Spec.MaxUnavailable)
	}
	setDefault(&b.Spec.Selector, metav1.LabelSelector{MatchLabels: env.Labels(recipe.Selector)})
	if b.Off = !env.Holds(recipe.Repeat) || !b.limited() && b.Spare < 0; !b.Off {
		if _, err := object.Trim(object.Budgets, &policyv1.PodDisruptionBudget{ObjectMeta: metav1.ObjectMeta{Name: "-"}, Spec: b.Spec}, new(object.Coverage)); err != nil {
			p.fail(fmt.Errorf("budget %s: %w", b.Name, err))
		}
	}
	return b
}

func (b *budget) limited() bool { return b.Spec.MinAvailable != nil || b.Spec.MaxUnavailable != nil }

// withPools returns the plan with the groups of its pools in place of its first.
func (p *plan) withPools(pools []*plan) *plan {
	if len(pools) == 0 {
		return p
	}
	whole, first := *p, group{}
	if whole.Groups = nil; len(p.Groups) > 0 {
		first, whole.Groups = p.Groups[0], slices.Clone(p.Groups[1:])
	}
	for _, pool := range pools {
		for _, g := range pool.Groups {
			whole.Groups = append(whole.Groups, g.inheriting(&first))
		}
	}
	return &whole
}

// complete reports whether there are pods, and all have a name and a count.
func (p *plan) complete() bool {
	return len(p.Groups) > 0 && !slices.ContainsFunc(p.Groups, func(g group) bool { return g.Name == "" || g.Count < 0 })
}
