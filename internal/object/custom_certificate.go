package object

import (
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"slices"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Certificate is cert-manager's. Its status tells the expiry of a Secret that squall never reads.
type Certificate struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		SecretName string    `json:"secretName,omitzero"`
		DNSNames   []string  `json:"dnsNames,omitempty"`
		IssuerRef  Reference `json:"issuerRef,omitzero"`
	} `json:"spec"`
	Status struct {
		NotAfter    Moment `json:"notAfter,omitzero"`
		RenewalTime Moment `json:"renewalTime,omitzero"`
	} `json:"status,omitzero"`
}

const (
	// expiryAnnotation stands in for the public certificates of an object, and holds only when each ends. So a key
	// that was pasted beside one goes no further.
	expiryAnnotation = "squall/certificates-expire"
	// RootCAConfigMap holds the cluster's own authority. Every namespace has a copy, and that of kube-system is kept.
	RootCAConfigMap = "kube-root-ca.crt"
)

// Expiries returns when the public certificates of a trimmed object end, with the earliest first.
func Expiries(obj metav1.Object) []time.Time {
	return parseExpiries(obj.GetAnnotations()[expiryAnnotation])
}

func parseExpiries(text string) (ends []time.Time) {
	for word := range strings.FieldsSeq(text) {
		if end, err := time.Parse(time.RFC3339, word); err == nil {
			ends = append(ends, end.UTC())
		}
	}
	return ends
}

func formatExpiries(ends []time.Time) string {
	words := make([]string, len(ends))
	for i, end := range ends {
		words[i] = end.UTC().Format(time.RFC3339)
	}
	slices.Sort(words)
	return strings.Join(slices.Compact(words), " ")
}

// noteExpiries comes before the rest of Trim, which drops the certificates.
func noteExpiries(obj Object) {
	var ends []time.Time
	for _, bundle := range takeBundles(obj) {
		for block, rest := pem.Decode(bundle); block != nil; block, rest = pem.Decode(rest) {
			if certificate, err := x509.ParseCertificate(block.Bytes); err == nil {
				ends = append(ends, certificate.NotAfter)
			}
		}
	}
	if len(ends) > 0 {
		meta := obj.(metav1.ObjectMetaAccessor).GetObjectMeta().(*metav1.ObjectMeta)
		metav1.SetMetaDataAnnotation(meta, expiryAnnotation, formatExpiries(ends))
	}
}

// takeBundles also clears them from the kinds whose types are their allowlist.
func takeBundles(obj Object) (bundles [][]byte) {
	switch o := obj.(type) {
	case *admissionv1.MutatingWebhookConfiguration:
		for i := range o.Webhooks {
			bundles = append(bundles, o.Webhooks[i].ClientConfig.CABundle)
		}
	case *admissionv1.ValidatingWebhookConfiguration:
		for i := range o.Webhooks {
			bundles = append(bundles, o.Webhooks[i].ClientConfig.CABundle)
		}
	case *APIService:
		bundle, _ := base64.StdEncoding.DecodeString(o.Spec.CABundle) // a support bundle masks it, and then the expiry is unknown
		bundles, o.Spec.CABundle = [][]byte{bundle}, ""
	case *OpenShiftRoute:
		if tls := o.Spec.TLS; tls != nil {
			bundles, tls.Certificate = [][]byte{[]byte(tls.Certificate)}, ""
		}
	case *corev1.ConfigMap:
		if isRootCA(o) {
			bundles = [][]byte{[]byte(o.Data["ca.crt"])}
		}
	}
	return bundles
}

func isRootCA(c *corev1.ConfigMap) bool {
	return c.Name == RootCAConfigMap && c.Namespace == metav1.NamespaceSystem
}
