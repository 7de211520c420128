// Package timing holds the delays and thresholds that a simulation runs on, and where each came from.
package timing

import (
	"errors"
	"math"
	"strconv"
	"time"
)

// Delays that Kubernetes does not let an operator change.
const (
	// PodGCPeriod and PodGCQuarantine are from pkg/controller/podgc.
	PodGCPeriod     = 20 * time.Second
	PodGCQuarantine = 40 * time.Second
	// ForceDetachAfter is from pkg/controller/volume/attachdetach.
	ForceDetachAfter = 6 * time.Minute
	// SchedulerFlushPeriod is how often the scheduler looks for pods that have waited too long.
	SchedulerFlushPeriod = 30 * time.Second
	// EvictionRetry is how long kubectl drain waits after a refusal.
	EvictionRetry = 5 * time.Second
	// DefaultLease is how long a silent controller manager keeps its lead.
	DefaultLease = 15 * time.Second
	// Longest bounds every delay, so that sums of them cannot overflow.
	Longest = 10 * 365 * 24 * time.Hour
)

// Seconds converts a count from the API, which has no upper limit.
func Seconds(n int64) time.Duration {
	return time.Duration(min(max(n, 0), int64(Longest/time.Second))) * time.Second
}

// Timings are the settings of one cluster.
type Timings struct {
	NodeMonitorGracePeriod, NodeMonitorPeriod time.Duration
	// The rates are in nodes per second.
	NodeEvictionRate, SecondaryNodeEvictionRate float64
	LargeClusterSizeThreshold                   int
	UnhealthyZoneThreshold                      float64
	DisableForceDetachOnTimeout                 bool
	// DefaultToleration is what admission gives a pod that says nothing of unreachable nodes.
	DefaultToleration time.Duration
	// UnschedulableRetry is how long the scheduler leaves a pod that no event wakes.
	UnschedulableRetry time.Duration
	// PodStart, PodStop and VolumeAttach are what a cluster cannot tell.
	PodStart, PodStop, VolumeAttach time.Duration
	// NodeRepair is how long a dead self-healing node stays, and NodeJoin how long its successor then takes.
	NodeRepair, NodeJoin time.Duration
	// Failover is how long a standby takes to become the primary, once that is decided.
	Failover time.Duration
	// LoadBalancerCheck is how long a load balancer goes on sending to a node that has no pod left.
	LoadBalancerCheck time.Duration

	// Changed lists the settings that are not defaults.
	Changed []Change
}

// Change is a setting that was taken from a flag or from the config.
type Change struct {
	Setting, Value string
	FromFlag       bool
}

// Setting is one way to change Timings.
type Setting struct {
	// Key is its name in the config, and Flag its name on the control plane, if it has one.
	Key, Flag string
	set       func(t *Timings, value string) error
}

// Settings lists what can be changed.
func Settings() []Setting {
	return []Setting{
		{"nodeMonitorGracePeriod", "node-monitor-grace-period", func(t *Timings, v string) error { return duration(&t.NodeMonitorGracePeriod, v) }},
		{"nodeMonitorPeriod", "node-monitor-period", func(t *Timings, v string) error { return duration(&t.NodeMonitorPeriod, v) }},
		{"nodeEvictionRate", "node-eviction-rate", func(t *Timings, v string) error { return number(&t.NodeEvictionRate, v) }},
		{"secondaryNodeEvictionRate", "secondary-node-eviction-rate", func(t *Timings, v string) error { return number(&t.SecondaryNodeEvictionRate, v) }},
		{"largeClusterSizeThreshold", "large-cluster-size-threshold", func(t *Timings, v string) error { return count(&t.LargeClusterSizeThreshold, v) }},
		{"unhealthyZoneThreshold", "unhealthy-zone-threshold", func(t *Timings, v string) error { return number(&t.UnhealthyZoneThreshold, v) }},
		{"disableForceDetachOnTimeout", "disable-force-detach-on-timeout", func(t *Timings, v string) error { return boolean(&t.DisableForceDetachOnTimeout, v) }},
		{"defaultUnreachableTolerationSeconds", "default-unreachable-toleration-seconds", func(t *Timings, v string) error { return seconds(&t.DefaultToleration, v) }},
		{"podMaxInUnschedulablePodsDuration", "", func(t *Timings, v string) error { return duration(&t.UnschedulableRetry, v) }},
		{"podStart", "", func(t *Timings, v string) error { return duration(&t.PodStart, v) }},
		{"podStop", "", func(t *Timings, v string) error { return duration(&t.PodStop, v) }},
		{"volumeAttach", "", func(t *Timings, v string) error { return duration(&t.VolumeAttach, v) }},
		{"nodeRepair", "", func(t *Timings, v string) error { return duration(&t.NodeRepair, v) }},
		{"nodeJoin", "", func(t *Timings, v string) error { return duration(&t.NodeJoin, v) }},
		{"failover", "", func(t *Timings, v string) error { return duration(&t.Failover, v) }},
		{"loadBalancerCheck", "", func(t *Timings, v string) error { return duration(&t.LoadBalancerCheck, v) }},
	}
}

// Check reports whether value is valid for the setting.
func (s Setting) Check(value string) error { return s.set(new(Timings), value) }

// Resolve takes each setting from flags, else from config, else from the defaults of a Kubernetes minor version.
func Resolve(minor int, flags, config map[string]string) Timings {
	t := Timings{
		NodeMonitorGracePeriod: 50 * time.Second, NodeMonitorPeriod: 5 * time.Second,
		NodeEvictionRate: 0.1, SecondaryNodeEvictionRate: 0.01, LargeClusterSizeThreshold: 50, UnhealthyZoneThreshold: 0.55,
		DefaultToleration: 5 * time.Minute, UnschedulableRetry: 5 * time.Minute,
		PodStart: time.Second, PodStop: time.Second, VolumeAttach: time.Second,
		NodeRepair: 10 * time.Minute, NodeJoin: 2 * time.Minute, Failover: 10 * time.Second, LoadBalancerCheck: 30 * time.Second,
	}
	if minor < 32 {
		t.NodeMonitorGracePeriod = 40 * time.Second
	}
	for _, s := range Settings() {
		if value, ok := flags[s.Flag]; ok && s.Flag != "" && s.set(&t, value) == nil {
			t.Changed = append(t.Changed, Change{"--" + s.Flag, value, true})
		} else if value, ok := config[s.Key]; ok && s.set(&t, value) == nil {
			t.Changed = append(t.Changed, Change{s.Key, value, false})
		}
	}
	return t
}

// Detection is the expected time from a node's failure until it is marked not Ready. The grace period runs
// from the last heartbeat, and the controller notices on its next poll.
func (t *Timings) Detection() time.Duration { return t.NodeMonitorGracePeriod + t.NodeMonitorPeriod/5 }

func duration(field *time.Duration, value string) error {
	d, err := Parse(value)
	if err == nil {
		*field = d
	}
	return err
}

func seconds(field *time.Duration, value string) error {
	var n int
	err := count(&n, value)
	if err == nil {
		*field = Seconds(int64(n))
	}
	return err
}

func count(field *int, value string) error {
	n, err := strconv.Atoi(value)
	if err != nil || n < 0 {
		return errors.New("want a whole number, 0 or more")
	}
	*field = n
	return nil
}

func number(field *float64, value string) error {
	f, err := strconv.ParseFloat(value, 64)
	if err != nil || f < 0 || math.IsNaN(f) || math.IsInf(f, 0) {
		return errors.New("want a number, 0 or more")
	}
	*field = f
	return nil
}

func boolean(field *bool, value string) error {
	b, err := strconv.ParseBool(value)
	if err != nil {
		return errors.New("want true or false")
	}
	*field = b
	return nil
}
