package cluster

import (
	"cmp"
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/squall-k8s/squall/internal/declared"
	"github.com/squall-k8s/squall/internal/memo"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/profile"
)

// route is an Ingress, or its like in another API.
type route struct {
	// via names the object.
	via string
	// class is a controller's name, or else that of a class. It is "" for whichever controller there is.
	class   string
	gateway string
	// install holds the labels that its class shares with its controller's pods.
	install  map[string]string
	hosts    []string
	services []object.Key
}

type routeBuilder struct {
	*builder
	// all holds every ingress controller, and controllers those of each class.
	all         []WorkloadID
	controllers map[string][]WorkloadID
	// balancers are the outside machines in front of every controller.
	balancers []MachineID
}

func (b *builder) addRoutes() {
	r := routeBuilder{builder: b, all: b.addons(profile.Ingress), balancers: b.machinesFor(declared.IngressEndpoint)}
	for _, controller := range r.all { // it may have routes of kinds that are not read
		b.provider(Ingress, b.membersOf([]WorkloadID{controller}))
	}
	r.addIngresses()
	for _, kind := range []object.Kind{object.HTTPRoutes, object.GRPCRoutes} {
		for _, api := range object.All[*object.Route](b.set, kind) {
			r.addGatewayRoute(kind, api)
		}
	}
	for _, api := range object.All[*object.OpenShiftRoute](b.set, object.OpenShiftRoutes) {
		r.add(route{via: "Route " + api.Name, class: "openshift.io/route", hosts: []string{api.Spec.Host},
			services: []object.Key{{Namespace: api.Namespace, Name: api.Spec.To.Name}}})
	}
}

func (b *builder) machinesFor(duty declared.Duty) (machines []MachineID) {
	for id, machine := range b.Declared.Machines {
		if slices.Contains(machine.Provides, duty) {
			machines = append(machines, MachineID(id))
		}
	}
	return machines
}

func (r *routeBuilder) addIngresses() {
	classes := map[string]*networkingv1.IngressClass{}
	for _, class := range object.All[*networkingv1.IngressClass](r.set, object.IngressClasses) {
		if classes[class.Name] = class; class.Annotations[networkingv1.AnnotationIsDefaultIngressClass] == "true" {
			classes[""] = class
		}
	}
	for _, ingress := range object.All[*networkingv1.Ingress](r.set, object.Ingresses) {
		each := route{via: "Ingress " + ingress.Name, class: ptr.Deref(ingress.Spec.IngressClassName, "")}
		if class := classes[each.class]; class != nil {
			each.class, each.install = cmp.Or(class.Spec.Controller, each.class), class.Labels
		}
		if backend := ingress.Spec.DefaultBackend; backend != nil {
			each.services = []object.Key{{Namespace: ingress.Namespace, Name: backend.Service.Name}}
			r.add(each)
		}
		for _, rule := range ingress.Spec.Rules {
			each.hosts, each.services = []string{rule.Host}, nil
			for _, path := range ptr.Deref(rule.HTTP, networkingv1.HTTPIngressRuleValue{}).Paths {
				each.services = append(each.services, object.Key{Namespace: ingress.Namespace, Name: path.Backend.Service.Name})
			}
			r.add(each)
		}
	}
}

func (r *routeBuilder) addGatewayRoute(kind object.Kind, api *object.Route) {
	each := route{via: kind.Info().Kind + " " + api.Name, hosts: api.Spec.Hostnames}
	for _, rule := range api.Spec.Rules {
		for _, ref := range rule.BackendRefs {
			if ref.Kind == "" || ref.Kind == "Service" {
				each.services = append(each.services, object.Key{Namespace: cmp.Or(ref.Namespace, api.Namespace), Name: ref.Name})
			}
		}
	}
	for _, parent := range api.Spec.ParentRefs {
		if parent.Kind != "" && parent.Kind != "Gateway" {
			continue // a mesh's route, inside the cluster
		}
		each.class, each.gateway = "", parent.Name
		if gateway := object.Get[*object.Gateway](r.set, object.Gateways, cmp.Or(parent.Namespace, api.Namespace), parent.Name); gateway != nil {
			each.class = gateway.Spec.GatewayClassName
			if class := object.Get[*object.GatewayClass](r.set, object.GatewayClasses, "", each.class); class != nil {
				each.class = class.Spec.ControllerName
			}
		}
		r.add(each)
	}
}

// carriers returns the workloads that may carry a route's traffic.
func (r *routeBuilder) carriers(each route) []WorkloadID {
	// Several installs of one controller differ in their class's labels, whatever they call themselves.
	if installed := slices.DeleteFunc(slices.Clone(r.all), func(id WorkloadID) bool {
		return !labels.SelectorFromValidatedSet(each.install).Matches(labels.Set(r.looks[id].Labels))
	}); len(each.install) > 1 && len(installed) > 0 {
		return installed
	}
	found := memo.Get(&r.controllers, each.class, func() (found []WorkloadID) {
		for i := range r.profiles.Addons {
			if addon := &r.profiles.Addons[i]; addon.Role == profile.Ingress && (each.class == "" || slices.Contains(addon.Classes, each.class)) {
				found = append(found, r.matching(addon.Pods)...)
			}
		}
		slices.Sort(found)
		return slices.Compact(found)
	})
	// Controllers that run pods for each Gateway label them with its name.
	return r.narrow(found, func(id WorkloadID) bool {
		for key, value := range r.looks[id].Labels {
			if value == each.gateway && strings.HasSuffix(key, "gateway-name") {
				return true
			}
		}
		return false
	})
}

// add lets a route rely on every controller that might be its own, as relying on any one of them could read as safe.
func (r *routeBuilder) add(each route) {
	var way []members
	carriers := r.carriers(each)
	for _, carrier := range carriers {
		way = append(way, r.membersOf([]WorkloadID{carrier}))
	}
	if len(r.balancers) > 0 {
		way = append(way, r.machineMembers(r.balancers))
	}
	var ends []members
	for _, key := range each.services {
		for _, end := range r.behindService(r.services[key]) {
			ends = append(ends, end)
			for _, backend := range end.backends {
				if len(carriers) == 0 {
					r.blind(Ingress, each.class, backend)
				}
				for _, step := range way {
					r.rely(Edge{Workload: backend, Provider: r.provider(Ingress, step), Inferred: len(step.backends) > 0 && len(carriers) > 1, Via: each.via})
				}
			}
		}
	}
	for _, host := range each.hosts {
		for _, step := range slices.Concat(way, ends) {
			if host = strings.ToLower(host); host != "" && !slices.ContainsFunc(r.routes[host], func(m members) bool { return m.name == step.name }) {
				r.routes[host] = append(r.routes[host], step)
			}
		}
	}
}
