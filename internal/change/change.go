// Package change is the only code that changes a cluster. It alters the immutable fields of a StatefulSet by deleting
// it without its pods and creating it again, and grows the claims that it made.
//
// A run goes from what is observed, through a plan that is a pure function of that, to a journal in the cluster, and only
// then to writes. Every step first looks at the cluster, so any step can be repeated, from any machine. The only things
// ever deleted are the StatefulSet, with the Orphan policy, and the journal.
package change

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/squall-k8s/squall/internal/profile"
)

// Request is what the user asked for. Exactly one of Size and File is set.
type Request struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Size is for the claim template called Template, which may be left empty if there is only one.
	Size     *resource.Quantity `json:"size,omitempty"`
	Template string             `json:"template,omitempty"`
	// File is the StatefulSet as it should be.
	File *unstructured.Unstructured `json:"file,omitempty"`
	// Source is the StatefulSet as its Argo CD or Flux owner would apply it, if the user has shown that.
	Source *unstructured.Unstructured `json:"source,omitempty"`
	// NoPause leaves every owner running.
	NoPause bool `json:"noPause,omitempty"`
}

// Timings bound every wait.
type Timings struct {
	// Lease is how long a run must have been silent before another takes over.
	Lease time.Duration
	// Poll is the longest pause between two looks at the cluster.
	Poll time.Duration
	// Retry is how long a request is repeated while the API server fails.
	Retry time.Duration
	// Settle is how long controllers get to release, adopt and ready the pods.
	Settle time.Duration
	// Expansion is how long the claims get to grow.
	Expansion time.Duration
	// FileSystem is how long a kubelet gets to grow a mounted file system, before that is taken to need a restart.
	FileSystem time.Duration
}

// DefaultTimings suit a real cluster. A kubelet looks at each pod's volumes every 60 to 90 s.
func DefaultTimings() Timings {
	return Timings{
		Lease: 10 * time.Second, Poll: 500 * time.Millisecond, Retry: 15 * time.Second,
		Settle: 2 * time.Minute, Expansion: 10 * time.Minute, FileSystem: 2 * time.Minute,
	}
}

// Changer changes StatefulSets in one cluster, one at a time.
type Changer struct {
	// Progress is told of each step. It is never called while the pods have no owner, when a blocked terminal would cost time.
	Progress func(Event)

	client   kubernetes.Interface
	dynamic  dynamic.Interface
	profiles profile.Set
	timings  Timings
	// discovered holds the answers of discovery, by path.
	discovered map[string][]byte
}

// Event is a step of a run.
type Event struct {
	Step Step
	// Claim is set for Growing, Object for Pausing and Unpausing, and Holder for Waiting.
	Claim  Claim
	Object Ref
	Holder string
}

// Step is what a run is doing.
type Step uint8

// The steps.
const (
	Waiting Step = iota
	Journaled
	Pausing
	Growing
	Replacing
	Verifying
	Unpausing
)

// New connects to a cluster. The profiles are the user's own, which go before the built-in ones.
func New(config *rest.Config, profiles profile.Set, timings Timings) (*Changer, error) {
	config = rest.CopyConfig(config)
	// client-go's five requests a second would keep the pods waiting for their owner. Warnings may quote the manifest.
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	if config.Timeout == 0 {
		config.Timeout = 15 * time.Second
	}
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("connect to the cluster: %w", err)
	}
	untyped, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("connect to the cluster: %w", err)
	}
	return &Changer{
		Progress: func(Event) {}, client: client, dynamic: untyped, profiles: profiles.WithBuiltIn(), timings: timings, discovered: map[string][]byte{},
	}, nil
}
