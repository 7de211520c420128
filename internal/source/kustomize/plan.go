package kustomize

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/dump"
	"github.com/squall-k8s/squall/internal/source/render"
)

// plan gathers what one build reads. It goes on after an error, so that out.Used is whole.
type plan struct {
	ctx context.Context
	*Builder
	mounts    Mounts
	discovers bool
	memory
	// sources has the objects of each file of resources in memory.
	sources map[string][]render.Object
	// out has the faults of files, and omitted what was left out for other reasons.
	out, omitted render.Output
	err          error
	visits       int
	ownSchema    bool
	// keepOrigins says that the root asks for origin annotations itself.
	keepOrigins bool
	// generated is the directory of the root, if its kustomization is written nowhere.
	generated string
	// reach is what the parts that could not be read or run may refer to.
	reach []string
}

// place is a directory, and how the build came to it.
type place struct {
	dir     string
	parents []string
	// namespace is that of the nearest kustomization above that has one.
	namespace string
	// clone is the remote repository that dir is in, and may not read outside of.
	clone string
}

// visit is one use of a kustomization.
type visit struct {
	*plan
	place
	// copy stands for dir in memory.
	copy string
	text []byte
}

func newPlan(ctx context.Context, b *Builder, mounts Mounts) *plan {
	return &plan{ctx: ctx, Builder: b, mounts: mounts, memory: memory{files: map[string][]byte{}}, sources: map[string][]render.Object{}}
}

func (p *plan) fail(err error) { p.err = cmp.Or(p.err, err) }

// visit copies a kustomization into memory, and returns its directory there. Only the root has a request.
func (p *plan) visit(at place, request *Request) string {
	p.visits++
	v := &visit{plan: p, place: at, copy: copyOf(at.dir, p.visits)}
	k, err := v.load(request)
	if err != nil {
		p.fail(err)
		return v.copy
	}
	v.namespace = cmp.Or(k.Namespace, v.namespace)
	var resources []string
	for _, ref := range k.Resources {
		resources = append(resources, v.resource(ref)...)
	}
	if request != nil {
		resources = append(resources, v.addObjects(request.Objects)...)
		p.keepOrigins = slices.Contains(k.BuildMetadata, types.OriginAnnotations)
	}
	k.Resources = resources
	for i, ref := range k.Components {
		k.Components[i] = v.component(ref)
	}
	v.plugins(k)
	v.charts(k)
	v.addFiles(k)
	// This also keeps a kustomization that lost all its resources from being refused as empty.
	k.BuildMetadata = append(k.BuildMetadata, types.OriginAnnotations)
	text, err := json.Marshal(k)
	p.fail(err)
	p.files[filepath.Join(v.copy, konfig.DefaultKustomizationFileName())] = text
	return v.copy
}

func (v *visit) load(request *Request) (k *types.Kustomization, err error) {
	switch {
	case v.ctx.Err() != nil:
		return nil, v.ctx.Err()
	case v.visits > MaxKustomizations:
		return nil, fmt.Errorf("it uses more than %d kustomizations", MaxKustomizations)
	case len(v.parents) >= MaxDepth:
		return nil, fmt.Errorf("kustomizations are nested more than %d deep", MaxDepth)
	case slices.ContainsFunc(v.parents, func(parent string) bool { return render.Within(parent, v.dir) }):
		return nil, fmt.Errorf("%s refers to %s, which makes a cycle", v.parents[len(v.parents)-1], v.dir)
	case request != nil && request.Generated:
		k, v.generated = new(types.Kustomization), v.dir
	default:
		v.out.Used = append(v.out.Used, FileIn(v.dir))
		if k, v.text, err = Load(v.dir, v.Overlay); err != nil {
			text, _ := render.ReadFile(FileIn(v.dir)) // without it, only the directory is in doubt
			v.reach = append(v.reach, v.mentioned(text)...)
			return nil, err
		}
	}
	if request != nil {
		edit(k, request.Overlay)
	}
	return k, nil
}

// origin returns the first line of the kustomization that holds text.
func (v *visit) origin(text string) object.Origin {
	at := object.Origin{File: cmp.Or(FileIn(v.dir), v.dir)}
	line := 0
	for content := range bytes.Lines(v.text) {
		line++
		if content, _, _ = bytes.Cut(content, []byte("#")); bytes.Contains(content, []byte(text)) {
			at.Line = line
			break
		}
	}
	return at
}

// locate finds what an entry names on disk, fetching it if it must and may. The result has no parents yet.
func (v *visit) locate(ref string) (place, error) {
	found := place{dir: v.mounts.join(v.dir, ref), clone: v.clone}
	if remote, ok := parseRemote(ref); ok && (remote.isHTTP || !render.IsFile(found.dir)) {
		var err error
		if found, err = v.fetch(v.ctx, remote); err != nil {
			return found, fmt.Errorf("%s: %w", render.WithoutCredentials(ref), err)
		}
	}
	target, err := filepath.EvalSymlinks(found.dir)
	if _, overlaid := v.Overlay.Text(found.dir); overlaid && err != nil {
		target, err = found.dir, nil
	}
	switch {
	case err != nil:
		return found, fmt.Errorf("%s: %w", found.dir, fs.ErrNotExist)
	case found.clone != "" && !render.Within(target, found.clone):
		return found, fmt.Errorf("%s is outside the remote repository that refers to it", ref)
	case render.IsDir(target):
		found.dir = target
	}
	v.out.Used = append(v.out.Used, found.dir, target)
	return found, nil
}

// descend visits a directory, and returns the entry for it.
func (v *visit) descend(to place) string {
	to.parents, to.namespace = append(slices.Clone(v.parents), v.dir), v.namespace
	entry, err := filepath.Rel(v.copy, v.visit(to, nil))
	v.fail(err)
	return entry
}

// resource returns the entries that stand for one of resources.
func (v *visit) resource(ref string) []string {
	found, err := v.locate(ref)
	if err != nil {
		v.omitted.NotRendered(v.origin(ref), "a resource", err)
		if errors.Is(err, fs.ErrNotExist) {
			// Like a broken file, it may hold the budget or the claim of a workload that was rendered.
			v.omitted.Problems[len(v.omitted.Problems)-1].Affects = object.AnyKind
		}
		return nil
	}
	if render.IsDir(found.dir) {
		return []string{v.descend(found)}
	}
	text, err := v.Overlay.ReadFile(found.dir)
	if err != nil {
		v.fail(err)
		return nil
	}
	file := v.File(v.ctx, found.dir)
	if file.Saved {
		file = dump.Parse(v.ctx, found.dir, text)
	}
	var parsed render.Output
	parsed.AddFile(file)
	if len(file.Problems) > 0 && !file.Empty() {
		v.out.Problems = append(v.out.Problems, parsed.Problems...)
		return v.addObjects(parsed.Objects)
	}
	// Kustomize gets the text, as its parser differs from kubectl's on words such as "yes".
	entry := ref
	if found.dir != filepath.Join(v.dir, ref) || filepath.IsAbs(ref) {
		entry = v.freshName()
	}
	return []string{v.addResources(entry, text, parsed.Objects)}
}

func (v *visit) component(ref string) string {
	found, err := v.locate(ref)
	if err != nil {
		v.fail(fmt.Errorf("component %w", err))
		return ""
	}
	return v.descend(found)
}

func (v *visit) freshName() string { return fmt.Sprintf(".squall-%d.yaml", len(v.files)) }

// addResources returns an entry that kustomize cannot take for a URL.
func (v *visit) addResources(name string, text []byte, objects []render.Object) string {
	path := filepath.Join(v.copy, name)
	// A kustomization that is generated has no file to change.
	through := slices.DeleteFunc(append(slices.Clone(v.parents), v.dir), func(dir string) bool { return dir == v.generated })
	objects = slices.Clone(objects)
	for i := range objects {
		objects[i].Trail = objects[i].Onward()
		objects[i].Trail.Kustomizations = slices.Concat(through, objects[i].Trail.Kustomizations)
	}
	v.files[path], v.sources[path] = text, objects
	return "./" + name
}

func (v *visit) addObjects(objects []render.Object) (entries []string) {
	for i, obj := range objects {
		entries = append(entries, v.addResources(v.freshName(), obj.JSON, objects[i:i+1]))
	}
	return entries
}

// addFiles copies patches, generators' data and the like.
func (v *visit) addFiles(k *types.Kustomization) {
	for _, ref := range yamlFiles(k) {
		*ref = v.addFile(*ref, v.readYAML)
	}
	for _, ref := range dataFiles(k) {
		*ref = v.addData(*ref)
	}
	for _, patch := range inlinePatches(k) {
		v.checkPatch(patch)
	}
	if path, ok := k.OpenAPI["path"]; ok {
		k.OpenAPI["path"] = v.addFile(path, v.readYAML)
	}
	v.ownSchema = v.ownSchema || len(k.OpenAPI) > 0
}

func (v *visit) checkPatch(text string) {
	if _, err := dump.CheckYAML([]byte(text)); err != nil {
		v.fail(fmt.Errorf("a patch for %s: %w", v.dir, err))
	}
}

func (v *visit) addData(ref string) string {
	if key, path, ok := strings.Cut(ref, "="); ok && !isRemoteFile(ref) {
		return key + "=" + v.addFile(path, v.readData)
	}
	return v.addFile(ref, v.readData)
}

// readData notes a file that Flux decrypts first, which changes the hash in the name of what is made of it.
func (v *visit) readData(path string) ([]byte, error) {
	text, err := v.Overlay.ReadFile(path)
	if v.Compared && render.IsEncrypted(text) {
		if v.out.Varies = true; v.Twin {
			text = render.TwinOfEncrypted(text)
		}
	}
	return text, err
}

// addFile returns the path of its copy, which keeps its name because generators make a key of that.
func (v *visit) addFile(ref string, read func(string) ([]byte, error)) string {
	found, err := v.locate(ref)
	if err != nil {
		v.fail(err)
		return ""
	}
	entry := filepath.Join(v.freshName(), filepath.Base(found.dir))
	v.files[filepath.Join(v.copy, entry)], err = read(found.dir)
	v.fail(err)
	return entry
}
