// Package dump reads a saved cluster: kubectl's JSON and YAML, squall's snapshots, and support bundles, as
// files, directories, archives or a stream. It holds a few objects at a time, whatever the size of the input,
// except that items with no kind wait for their list to name it.
package dump

import (
	"bufio"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/userfile"
	"github.com/squall-k8s/squall/internal/workers"
)

// Limits on input. Past one, the file is refused with a problem that names the limit.
const (
	// MaxObjectBytes bounds one object, and one line. The API server itself takes no more than 3 MiB.
	MaxObjectBytes = 32 << 20
	// MaxValues bounds the keys and entries of one object.
	MaxValues = 2_000_000
	// MaxNesting bounds archives and compressed files within one another.
	MaxNesting = 4
	// MaxExpansion bounds how many times its own size a compressed file may unpack to, past the first MaxObjectBytes.
	MaxExpansion = 500
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// Read adds the objects under each path to sink. What cannot be read is reported to the sink's coverage and
// the rest goes on. An error means that a path does not exist, or that ctx ended.
func Read(ctx context.Context, paths []string, stdin io.Reader, sink object.Sink) error {
	return ReadWith(ctx, paths, stdin, nil, sink)
}

// ReadWith is Read, and adds documents as well.
func ReadWith(ctx context.Context, paths []string, stdin io.Reader, documents []Document, sink object.Sink) error {
	r := newReader(ctx, sink)
	var err error
	r.run(func() {
		for _, path := range paths {
			if err = r.path(path, stdin); err != nil {
				return
			}
		}
		r.emitDocuments(documents)
	})
	r.reportUnresolved()
	r.reportUnrendered()
	r.reportUnanswered(len(documents) > 0)
	return errors.Join(err, ctx.Err())
}

func newReader(ctx context.Context, sink object.Sink) *reader {
	return &reader{ctx: ctx, sink: sink, options: decodeOptions(), foreign: map[*file]int{}, unresolved: map[string]object.Problem{}}
}

// run decodes all that split emits.
func (r *reader) run(split func()) {
	r.batches = make(chan *batch, runtime.GOMAXPROCS(0))
	group, _ := workers.New(r.ctx, -1)
	for range runtime.GOMAXPROCS(0) {
		group.Go(r.decodeBatches)
	}
	group.Go(func() error {
		defer close(r.batches)
		split()
		r.flush()
		return nil
	})
	_ = group.Wait() // each file has its own problems
	r.reportForeign()
}

// reportUnanswered names the paths that gave nothing. An empty List is what kubectl prints for a kind with no
// objects, so it is a fair answer beside other input, but not alone.
func (r *reader) reportUnanswered(anyAnswered bool) {
	anyAnswered = anyAnswered || slices.ContainsFunc(r.named, func(in *input) bool { return in.answered.Load() })
	for _, in := range r.named {
		if !in.answered.Load() && (!anyAnswered || !in.heldList.Load()) {
			r.report(in.file(in.name), 0, errors.New("it holds no Kubernetes objects"))
		}
	}
}

// reader splits files into objects on one goroutine, and decodes them on all cores.
type reader struct {
	ctx     context.Context
	sink    object.Sink
	options json.Options
	firsts  recent[object.First]
	named   []*input
	filling *batch
	batches chan *batch
	spare   sync.Pool
	// compacted is where the splitter writes an item.
	compacted []byte
	// buffers has one for each level of nesting, and one for the text at the bottom.
	buffers [MaxNesting + 2]*bufio.Reader

	mu sync.Mutex
	// foreign has the first line of each file that holds something other than an object.
	foreign map[*file]int
	// unresolved has the first object that each variable breaks.
	unresolved map[string]object.Problem
	unrendered []unrendered
}

func (r *reader) path(path string, stdin io.Reader) error {
	in := &input{name: path}
	if path == Stdin {
		in.name = "standard input"
		r.named = append(r.named, in)
		r.read(in.file(in.name), stdin)
		return nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return userfile.Unreadable(path, err)
	}
	r.named = append(r.named, in)
	if !info.IsDir() {
		r.open(in.file(path))
		return nil
	}
	return fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		f := in.member(filepath.Join(path, name))
		switch {
		case err != nil:
			r.report(f, 0, userfile.Cause(err))
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case !entry.IsDir() && !passOver(f.name):
			// Stat follows a link to a file. Links to directories, which can loop, and pipes are left alone.
			if target, err := os.Stat(f.name); err != nil && f.strict {
				r.report(f, 0, userfile.Cause(err))
			} else if err == nil && target.Mode().IsRegular() {
				r.open(f)
			}
		}
		return r.ctx.Err()
	})
}

func (r *reader) open(f *file) {
	content, err := os.Open(f.name)
	if err != nil {
		r.report(f, 0, userfile.Cause(err))
		return
	}
	defer content.Close()
	r.read(f, content)
}

// report records that f could not be read from line on.
func (r *reader) report(f *file, line int, cause error) {
	r.reportKind(f, line, cause, f.affects())
}

func (r *reader) reportKind(f *file, line int, cause error, affects string) {
	f.input.answered.Store(true)
	problem := object.Problem{Source: f.name, Line: line, Cause: cause.Error(), Affects: affects}
	if f.collected != nil {
		f.collected.report(problem)
		return
	}
	r.sink.Coverage().Report(problem)
}
