package gitops

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/kustomize"
	"github.com/squall-k8s/squall/internal/source/render"
)

// fluxSource has the fields of GitRepository, HelmRepository and OCIRepository.
type fluxSource struct {
	Spec struct {
		URL    string `json:"url"`
		Ignore string `json:"ignore"`
		Ref    struct {
			Digest string `json:"digest"`
			SemVer string `json:"semver"`
			Tag    string `json:"tag"`
		} `json:"ref"`
	} `json:"spec"`
}

type artifactGenerator struct {
	Spec struct {
		Sources []struct {
			object.Reference `json:",inline"`
			Alias            string `json:"alias"`
		} `json:"sources"`
		Artifacts []struct {
			Name string         `json:"name"`
			Copy []artifactCopy `json:"copy"`
		} `json:"artifacts"`
	} `json:"spec"`
}

type artifactCopy struct {
	From     string   `json:"from"`
	To       string   `json:"to"`
	Exclude  []string `json:"exclude"`
	Strategy string   `json:"strategy"`
}

// source returns the reference and the path that a copy reads.
func (g artifactGenerator) source(c artifactCopy) (object.Reference, string) {
	alias, rest, _ := strings.Cut(strings.TrimPrefix(c.From, "@"), "/")
	for _, source := range g.Spec.Sources {
		if source.Alias == alias {
			return source.Reference, rest
		}
	}
	return object.Reference{Kind: "source", Name: alias}, rest
}

// artifact is the files that a source gives.
type artifact struct {
	// top is set for a repository, and mounts for what an ArtifactGenerator puts together.
	top    string
	mounts kustomize.Mounts
	ignore string
}

func (a artifact) resolve(name string) (string, error) {
	if a.top != "" {
		return inRepository(a.top, name)
	}
	if found := a.mounts.Resolve(name); found != "" {
		return found, nil
	}
	return "", fmt.Errorf("no single directory gives its artifact the path %s", name)
}

func (c *Catalog) source(root Root, from render.Object, ref object.Reference) (source fluxSource, err error) {
	obj, err := c.find(root, from, ref)
	if err != nil {
		return source, err
	}
	if err := obj.Decode(&source); err != nil {
		return source, fmt.Errorf("%s: %w", obj, err)
	}
	return source, nil
}

// gitSource takes a GitRepository for this one if it has the name that bootstrapping gives, or if it is absent, as
// it is where an operator or Terraform makes it.
func (c *Catalog) gitSource(root Root, from render.Object, ref object.Reference) fluxSource {
	source, _ := c.source(root, from, ref)
	// The cluster may have been bootstrapped from another repository than the one that is read.
	if ref.Name == "flux-system" && (from.Origin != ClusterOrigin || !c.isStranger(root, source.Spec.URL)) {
		source.Spec.URL = ""
	}
	return source
}

func (c *Catalog) fluxUses(root Root, entry render.Object) []gitUse {
	var fields struct {
		Spec struct {
			Path      string           `json:"path"`
			SourceRef object.Reference `json:"sourceRef"`
			Chart     helmChart        `json:"chart"`
		} `json:"spec"`
	}
	_ = entry.Decode(&fields) // reported when it is followed
	spec := fields.Spec
	if ref := cmp.Or(spec.SourceRef, spec.Chart.Spec.SourceRef); ref.Kind == "GitRepository" {
		return []gitUse{{c.gitSource(root, entry, ref).Spec.URL, cmp.Or(spec.Path, spec.Chart.Spec.Chart)}}
	}
	return nil
}

func (c *Catalog) artifactUses(root Root, obj render.Object) (uses []gitUse) {
	var generator artifactGenerator
	_ = obj.Decode(&generator) // reported when it is used
	for _, made := range generator.Spec.Artifacts {
		for _, step := range made.Copy {
			if ref, from := generator.source(step); ref.Kind == "GitRepository" {
				uses = append(uses, gitUse{c.gitSource(root, obj, ref).Spec.URL, from})
			}
		}
	}
	return uses
}

func (e *expansion) artifact(from render.Object, ref object.Reference) (artifact, error) {
	if ref.Kind == "ExternalArtifact" {
		return e.generatedArtifact(from, ref)
	}
	return e.repository(from, ref)
}

func (e *expansion) repository(from render.Object, ref object.Reference) (artifact, error) {
	if ref.Kind != "GitRepository" {
		return artifact{}, fmt.Errorf("its source is %s %s, and not this repository", cmp.Or(ref.Kind, "unnamed"), ref.Name)
	}
	source := e.catalog.gitSource(e.root, from, ref)
	top, err := e.catalog.top(e.root, source.Spec.URL)
	return artifact{top: top, ignore: source.Spec.Ignore}, err
}

func (e *expansion) generatedArtifact(from render.Object, ref object.Reference) (made artifact, err error) {
	obj, err := e.catalog.find(e.root, from, ref)
	if err != nil {
		return made, err
	}
	var generator artifactGenerator
	if err := obj.Decode(&generator); err != nil {
		return made, fmt.Errorf("%s: %w", obj, err)
	}
	for _, listed := range generator.Spec.Artifacts {
		if listed.Name != ref.Name {
			continue
		}
		for _, step := range listed.Copy {
			source, pattern := generator.source(step)
			repository, err := e.repository(obj, source)
			var mount kustomize.Mount
			if err == nil {
				mount, err = step.mount(repository, pattern)
			}
			if err != nil {
				return made, fmt.Errorf("%s: %w", obj, err)
			}
			made.mounts = append(made.mounts, mount)
		}
	}
	return made, nil
}

// mount follows cp: "dir/**" gives a directory's contents, and anything else goes into a target that ends in "/".
func (c artifactCopy) mount(repository artifact, pattern string) (kustomize.Mount, error) {
	from, contents := strings.CutSuffix("/"+pattern, "/**")
	plain := !strings.ContainsAny(from, "*?[{") && (c.Strategy == "" || c.Strategy == "Overwrite")
	for _, excluded := range c.Exclude {
		plain = plain && path.Ext(excluded) != "" && !render.IsManifestName(excluded)
	}
	if !plain {
		return kustomize.Mount{}, fmt.Errorf("squall follows copies of whole directories and files, and that of %s is not one", c.From)
	}
	dir, err := repository.resolve(strings.TrimPrefix(from, "/"))
	to := strings.TrimPrefix(c.To, "@artifact")
	if !contents && (strings.HasSuffix(to, "/") || render.IsDir(dir)) {
		to = path.Join(to, path.Base(from))
	}
	return kustomize.Mount{Dir: dir, At: filepath.Join("/", to)}, err
}
