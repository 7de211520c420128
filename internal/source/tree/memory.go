package tree

import (
	"context"
	"fmt"
	"runtime/metrics"
	"time"
)

// maxRenderBytes bounds what rendering adds to the heap. Each renderer has limits of its own, but they multiply, and
// kustomize has none: every one of its patches can double an object.
const maxRenderBytes = 2 << 30

// withinMemory runs render, and returns as soon as that has taken more than most bytes. A library that cannot be
// interrupted goes on in the background then, so the error must end the command.
func withinMemory[T any](ctx context.Context, what string, most uint64, render func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var result, none T
	done, limit := make(chan error, 1), heapBytes()+most
	go func() {
		var err error
		result, err = render(ctx)
		done <- err
	}()
	for ticks := time.Tick(20 * time.Millisecond); ; {
		select {
		case err := <-done:
			return result, err
		case <-ticks:
			if heapBytes() > limit {
				return none, fmt.Errorf("rendering %s takes more than %d MiB of memory\nlook for a patch, replacement or variable that multiplies an object, or name a smaller part", what, most>>20)
			}
		}
	}
}

func heapBytes() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}
