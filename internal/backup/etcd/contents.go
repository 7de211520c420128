package etcd

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Contents is what a restored etcd holds. No value is in it, and of the keys only the resources that they begin with.
type Contents struct {
	Revision int64
	// StorageVersion is "" before etcd 3.6.
	StorageVersion string
	// Keys counts them all, and Kinds the Kubernetes objects among them, with the most numerous first.
	Keys  int
	Kinds []Kind
	// EncryptionKeys are those of the API server that some object needs.
	EncryptionKeys []EncryptionKey
	// ClusterUID is that of the namespace kube-system.
	ClusterUID string
	// Heartbeat is when the control plane last renewed a Lease, and Stamp the newest time of any object.
	Heartbeat, Stamp time.Time
	Members          []Peer
	// Alarms come back with a restore. So does Auth, etcd's own users and roles.
	Alarms []string
	Auth   bool
}

// Kind counts the objects of one resource. Name is "" if none of them could be read.
type Kind struct {
	Resource, Name   string
	Count, Encrypted int
}

// EncryptionKey is a provider, and the name of its key or KMS plugin, as in an EncryptionConfiguration.
type EncryptionKey struct{ Provider, Name string }

// Peer is a member of the cluster that was saved.
type Peer struct {
	Name      string
	PeerURLs  []string
	IsLearner bool
}

// Objects counts the Kubernetes objects.
func (c *Contents) Objects() (count int) {
	for _, kind := range c.Kinds {
		count += kind.Count
	}
	return count
}

// Secrets counts the Secrets, and those of them that are encrypted.
func (c *Contents) Secrets() (count, encrypted int) {
	for _, kind := range c.Kinds {
		if kind.Resource == "secrets" {
			return kind.Count, kind.Encrypted
		}
	}
	return 0, 0
}

const (
	protobufMagic  = "k8s\x00"
	encryptedMagic = "k8s:enc:"
	// maxKinds keeps keys that only look like those of Kubernetes from filling the report.
	maxKinds = 5000
)

var (
	resourceKey     = regexp.MustCompile(`^/(?:registry|kubernetes\.io|openshift\.io)/(?:([a-z0-9-]+\.[a-z0-9.-]+)/)?(services/specs|services/endpoints|[a-z0-9]+)/(.+)`)
	encryptedPrefix = regexp.MustCompile(`^k8s:enc:([a-z0-9]{1,20}):(v\d+):([ -9;-~]{1,253}):`)
	kindName        = regexp.MustCompile(`^[A-Z][A-Za-z0-9]{0,62}$`)
)

// resourceOf returns "" for a key that is not an object's.
func resourceOf(key []byte) (resource, name string) {
	match := resourceKey.FindSubmatch(key)
	if match == nil {
		return "", ""
	}
	switch resource = string(match[2]); resource {
	case "masterleases", "peerserverleases", "ranges": // the API server's own books
		return "", ""
	case "minions":
		resource = "nodes"
	case "services/specs":
		resource = "services"
	case "services/endpoints":
		resource = "endpoints"
	case "controllers":
		resource = "replicationcontrollers"
	case "ingress":
		resource = "ingresses"
	}
	return strings.TrimSuffix(resource+"."+string(match[1]), "."), string(match[3])
}

// census adds up keys and values.
type census struct {
	Contents
	// latest is the last moment that a snapshot can have been taken at. A later time is some machine's wrong clock.
	latest time.Time
	kinds  map[string]Kind
}

func (c *census) add(key, value []byte) {
	c.Keys++
	resource, name := resourceOf(key)
	kind, known := c.kinds[resource]
	if resource == "" || !known && len(c.kinds) == maxKinds {
		return
	}
	kind.Resource, kind.Count = resource, kind.Count+1
	if bytes.HasPrefix(value, []byte(encryptedMagic)) {
		kind.Encrypted++
		kind.Name = cmp.Or(kind.Name, map[string]string{"secrets": "Secret", "configmaps": "ConfigMap"}[resource])
		c.needs(value)
	} else if object, raw := decodeObject(value); kindName.MatchString(object.Kind) {
		kind.Name = object.Kind
		c.note(&c.Stamp, object.CreationTimestamp.Time)
		if resource == "namespaces" && name == metav1.NamespaceSystem {
			c.ClusterUID = string(object.UID)
		}
		var lease coordinationv1.Lease
		if resource == "leases" && lease.Unmarshal(raw) == nil && lease.Spec.RenewTime != nil {
			if c.note(&c.Stamp, lease.Spec.RenewTime.Time); lease.Namespace == metav1.NamespaceSystem {
				c.note(&c.Heartbeat, lease.Spec.RenewTime.Time)
			}
		}
	}
	c.kinds[resource] = kind
}

func (c *census) note(newest *time.Time, t time.Time) {
	if t.After(*newest) && !t.After(c.latest) {
		*newest = t.UTC()
	}
}

func (c *census) needs(value []byte) {
	match := encryptedPrefix.FindSubmatch(value)
	if match == nil || len(c.EncryptionKeys) == maxKinds {
		return
	}
	key := EncryptionKey{string(match[1]), string(match[3])}
	if key.Provider == "kms" {
		key.Provider += " " + string(match[2])
	}
	if !slices.Contains(c.EncryptionKeys, key) {
		c.EncryptionKeys = append(c.EncryptionKeys, key)
	}
}

func (c *census) finish() *Contents {
	c.Kinds = slices.SortedFunc(maps.Values(c.kinds), func(a, b Kind) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Resource, b.Resource)) })
	return &c.Contents
}

// decodeObject reads the kind and metadata of a built-in object, whose protobuf it also returns, or of a custom one.
// It returns no kind for anything else.
func decodeObject(value []byte) (object metav1.PartialObjectMetadata, raw []byte) {
	wrapped, builtIn := bytes.CutPrefix(value, []byte(protobufMagic))
	var envelope runtime.Unknown
	switch {
	case builtIn && envelope.Unmarshal(wrapped) == nil && object.Unmarshal(envelope.Raw) == nil:
		object.Kind = envelope.Kind
		return object, envelope.Raw
	case !builtIn && json.Unmarshal(value, &object) == nil:
		return object, nil
	}
	return metav1.PartialObjectMetadata{}, nil
}
