package fields

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
)

// shape is what a schema says of a value. A nil one says nothing.
type shape struct {
	// name is that of a built-in type, such as "Container", and is "" in a custom resource.
	name   string
	fields map[string]field
	// element is that of a list's items or a map's values.
	element *shape
	// keys tell a list's items apart. With set, its order means nothing either.
	keys          []string
	set, quantity bool
}

type field struct {
	*shape
	// keepsZero says that false, 0 and "" differ from leaving it out.
	keepsZero bool
	immutable bool
	// preset is a custom resource's default.
	preset *node
}

// member returns a zero field for one that the schema does not have.
func (s *shape) member(key string) (f field, known bool) {
	switch {
	case s == nil:
		return field{keepsZero: true}, false
	case s.element != nil && s.fields == nil:
		return field{shape: s.element, keepsZero: true}, true
	}
	f, known = s.fields[key]
	f.keepsZero = f.keepsZero || !known
	return f, known
}

func (s *shape) elements() *shape {
	if s == nil {
		return nil
	}
	return s.element
}

func (s *shape) typeName() string {
	if s == nil {
		return ""
	}
	return s.name
}

// Schemas knows the built-in kinds from the API's own types, and custom ones from their definitions.
type Schemas struct {
	mu          sync.Mutex
	types       map[reflect.Type]*shape
	kinds       map[schema.GroupVersionKind]*shape
	definitions map[schema.GroupKind][]byte
}

// NewSchemas takes the JSON of the CustomResourceDefinition of each custom kind that has one at hand.
func NewSchemas(definitions map[schema.GroupKind][]byte) *Schemas {
	return &Schemas{types: map[reflect.Type]*shape{}, kinds: map[schema.GroupVersionKind]*shape{}, definitions: definitions}
}

func (s *Schemas) of(kind schema.GroupVersionKind) *shape {
	s.mu.Lock()
	defer s.mu.Unlock()
	found, ok := s.kinds[kind]
	if ok {
		return found
	}
	if goType, builtIn := scheme.Scheme.AllKnownTypes()[kind]; builtIn {
		found = s.ofType(goType)
	} else if found = untyped[kind.GroupKind().String()]; found == nil {
		definition, _ := parse(s.definitions[kind.GroupKind()]) // one that cannot be read says nothing
		for _, version := range definition.get("spec", "versions").list() {
			if version.get("name").String() == kind.Version {
				found = ofOpenAPI(version.get("schema", "openAPIV3Schema"))
			}
		}
	}
	s.kinds[kind] = found
	return found
}

func (s *Schemas) ofType(t reflect.Type) *shape {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if found, ok := s.types[t]; ok {
		return found
	}
	found := &shape{name: t.Name(), quantity: t == reflect.TypeFor[resource.Quantity]()}
	s.types[t] = found
	switch t.Kind() {
	case reflect.Struct:
		found.fields = map[string]field{}
		s.addFields(found, t)
	case reflect.Map, reflect.Slice:
		found.element = s.ofType(t.Elem())
	}
	return found
}

func (s *Schemas) addFields(to *shape, t reflect.Type) {
	for f := range t.Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		if name == "" && f.Anonymous && f.Type.Kind() == reflect.Struct {
			s.addFields(to, f.Type)
			continue
		}
		if name == "" || name == "-" {
			continue
		}
		member := field{shape: s.ofType(f.Type), keepsZero: f.Type.Kind() == reflect.Pointer, immutable: isImmutable(to.name, name)}
		if f.Type.Kind() == reflect.Slice {
			// The API server keeps the order of every list, but only that of a command line has a meaning.
			member.shape = &shape{element: member.element, keys: strings.Fields(f.Tag.Get("patchMergeKey")), set: name != "args" && name != "command"}
		}
		to.fields[name] = member
	}
}

func ofOpenAPI(n *node) *shape {
	if n == nil {
		return nil
	}
	s := &shape{
		element:  ofOpenAPI(n.get("items")),
		set:      n.get("x-kubernetes-list-type").String() == "set",
		quantity: n.get("x-kubernetes-int-or-string").String() == "true" && strings.Contains(n.get("pattern").String(), "KMGTPE"),
	}
	if values := n.get("additionalProperties"); values.is(objectKind) {
		s.element = ofOpenAPI(values)
	}
	for _, key := range n.get("x-kubernetes-list-map-keys").list() {
		s.keys = append(s.keys, key.String())
	}
	if properties := n.get("properties"); properties != nil {
		s.fields = map[string]field{}
		for _, property := range properties.members {
			s.fields[property.name] = field{ofOpenAPI(property.node), true, slices.ContainsFunc(property.get("x-kubernetes-validations").list(), forbidsChange), property.get("default")}
		}
	}
	return s
}

func forbidsChange(validation *node) bool {
	rule := strings.ReplaceAll(validation.get("rule").String(), " ", "")
	return rule == "self==oldSelf" || rule == "oldSelf==self"
}

// untyped stands in for the built-in kinds that client-go has no types for, as far as they have defaults.
var untyped = map[string]*shape{
	"CustomResourceDefinition.apiextensions.k8s.io": named("CustomResourceDefinition", "spec", &shape{name: "CustomResourceDefinitionSpec", fields: map[string]field{
		"names":                 {shape: &shape{name: "CustomResourceDefinitionNames"}},
		"preserveUnknownFields": {},
		"conversion": {shape: named("CustomResourceConversion", "webhook", named("WebhookConversion", "clientConfig",
			named("WebhookClientConfig", "service", &shape{name: "ServiceReference"})))},
	}}),
	"APIService.apiregistration.k8s.io": named("APIService", "spec", &shape{name: "APIServiceSpec", fields: map[string]field{
		"service": {shape: &shape{name: "ServiceReference"}}, "insecureSkipTLSVerify": {},
	}}),
}

func named(name, key string, member *shape) *shape {
	return &shape{name: name, fields: map[string]field{key: {shape: member}}}
}

// isImmutable has what the API server's validation refuses to change, which its schemas do not say.
func isImmutable(typeName, key string) bool {
	return slices.Contains(strings.Fields(immutable[typeName]), key)
}

var immutable = map[string]string{
	"StatefulSetSpec":    "selector serviceName podManagementPolicy volumeClaimTemplates",
	"DeploymentSpec":     "selector",
	"DaemonSetSpec":      "selector",
	"ReplicaSetSpec":     "selector",
	"ServiceSpec":        "clusterIP loadBalancerClass",
	"StorageClass":       "provisioner parameters reclaimPolicy volumeBindingMode",
	"RoleBinding":        "roleRef",
	"ClusterRoleBinding": "roleRef",
	"PriorityClass":      "value preemptionPolicy",
	"RuntimeClass":       "handler",
	"IngressClassSpec":   "controller",
	"CSIDriverSpec":      "attachRequired volumeLifecycleModes",
}

// immutableSpec has the same for types that can be changed where they are part of a template.
var immutableSpec = map[string]string{
	"Job":                   "selector template completionMode podFailurePolicy",
	"PersistentVolumeClaim": "accessModes storageClassName volumeMode volumeName selector dataSource dataSourceRef",
	"PersistentVolume":      "csi nfs local hostPath iscsi volumeMode",
}
