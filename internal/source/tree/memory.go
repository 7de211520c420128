package tree

import (
	"context"
	"errors"
	"fmt"
	"runtime/metrics"
	"time"

	"github.com/squall-k8s/squall/internal/workers"
)

// maxRenderBytes bounds what rendering adds to the heap. Each renderer has limits of its own, but they multiply, and
// kustomize has none: every one of its patches can double an object.
const maxRenderBytes = 2 << 30

// ErrRunaway must end the process: a library that cannot be interrupted goes on taking memory in the background.
var ErrRunaway = errors.New("look for a patch, replacement or variable that multiplies an object, or name a smaller part")

// withinMemory runs render, and returns ErrRunaway as soon as that has taken more than most bytes.
func withinMemory[T any](ctx context.Context, what string, most uint64, render func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var result, none T
	done, limit := make(chan struct{}), heapBytes()+most
	rendering, _ := workers.New(ctx, 1)
	rendering.Go(func() (err error) {
		defer close(done)
		result, err = render(ctx)
		return err
	})
	for ticks := time.Tick(20 * time.Millisecond); ; {
		select {
		case <-done:
			return result, rendering.Wait()
		case <-ticks:
			if heapBytes() > limit {
				return none, fmt.Errorf("rendering %s takes more than %d MiB of memory\n%w", what, most>>20, ErrRunaway)
			}
		}
	}
}

func heapBytes() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}
