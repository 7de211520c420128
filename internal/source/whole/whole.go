// Package whole keeps a cluster's objects as they are, of every kind, for comparing with their manifests. They can
// hold secrets in variables and settings, so nothing here is fit to show. Secrets themselves are never kept.
package whole

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/dump"
	"github.com/squall-k8s/squall/internal/source/live"
)

// Cluster is an object.WholeSink. Its Set holds the trimmed objects too.
type Cluster struct {
	object.Set
	// HelmReleases says to keep what Helm's release Secrets say was installed.
	HelmReleases bool

	// catalog is nil for a saved cluster.
	catalog *live.Catalog
	// typed says that objects come decoded, with no Keep before.
	typed bool

	mu       sync.Mutex
	objects  map[object.ID]*Object
	listed   map[scope]bool
	releases map[object.Key]*Release
	// homes holds the namespaces in which anything was seen.
	homes map[string]bool
}

type scope struct {
	schema.GroupKind
	namespace string
}

// Object is one of a cluster's.
type Object struct {
	object.ID
	APIVersion string
	JSON       []byte
	Meta       Meta
	converted  []*Object
}

// As returns the object in an API version, if Convert has got it so, and otherwise as it is.
func (o *Object) As(apiVersion string) *Object {
	if i := slices.IndexFunc(o.converted, func(other *Object) bool { return other.APIVersion == apiVersion }); i >= 0 {
		return o.converted[i]
	}
	return o
}

// Meta is the part of an object's metadata that tells who made it.
type Meta struct {
	Namespace         string            `json:"namespace"`
	Name              string            `json:"name"`
	ResourceVersion   string            `json:"resourceVersion"`
	DeletionTimestamp string            `json:"deletionTimestamp"`
	Labels            map[string]string `json:"labels"`
	Annotations       map[string]string `json:"annotations"`
	OwnerReferences   []struct{}        `json:"ownerReferences"`
	ManagedFields     []Manager         `json:"managedFields"`
}

// Manager is an entry of managedFields.
type Manager struct {
	Name        string `json:"manager"`
	Operation   string `json:"operation"`
	Subresource string `json:"subresource"`
	Share       share  `json:"fieldsV1"`
}

// share is how many fields a manager owns.
type share int

func (s *share) UnmarshalJSON(text []byte) error {
	*s = share(bytes.Count(text, []byte(`"f:`)))
	return nil
}

var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// Decode fills the fields of value that the object has, as far as they fit.
func Decode[T any](text []byte) (value T) {
	_ = json.Unmarshal(text, &value, lenient, jsonv1.ReportErrorsWithLegacySemantics(true)) // which goes on past a field of another type
	return value
}

// MetaOf returns an object's metadata.
func MetaOf(text []byte) Meta {
	return Decode[struct {
		Metadata Meta `json:"metadata"`
	}](text).Metadata
}

// records holds the kinds that only controllers make, and that are too many to keep.
var records = strings.Fields(`Event Event.events.k8s.io Node Lease.coordination.k8s.io ControllerRevision.apps CSINode.storage.k8s.io
	VolumeAttachment.storage.k8s.io CSIStorageCapacity.storage.k8s.io CertificateSigningRequest.certificates.k8s.io IPAddress.networking.k8s.io
	ResourceSlice.resource.k8s.io CiliumEndpoint.cilium.io CiliumIdentity.cilium.io PodVolumeBackup.velero.io PolicyReport.wgpolicyk8s.io`)

// isNumerous reports whether a kind is mostly made by controllers. Only its objects with no owner are kept.
func isNumerous(kind schema.GroupKind) bool {
	return object.ID{Group: kind.Group, Kind: kind.Kind}.Is(object.Pods, object.ReplicaSets, object.EndpointSlices)
}

// Wants leaves out what Add keeps.
func (c *Cluster) Wants(kind schema.GroupKind) bool {
	return !slices.Contains(records, kind.String()) && !isNumerous(kind)
}

// Add keeps a live cluster's bare pods whole, which spares listing all pods a second time.
func (c *Cluster) Add(kind object.Kind, obj object.Object) error {
	if info := kind.Info(); c.typed && isNumerous(info.GroupKind()) && len(obj.GetOwnerReferences()) == 0 {
		if text, err := jsonv1.Marshal(obj); err == nil {
			c.Keep(metav1.TypeMeta{APIVersion: info.GroupVersion().String(), Kind: info.Kind}, text)
		}
	}
	return c.Set.Add(kind, obj)
}

// Forget drops what Add has kept of a kind.
func (c *Cluster) Forget(kind object.Kind) {
	c.Set.Forget(kind)
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.objects, func(id object.ID, _ *Object) bool { return id.Is(kind) })
}

// Keep keeps the newer of two copies.
func (c *Cluster) Keep(objectType metav1.TypeMeta, text []byte) {
	kind := objectType.GroupVersionKind().GroupKind()
	if kind == (schema.GroupKind{Kind: "Secret"}) {
		c.keepRelease(text)
		return
	}
	if slices.Contains(records, kind.String()) || isNumerous(kind) && bytes.Contains(text, []byte(`"ownerReferences"`)) {
		return
	}
	meta := MetaOf(text)
	o := &Object{object.ID{Group: kind.Group, Kind: kind.Kind, Namespace: meta.Namespace, Name: meta.Name}, objectType.APIVersion, dump.WithType(text, objectType), meta, nil}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch old := c.objects[o.ID]; {
	case c.typed && old != nil && old.APIVersion != o.APIVersion:
		old.converted = append(old.converted, o)
	case o.Name != "" && (old == nil || o.newerThan(old)):
		put(&c.objects, o.ID, o)
		put(&c.homes, o.Namespace, true)
	}
	if !c.typed {
		put(&c.listed, scope{kind, ""}, true)
	}
}

// newerThan settles a tie by the bytes, so that the order of reading does not matter.
func (o *Object) newerThan(other *Object) bool {
	version := func(o *Object) uint64 {
		n, _ := strconv.ParseUint(o.Meta.ResourceVersion, 10, 64) // a copy with none is the oldest
		return n
	}
	return cmp.Or(cmp.Compare(version(o), version(other)), bytes.Compare(o.JSON, other.JSON)) > 0
}

func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

// SpeakFor records a list.
func (c *Cluster) SpeakFor(kind schema.GroupKind, namespace string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	put(&c.listed, scope{kind, namespace}, true)
}

// Get returns an object, or nil.
func (c *Cluster) Get(id object.ID) *Object { return c.objects[id] }

// Objects returns them all, in order of namespace and name.
func (c *Cluster) Objects() []*Object {
	return slices.SortedFunc(maps.Values(c.objects), func(a, b *Object) int { return a.Compare(b.ID) })
}
