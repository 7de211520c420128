package object

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Gateway is the Gateway API's entry point.
type Gateway struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		GatewayClassName string `json:"gatewayClassName"`
		Listeners        []struct {
			Name     string `json:"name,omitzero"`
			Hostname string `json:"hostname,omitzero"`
			Port     int32  `json:"port,omitzero"`
			TLS      struct {
				CertificateRefs []Reference `json:"certificateRefs,omitempty"`
			} `json:"tls,omitzero"`
		} `json:"listeners,omitempty"`
	} `json:"spec"`
	Status struct {
		Addresses []struct {
			Value string `json:"value"`
		} `json:"addresses,omitempty"`
	} `json:"status,omitzero"`
}

// GatewayClass names the controller behind some Gateways.
type GatewayClass struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		ControllerName string `json:"controllerName"`
	} `json:"spec"`
}

// Route is an HTTPRoute or a GRPCRoute. A reference with no namespace is to the route's own.
type Route struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		// ParentRefs with no Kind are Gateways.
		ParentRefs []Reference `json:"parentRefs,omitempty"`
		Hostnames  []string    `json:"hostnames,omitempty"`
		Rules      []RouteRule `json:"rules,omitempty"`
	} `json:"spec"`
}

// RouteRule is where a Route sends some of its requests.
type RouteRule struct {
	// BackendRefs with no Kind are Services.
	BackendRefs []Reference `json:"backendRefs,omitempty"`
}

// OpenShiftRoute publishes a Service through OpenShift's router.
type OpenShiftRoute struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Host string    `json:"host,omitzero"`
		To   Reference `json:"to"`
		TLS  *struct {
			// Certificate is always "" once trimmed: see Expiries. The key beside it is never decoded.
			Certificate string `json:"certificate,omitzero"`
		} `json:"tls,omitzero"`
	} `json:"spec"`
}
