package config

import (
	"errors"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/profile"
)

func makes(m *profile.Makes) shape {
	return record(
		optional("pods", list(&m.Pods, podGroup), "Its StatefulSets and Deployments, and the pods that it makes itself."),
		optional("services", list(&m.Services, madeService), "The Services that it makes."),
		optional("budgets", list(&m.Budgets, madeBudget), "The PodDisruptionBudgets that it makes."),
		optional("options", list(&m.Options, madeOptions), "The option files that it copies from the resource into ConfigMaps."),
	)
}

func madeOptions(o *profile.Options) shape {
	return record(
		required("from", formula(&o.From), "The field that holds the file's text."),
		required("configMap", formula(&o.ConfigMap), "The name of the ConfigMap."),
		required("key", text(&o.Key), "The file's key in the ConfigMap."),
	)
}

// repeated is a record that also takes the keys of a profile.Repeat.
func repeated(r *profile.Repeat, fields ...field) shape {
	return record(append(fields,
		optional("for", list(&r.For, formula), `Makes it once for each value, as "set in spec.nodeSets", or names one value, as "t = spec.template".`),
		optional("when", list(&r.When, formula), "Makes it only if all of these are set and not false."),
		optional("unless", list(&r.Unless, formula), "Makes it only if each of these is unset or false."),
	)...)
}

// formula reads an expression, or a text that holds some.
func formula[T interface {
	~string
	Check() error
}](to *T) shape {
	return scalar(func(written string) error {
		if *to = T(written); written == "" {
			return errors.New("it is empty, or starts with a { and needs quotes")
		}
		return (*to).Check()
	})
}

func formulas[M ~map[string]T, T interface {
	~string
	Check() error
}](to *M, checkKey func(string) error) shape {
	return table(checkKey, func(key string, _ int) shape {
		var value T
		return formula(&value).then(func(int) error {
			if *to == nil {
				*to = M{}
			}
			(*to)[key] = value
			return nil
		})
	})
}

func checkPodField(name string) error {
	if known := slices.Concat(profile.PlacementFields(), profile.OtherFields()); !slices.Contains(known, name) {
		return unknown("field", name, known)
	}
	return nil
}

func podGroup(g *profile.PodGroup) shape {
	return repeated(&g.Repeat,
		optional("from", text(&g.From, checkName), "Another kind of the same API group that describes these pods, and names its resource by nameLabel."),
		required("kind", oneOf(&g.Kind, "kind", profile.StatefulSet, profile.Deployment, profile.OwnPods), "What keeps the pods. Pod stands for the operator itself."),
		required("name", formula(&g.Name), "The name of the controller, or the part of a pod's name before its number."),
		required("count", formula(&g.Count), `How many pods there are, such as "spec.replicas | 1".`),
		optional("first", formula(&g.First), "The number of the first pod, for the kind Pod."),
		optional("parallel", boolean(&g.Parallel), "The pods of the StatefulSet do not wait for each other."),
		required("selector", formulas(&g.Selector, checkLabelKey), "The labels that tell these pods from all others."),
		optional("labels", formulas(&g.Labels, checkLabelKey), "Their other labels."),
		optional("labelsFrom", list(&g.LabelsFrom, formula), "Fields that hold more labels."),
		optional("primary", formulas(&g.Primary, checkLabelKey), "The labels of the one pod that takes writes."),
		optional("standby", formulas(&g.Standby, checkLabelKey), "The labels of the other pods."),
		optional("placement", list(&g.Placement, formula), "Objects that hold nodeSelector, affinity, tolerations and the like, under those names."),
		optional("fields", formulas(&g.Fields, checkPodField), "Where single fields of the pod are, such as resources or nodeAffinity."),
		optional("antiAffinity", list(&g.AntiAffinity, antiAffinity), "The terms that the operator adds."),
		optional("claims", list(&g.Claims, madeClaim), "The claims of each pod."),
	).then(func(int) error {
		switch {
		case len(g.Selector) == 0:
			return errors.New("selector is empty, so it would select every pod")
		case g.Kind == profile.Deployment && len(g.Claims) > 0:
			return errors.New("the pods of a Deployment have no claims of their own")
		case slices.ContainsFunc(g.Claims, func(c profile.Claim) bool {
			return strings.Contains(string(c.Name), "{pod}") != (g.Kind == profile.OwnPods)
		}):
			return errors.New("the name of a claim must hold {pod} for the kind Pod, and only for that")
		}
		return nil
	})
}

func antiAffinity(a *profile.AntiAffinity) shape {
	return repeated(&a.Repeat,
		required("required", formula(&a.Required), "Whether it is more than a preference."),
		optional("topologyKey", formula(&a.TopologyKey), "The label of the nodes to keep apart on. By default, the host name."),
		optional("selector", formulas(&a.Selector, checkLabelKey), "The pods to keep away from. By default, those of the group."),
	)
}

func madeClaim(c *profile.Claim) shape {
	return repeated(&c.Repeat,
		required("name", formula(&c.Name), "The name of the claim template. For the kind Pod, the name of the claim."),
		optional("spec", formula(&c.Spec), "Where the spec of the claim is."),
		optional("size", formula(&c.Size), "Its size. With neither this nor a spec, there is no claim."),
		optional("class", formula(&c.Class), "Its storage class."),
	)
}

func madeService(s *profile.Service) shape {
	return repeated(&s.Repeat,
		required("name", formula(&s.Name), "The name of the Service."),
		required("selector", formulas(&s.Selector, checkLabelKey), "The labels of its pods."),
		optional("headless", boolean(&s.Headless), "It has no address of its own."),
	)
}

func madeBudget(b *profile.Budget) shape {
	return repeated(&b.Repeat,
		required("name", formula(&b.Name), "The name of the budget."),
		required("selector", formulas(&b.Selector, checkLabelKey), "The labels of its pods."),
		optional("spec", formula(&b.Spec), "Where the resource may state minAvailable or maxUnavailable. That outranks the limits here."),
		optional("minAvailable", formula(&b.MinAvailable), "A count or a percentage."),
		optional("maxUnavailable", formula(&b.MaxUnavailable), "A count or a percentage."),
		optional("spare", formula(&b.Spare), "Sets minAvailable to so many fewer than the pods that it selects."),
		optional("guards", matches(&b.Guards), "No pod is spare if any of these finds just one pod among several."),
	).then(func(int) error {
		if b.Spec+b.MinAvailable+b.MaxUnavailable+b.Spare == "" {
			return errors.New("a budget needs one of spec, minAvailable, maxUnavailable and spare")
		}
		return nil
	})
}
