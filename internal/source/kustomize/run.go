package kustomize

import (
	"errors"
	"log"
	"os"
	"runtime"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/squall-k8s/squall/internal/source/dump"
	"github.com/squall-k8s/squall/internal/source/render"
)

// run builds a directory in memory. Kustomize cannot be interrupted, so it is left behind if the context ends.
func (p *plan) run(dir string) ([]render.Object, error) {
	var out render.Output
	done := make(chan error, 1)
	go func() { done <- p.runAlone(dir, &out) }()
	select {
	case <-p.ctx.Done():
		return nil, p.ctx.Err()
	case err := <-done:
		p.out.Problems = append(p.out.Problems, out.Problems...)
		return out.Objects, err
	}
}

func (p *plan) runAlone(dir string, out *render.Output) (err error) {
	render.KustomizeGlobals.Lock()
	defer render.KustomizeGlobals.Unlock()
	restore, err := silence()
	if err != nil {
		return err
	}
	defer restore()
	if p.ownSchema {
		defer openapi.ResetOpenAPI()
	}
	defer func() {
		// What it panics with may quote a Secret.
		if recover() != nil {
			err = errors.New("kustomize crashed on it")
		}
	}()

	// The default options allow only the built-in plugins.
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone
	built, err := krusty.MakeKustomizer(options).Run(p.memory, dir)
	if err == nil {
		err = p.collect(built, dir, out)
	}
	if err != nil {
		return tidy(err)
	}
	return nil
}

func (p *plan) collect(built resmap.ResMap, dir string, out *render.Output) error {
	for _, res := range built.Resources() {
		from, err := p.takeOrigin(res, dir)
		if err != nil {
			return err
		}
		text, err := res.MarshalJSON()
		if err != nil {
			return err
		}
		out.AddMade(dump.ParseRendered(text, from.Origin), from.Trail, from.Doubt)
	}
	return nil
}

// silence discards kustomize's warnings, which it writes to os.Stderr and to the standard logger with no way to
// turn them off. Whoever holds the file already writes on undisturbed.
func silence() (restore func(), err error) {
	null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	stderr, logged := os.Stderr, log.Writer()
	os.Stderr = null
	log.SetOutput(noExit{})
	return func() {
		os.Stderr = stderr
		log.SetOutput(logged)
		_ = null.Close() // nothing was kept
	}, nil
}

// noExit discards a log, and turns log.Fatal, which kustomize calls on some input, into a panic that can be recovered.
type noExit struct{}

func (noExit) Write(text []byte) (int, error) {
	var callers [8]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(1, callers[:])])
	for more := true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); strings.HasPrefix(frame.Function, "log.Fatal") {
			panic(frame.Function)
		}
	}
	return len(text), nil
}
