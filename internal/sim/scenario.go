// Package sim plays a failure forward the way Kubernetes would. Each file mirrors one controller, and they
// meet in a queue of timed events. When the queue is empty, whatever still waits is stuck until someone acts,
// and what it waits for is the cause.
package sim

import (
	"time"

	"github.com/squall-k8s/squall/internal/cluster"
)

// Mode is what happens to the targets at time 0.
type Mode string

// The modes.
const (
	// Crash silences the machines. Their Node objects remain.
	Crash Mode = "crash"
	// Delete removes the machines, their disks and their Node objects.
	Delete Mode = "delete"
	// Fence is Crash with the out-of-service taint.
	Fence Mode = "fence"
	// Drain cordons the nodes, then drains each in name order.
	Drain Mode = "drain"
	// Replace is Delete, after which fresh nodes join.
	Replace Mode = "replace"
	// Reboot is Crash, after which the same nodes return.
	Reboot Mode = "reboot"
)

// Modes lists the modes.
func Modes() []Mode { return []Mode{Crash, Delete, Fence, Drain, Replace, Reboot} }

// Defaults for a Scenario.
const (
	DefaultAfter   = 2 * time.Minute
	DefaultTimeout = 2 * time.Minute
)

// Scenario is one failure.
type Scenario struct {
	Mode Mode
	// Nodes are in order and distinct.
	Nodes []cluster.NodeID
	// After is when nodes return or join, for Reboot and Replace.
	After time.Duration
	// Timeout is how long Drain waits on one node. With 0 it waits for ever, as kubectl does by default.
	Timeout time.Duration
}

// destroys reports whether the targets' disks are gone.
func (m Mode) destroys() bool { return m == Delete || m == Replace }
