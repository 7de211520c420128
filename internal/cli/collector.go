package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// PaceCollector lets the heap grow by a fixed amount between collections, or by half once it is large. Go's own
// doubling collects again and again for a small cluster, and takes twice the memory that a large one needs.
func PaceCollector() {
	const leastGrowth, leastPercent, mostPercent = 96 << 20, 45, 1600
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(min(max(int(leastGrowth*100/max(live[0].Value.Uint64(), 1)), leastPercent), mostPercent))
	// The next collection finds this unreachable. It is too large to share a block with something that is not.
	runtime.AddCleanup(new([32]byte), func(struct{}) { PaceCollector() }, struct{}{})
}
