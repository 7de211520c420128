package handbook

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/utils/ptr"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/handbook/page"
	"github.com/squall-k8s/squall/internal/object"
)

// route is one way in from outside.
type route struct {
	namespace, address string
	// via is the object that publishes it, and through its class, its Gateway or its type.
	via, through string
	services     []object.Key
	apps         []*app
	// direct says that it is a Service's own address, with no ingress controller between.
	direct bool
}

const anyHost = "any host"

func (b *book) indexRoutes() {
	for _, ingress := range object.All[*networkingv1.Ingress](b.Objects, object.Ingresses) {
		b.addIngress(ingress)
	}
	for _, kind := range []object.Kind{object.HTTPRoutes, object.GRPCRoutes} {
		for _, api := range object.All[*object.Route](b.Objects, kind) {
			b.addGatewayRoute(api)
		}
	}
	for _, api := range object.All[*object.OpenShiftRoute](b.Objects, object.OpenShiftRoutes) {
		b.routes = append(b.routes, route{namespace: api.Namespace, address: cmp.Or(api.Spec.Host, anyHost), via: "Route " + api.Name, services: []object.Key{{Namespace: api.Namespace, Name: api.Spec.To.Name}}})
	}
	for _, s := range object.All[*corev1.Service](b.Objects, object.Services) {
		if address := addressOf(s); address != "" {
			b.routes = append(b.routes, route{namespace: s.Namespace, address: address, via: "Service " + s.Name, through: string(s.Spec.Type), services: []object.Key{{Namespace: s.Namespace, Name: s.Name}}, direct: true})
		}
	}
	for i := range b.routes {
		r := &b.routes[i]
		for _, service := range r.services {
			for _, id := range b.Survey.Backends[service] {
				if a := b.appOf[id]; !slices.Contains(r.apps, a) {
					r.apps, a.routes = append(r.apps, a), append(a.routes, r)
				}
			}
		}
	}
}

func (b *book) addIngress(ingress *networkingv1.Ingress) {
	through := []string{ptr.Deref(ingress.Spec.IngressClassName, "the default class")}
	for _, balancer := range ingress.Status.LoadBalancer.Ingress[:min(len(ingress.Status.LoadBalancer.Ingress), 3)] {
		through = append(through, cmp.Or(balancer.IP, balancer.Hostname))
	}
	add := func(host string, backends ...networkingv1.IngressBackend) {
		r := route{namespace: ingress.Namespace, address: cmp.Or(host, anyHost), via: "Ingress " + ingress.Name, through: strings.Join(through, ", ")}
		for _, backend := range backends {
			r.services = append(r.services, object.Key{Namespace: ingress.Namespace, Name: backend.Service.Name})
		}
		b.routes = append(b.routes, r)
	}
	if backend := ingress.Spec.DefaultBackend; backend != nil {
		add("", *backend)
	}
	for _, rule := range ingress.Spec.Rules {
		var backends []networkingv1.IngressBackend
		for _, path := range ptr.Deref(rule.HTTP, networkingv1.HTTPIngressRuleValue{}).Paths {
			backends = append(backends, path.Backend)
		}
		add(rule.Host, backends...)
	}
}

func (b *book) addGatewayRoute(api *object.Route) {
	r := route{namespace: api.Namespace, via: api.Kind + " " + api.Name}
	var gateways []string
	for _, parent := range api.Spec.ParentRefs {
		if parent.Kind == "" || parent.Kind == "Gateway" { // any other is a mesh's, inside the cluster
			gateways = append(gateways, "Gateway "+cmp.Or(parent.Namespace, api.Namespace)+"/"+parent.Name)
		}
	}
	for _, rule := range api.Spec.Rules {
		for _, ref := range rule.BackendRefs {
			r.services = append(r.services, object.Key{Namespace: cmp.Or(ref.Namespace, api.Namespace), Name: ref.Name})
		}
	}
	if r.through, r.address = strings.Join(slices.Compact(gateways), ", "), cmp.Or(strings.Join(api.Spec.Hostnames, ", "), anyHost); len(gateways) > 0 {
		b.routes = append(b.routes, r)
	}
}

// addressOf returns "" for a Service that only the cluster can reach.
func addressOf(s *corev1.Service) string {
	hosts := slices.Clone(s.Spec.ExternalIPs)
	for _, balancer := range s.Status.LoadBalancer.Ingress {
		hosts = append(hosts, cmp.Or(balancer.IP, balancer.Hostname))
	}
	var ports []string
	for _, port := range s.Spec.Ports {
		number := port.Port
		if len(hosts) == 0 && s.Spec.Type == corev1.ServiceTypeNodePort {
			number = port.NodePort
		}
		ports = append(ports, strconv.Itoa(int(number)))
	}
	switch {
	case len(hosts) > 0:
	case s.Spec.Type == corev1.ServiceTypeNodePort:
		hosts = []string{"every node"}
	case s.Spec.Type == corev1.ServiceTypeLoadBalancer:
		hosts = []string{"no address yet"}
	default:
		return ""
	}
	return strings.Join(hosts, ", ") + choose(len(ports) == 0, "", ", port "+strings.Join(slices.Compact(ports), ", "))
}

func (w *writer) networkPage() {
	p := newPage(networkPath, "Network", networkPath)
	p.Say("How traffic gets in. %s has what goes out.", link("Dependencies", at(dependenciesPath)))
	p.Add(w.unread(object.Services, object.Ingresses, object.HTTPRoutes, object.OpenShiftRoutes)...)
	p.Add(page.Paragraph{Role: page.Warning, Text: when(w.platform == openShift && !w.read(object.OpenShiftRoutes), "no Routes were read, and OpenShift publishes most hosts by those.")})
	published, balancers := page.NewTable("Address", "Leads to", "By", "Through"), page.NewTable("Address", "Leads to", "By", "Type")
	for _, r := range w.routes {
		table := published
		if r.direct {
			table = balancers
		}
		target := some(r.apps, 4, (*app).link)
		if len(target) == 0 {
			target = say("%s, with no pods found", some(slices.Compact(r.services), 3, func(key object.Key) text { return said("Service " + key.Name) }).Or("no Service"))
		}
		if w.Report.Covers(r.namespace) {
			table.Row(code(r.address), target, say("%s in %s", said(r.via), said(r.namespace)), said(r.through))
		}
	}
	gateways := page.NewTable("Gateway", "Class", "Addresses")
	for _, g := range object.All[*object.Gateway](w.Objects, object.Gateways) {
		var addresses []string
		for _, address := range g.Status.Addresses {
			addresses = append(addresses, address.Value)
		}
		gateways.Row(said(g.Namespace+"/"+g.Name), said(g.Spec.GatewayClassName), some(addresses, 4, code))
	}
	controllers := page.NewTable("Controller", "Ready", "Runs on", "Carries traffic for")
	for i := range w.c.Providers {
		if provider := &w.c.Providers[i]; provider.Kind == cluster.Ingress && len(provider.Backends) > 0 {
			a := w.appOf[provider.Backends[0]]
			controllers.Row(a.link(), a.readiness(), w.placement(a, 6), when(len(provider.Clients) > 0, "%s", page.Count(len(provider.Clients), "application")))
		}
	}
	for i, section := range []struct {
		heading page.Literal
		table   *page.Table
	}{{"Published hosts", published}, {"Load balancers and node ports", balancers}, {"Ingress controllers", controllers}, {"Gateways", gateways}} {
		if len(section.table.Rows) > 0 || section.table != gateways {
			p.Heading(section.heading)
			w.spill(p, "network-"+strconv.Itoa(i), section.table, mostRows)
			p.Add(page.Paragraph{Text: when(len(section.table.Rows) == 0, "None was found in what was read.")})
		}
	}
	w.publish(p, "list", say("ingress, load balancers, published hosts"))
}
