package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// PaceCollector spends memory on collecting less often, up to what a gibibyte holds with the program itself. Go's own
// doubling collects again and again for a small cluster, and takes twice the memory that a large one needs.
func PaceCollector() {
	const leastGrowth, leastPercent, mostPercent, comfortable = 96 << 20, 150, 1600, 860 << 20
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(samples)
	live := int64(max(samples[0].Value.Uint64(), 1))
	debug.SetGCPercent(int(min(max(leastGrowth*100/live, leastPercent), mostPercent)))
	debug.SetMemoryLimit(max(comfortable, live*3/2))
	// The next collection finds this unreachable. It is too large to share a block with something that is not.
	runtime.AddCleanup(new([32]byte), func(struct{}) { PaceCollector() }, struct{}{})
}
