package gitops

import (
	"cmp"
	"path/filepath"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/squall-k8s/squall/internal/source/kustomize"
	"github.com/squall-k8s/squall/internal/source/render"
)

type argoKustomize struct {
	NamePrefix            string            `json:"namePrefix"`
	NameSuffix            string            `json:"nameSuffix"`
	Namespace             string            `json:"namespace"`
	Images                []string          `json:"images"`
	Patches               []types.Patch     `json:"patches"`
	Components            []string          `json:"components"`
	IgnoreMissing         bool              `json:"ignoreMissingComponents"`
	CommonLabels          map[string]string `json:"commonLabels"`
	LabelWithoutSelector  bool              `json:"labelWithoutSelector"`
	LabelIncludeTemplates bool              `json:"labelIncludeTemplates"`
	CommonAnnotations     map[string]string `json:"commonAnnotations"`
	AnnotationsEnvsubst   bool              `json:"commonAnnotationsEnvsubst"`
	Replicas              []struct {
		Name  string             `json:"name"`
		Count intstr.IntOrString `json:"count"`
	} `json:"replicas"`
}

func (a *application) kustomization(dir string, options *argoKustomize) error {
	options = cmp.Or(options, new(argoKustomize))
	overlay := types.Kustomization{
		Namespace: options.Namespace, NamePrefix: options.NamePrefix, NameSuffix: options.NameSuffix,
		Patches: options.Patches, CommonAnnotations: options.CommonAnnotations,
	}
	if a.Compared {
		a.substituteInKustomize(options)
	}
	for _, component := range options.Components {
		if !options.IgnoreMissing || render.IsDir(filepath.Join(dir, component)) {
			overlay.Components = append(overlay.Components, component)
		}
	}
	for _, image := range options.Images {
		overlay.Images = append(overlay.Images, parseImage(image))
	}
	for _, replicas := range options.Replicas {
		overlay.Replicas = append(overlay.Replicas, types.Replica{Name: replicas.Name, Count: int64(replicas.Count.IntValue())})
	}
	if len(options.CommonLabels) > 0 {
		overlay.Labels = []types.Label{{Pairs: options.CommonLabels, IncludeSelectors: !options.LabelWithoutSelector, IncludeTemplates: options.LabelIncludeTemplates}}
	}
	return a.build(kustomize.Request{Dir: dir, Overlay: overlay, Discovers: true}, &a.out)
}

// substituteInKustomize fills in the variables of Argo CD's build environment, in place.
func (a *application) substituteInKustomize(options *argoKustomize) {
	for i, image := range options.Images {
		options.Images[i] = a.withBuildEnvironment(image)
	}
	for key, value := range options.CommonLabels {
		options.CommonLabels[key] = a.withBuildEnvironment(value)
	}
	for key, value := range options.CommonAnnotations {
		if options.AnnotationsEnvsubst {
			options.CommonAnnotations[key] = a.withBuildEnvironment(value)
		}
	}
}

// parseImage takes what "kustomize edit set image" does: [OLD=]NAME[:TAG][@DIGEST].
func parseImage(text string) (image types.Image) {
	old, name, renamed := strings.Cut(text, "=")
	if !renamed {
		name = old
	}
	name, image.Digest, _ = strings.Cut(name, "@")
	if colon := strings.LastIndexByte(name, ':'); colon > strings.LastIndexByte(name, '/') {
		name, image.NewTag = name[:colon], name[colon+1:]
	}
	if image.Name = name; renamed {
		image.Name, image.NewName = old, name
	}
	return image
}
