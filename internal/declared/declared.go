// Package declared holds what a cluster cannot tell and its users can: what fails together, what stands outside,
// and what they have decided to accept. It is the config file, parsed.
package declared

import (
	"time"

	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/profile"
)

// Settings is a parsed config. The zero value is an empty one.
type Settings struct {
	// Path is the file that it came from, or "".
	Path string
	// Timings holds valid values by timing.Setting key.
	Timings  map[string]string
	Domains  []DomainKind
	Machines []Machine
	Consoles []Console
	// Repair says which dead nodes are replaced with no one's help. With nil, that is told from the cluster.
	Repair   *Repair
	Targets  []Target
	RPOs     []RPO
	Waivers  []Waiver
	Profiles profile.Set
	Topology Topology

	EtcdBackups EtcdBackups
}

// DomainKind is one way in which machines fail together, such as hypervisor, rack or site.
type DomainKind struct {
	// Name is the first half of a target, as in hypervisor/pve2.
	Name string
	// Label, if set, is a node label whose every value is a domain.
	Label   string
	Domains []Domain
	Line    int
}

// Domain is one hypervisor, rack or site.
type Domain struct {
	Name string
	// Members are targets: node/NAME, zone/NAME, label/KEY=VALUE, external/NAME, or another domain as KIND/NAME.
	// The name of a node may hold the wildcards of path.Match. No domain contains itself.
	Members []Member
	// Guests are the names of the virtual machines on a hypervisor. Any may be a node or an outside machine.
	Guests []string
}

// Member is a target in a domain, with the line that names it.
type Member struct {
	Target string
	Line   int
}

// Machine is a machine outside the cluster. The domains that it is in list it as a member.
type Machine struct {
	Name string
	// Hosts are the names and addresses by which workloads and volumes know it, in lower case. Machines that
	// share a host stand in for one another.
	Hosts []string
	// Provides is what it does for the cluster as a whole.
	Provides []Duty
	// UsedBy names workloads that need it although nothing that squall reads says so.
	UsedBy []Selector
	Line   int
}

// Duty is something that an outside machine does for the cluster.
type Duty string

// The duties.
const (
	// Etcd makes it a voting member of the cluster's etcd.
	Etcd Duty = "etcd"
	// Datastore is the SQL database of k3s.
	Datastore Duty = "datastore"
	// APIEndpoint is the load balancer through which nodes reach the API servers.
	APIEndpoint Duty = "api-endpoint"
	// IngressEndpoint is the load balancer in front of the ingress controllers.
	IngressEndpoint Duty = "ingress-endpoint"
)

// Repair overrides what squall would conclude of self-healing nodes.
type Repair struct {
	// Nodes are targets, as in Domain.Members. With none, no node is repaired.
	Nodes []Member
}

// Selector names objects. An empty field matches anything, and each may hold the wildcards of path.Match.
type Selector struct {
	// Kind is matched without regard to case.
	Kind, Namespace, Name string
}

// Target is how long the workloads that it selects may be down after one failure.
type Target struct {
	Selector
	Recovery time.Duration
	Line     int
}

// Waiver accepts the findings of one rule for the objects that it selects.
type Waiver struct {
	Selector
	Rule   finding.Rule
	Reason string
	// Expires is the last day on which it holds, at midnight UTC, or zero.
	Expires time.Time
	// Line is 0 for a waiver from an annotation.
	Line int
}
