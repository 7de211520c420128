package tree

import (
	"path/filepath"
	"slices"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/dump"
	"github.com/squall-k8s/squall/internal/source/gitops"
	"github.com/squall-k8s/squall/internal/source/render"
)

// addDirectory streams a directory that is a saved cluster, and otherwise finds its roots.
func (r *reading) addDirectory(in *input) {
	found := list(r.ctx, in.path)
	r.links = append(r.links, found.links...)
	plain := len(found.charts)+len(found.kustomizations) == 0
	files := r.builder.Overlay.Extend(found.files)
	if !plain {
		files = slices.DeleteFunc(files, func(file string) bool { return !render.IsManifestName(file) })
	}
	if !r.builder.Collect(r.ctx, files, plain) {
		r.streamed = append(r.streamed, in.given)
		return
	}
	files = slices.DeleteFunc(files, func(file string) bool { return found.referenced[file] })
	held := r.survey(files)
	var strays []string
	if !plain || held.entries || held.workloads {
		strays = r.straysAmong(files)
	}
	written := !plain || held.entries || held.workloads && held.written >= len(strays)
	if !written && (held.saved || !held.objects) {
		r.streamed = append(r.streamed, in.given)
		return
	}

	start, anyStreamed := len(r.roots), false
	for _, dir := range found.outermostKustomizations() {
		r.addRoot(in, kustomizationRoot, dir)
	}
	for _, dir := range found.borrowedEnvironments(in.path) {
		r.addRoot(in, kustomizationRoot, dir).borrowed = true
	}
	for _, path := range files {
		switch file := r.builder.Manifests(r.ctx, path); {
		case slices.Contains(strays, path):
			r.passedOver = append(r.passedOver, object.Problem{Source: path,
				Cause: "it was saved from a cluster and lies among manifests, so it was passed over; to judge them over it, give it to -f and them to --with"})
		case !render.IsManifestName(path):
		case file.Saved:
			r.streamed, anyStreamed = append(r.streamed, namer{inputs: []*input{in}}.path(path)), true
		case len(file.Documents)+len(file.Problems) > 0:
			r.addRoot(in, fileRoot, path).seed.AddFile(file)
		}
	}
	for _, chart := range installableCharts(found.charts) {
		r.addRoot(in, chartRoot, chart)
	}
	if len(found.unreadable) > 0 || len(r.roots) == start && !anyStreamed {
		r.addRoot(in, fileRoot, in.path).seed.Problems = found.unreadable
	}
}

// contents is what the files of a directory hold.
type contents struct {
	// written counts the files that have objects with no UID, and workloads and entries speak only of such objects.
	written            int
	workloads, entries bool
	// saved says that some file is to be streamed, and objects that another has any.
	saved, objects bool
}

func (r *reading) survey(files []string) (c contents) {
	for _, path := range files {
		file := r.builder.Manifests(r.ctx, path)
		c.saved = c.saved || file.Saved
		if !render.IsManifestName(path) {
			continue
		}
		if slices.ContainsFunc(file.Documents, isWritten) {
			c.written++
		}
		for _, d := range file.Documents {
			kind, known := object.Lookup(d.APIVersion, d.Kind)
			c.objects = true
			c.workloads = c.workloads || known && kind.MakesPods() && isWritten(d)
			c.entries = c.entries || gitops.IsEntry(render.Object{Document: d})
		}
	}
	return c
}

func isWritten(d dump.Document) bool { return !d.Served }

// straysAmong returns the files with a cluster's pods, one of which would make all the input a saved cluster, and
// those that seem to have been saved with them. Archives of manifests and written Nodes are none.
func (r *reading) straysAmong(files []string) []string {
	served, podDirs := map[string]bool{}, map[string]bool{}
	for _, path := range files {
		if r.builder.File(r.ctx, path).Saved {
			var pods bool
			if pods, served[path] = dump.Probe(r.ctx, path); pods {
				podDirs[filepath.Dir(path)] = true
			}
		}
	}
	if len(podDirs) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(files), func(path string) bool {
		documents := r.builder.File(r.ctx, path).Documents
		savedBeside := podDirs[filepath.Dir(path)] && len(documents) > 0 && !slices.ContainsFunc(documents, isWritten)
		return !served[path] && !savedBeside
	})
}
