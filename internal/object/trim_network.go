package object

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
)

// EndpointSliceController manages the slices of Services with a selector, which only repeat what the pods say.
const EndpointSliceController = "endpointslice-controller.k8s.io"

const ingressClassAnnotation = "kubernetes.io/ingress.class"

func trimService(o *corev1.Service) {
	s, balancers := o.Spec, o.Status.LoadBalancer.Ingress
	for i, port := range s.Ports {
		s.Ports[i] = corev1.ServicePort{Port: port.Port, NodePort: port.NodePort}
	}
	for i, balancer := range balancers {
		balancers[i] = corev1.LoadBalancerIngress{IP: balancer.IP, Hostname: balancer.Hostname}
	}
	// The API server takes only a DNS name here, but a manifest may hold a whole URL with its login.
	if strings.ContainsAny(s.ExternalName, "@/?=; ") {
		s.ExternalName = "invalid"
	}
	o.Spec = corev1.ServiceSpec{
		Selector: s.Selector, Type: s.Type, ClusterIP: s.ClusterIP, ExternalName: s.ExternalName, Ports: s.Ports,
		ExternalTrafficPolicy: s.ExternalTrafficPolicy, ExternalIPs: s.ExternalIPs, LoadBalancerIP: s.LoadBalancerIP,
	}
	o.Status = corev1.ServiceStatus{LoadBalancer: corev1.LoadBalancerStatus{Ingress: balancers}}
}

func trimEndpointSlice(s *discoveryv1.EndpointSlice) bool {
	for i, endpoint := range s.Endpoints {
		s.Endpoints[i] = discoveryv1.Endpoint{Addresses: endpoint.Addresses}
	}
	*s = discoveryv1.EndpointSlice{ObjectMeta: s.ObjectMeta, AddressType: s.AddressType, Endpoints: s.Endpoints}
	return s.Labels[discoveryv1.LabelManagedBy] != EndpointSliceController
}

func trimIngress(o *networkingv1.Ingress) {
	kept := networkingv1.IngressSpec{IngressClassName: o.Spec.IngressClassName, TLS: o.Spec.TLS}
	if class := o.Annotations[ingressClassAnnotation]; class != "" && kept.IngressClassName == nil {
		kept.IngressClassName = &class
	}
	if backend := o.Spec.DefaultBackend; backend != nil && backend.Service != nil {
		kept.DefaultBackend = new(serviceBackend(backend.Service.Name))
	}
	for _, rule := range o.Spec.Rules {
		var paths []networkingv1.HTTPIngressPath
		if rule.HTTP != nil {
			for _, path := range rule.HTTP.Paths {
				if service := path.Backend.Service; service != nil {
					paths = append(paths, networkingv1.HTTPIngressPath{Backend: serviceBackend(service.Name)})
				}
			}
		}
		if rule = (networkingv1.IngressRule{Host: rule.Host}); paths != nil {
			rule.HTTP = &networkingv1.HTTPIngressRuleValue{Paths: paths}
		}
		kept.Rules = append(kept.Rules, rule)
	}
	for i := range o.Status.LoadBalancer.Ingress {
		o.Status.LoadBalancer.Ingress[i].Ports = nil
	}
	o.Spec = kept
}

func serviceBackend(name string) networkingv1.IngressBackend {
	return networkingv1.IngressBackend{Service: &networkingv1.IngressServiceBackend{Name: name}}
}
