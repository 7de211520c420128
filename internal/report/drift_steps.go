package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/squall-k8s/squall/internal/drift"
	"github.com/squall-k8s/squall/internal/fields"
	"github.com/squall-k8s/squall/internal/object"
)

// reapply returns the commands that apply an object's source again.
func reapply(f *drift.Finding) []string {
	s := &f.Source
	name, namespace := shellWord(s.Deployer.Name), " -n "+shellWord(s.Deployer.Namespace)
	flux := strings.ToLower(s.Deployer.Kind) + " " + name + namespace
	into := choose(s.Homeless, " -n "+shellWord(f.Namespace), "")
	switch {
	case s.Policy == drift.Absent || s.Policy == drift.Exempt || strings.HasPrefix(name, "-"):
		return nil
	case s.Deployer.Is(object.Applications) && s.Policy == drift.Suspended:
		return []string{kubectl("annotate", qualified(s.Deployer.Group, s.Deployer.Kind), s.Deployer.Namespace, s.Deployer.Name, "argocd.argoproj.io/skip-reconcile-"), "argocd app sync " + name}
	case s.Deployer.Is(object.Applications):
		return []string{"argocd app sync " + name}
	case s.Deployer.Name != "":
		reconcile := "flux reconcile " + flux + choose(s.Deployer.Is(object.HelmReleases), " --force", "")
		if s.Policy == drift.Suspended {
			return []string{"flux resume " + flux, reconcile}
		}
		return []string{reconcile}
	case s.Release != "":
		// Helm itself must do it: after kubectl apply, Helm 4 would refuse the next upgrade.
		return helmCommand(&s.Helm, "rollback", fmt.Sprint(s.Helm.Revision, " --no-hooks"))
	case s.Chart != "" && s.Helm.Name != "":
		return helmCommand(&s.Helm, "upgrade", shellWord(choose(filepath.IsAbs(s.Chart) || strings.HasPrefix(s.Chart, "."), "", "./")+s.Chart)+" --reuse-values")
	case s.Kustomization != "":
		return []string{"kubectl apply -k " + shellWord(s.Kustomization) + into}
	case s.File != "":
		return []string{"kubectl apply -f " + shellWord(s.File) + into}
	}
	return nil
}

func helmCommand(release *drift.Installation, verb, rest string) []string {
	if strings.HasPrefix(release.Name, "-") {
		return nil
	}
	return []string{fmt.Sprintf("helm %s %s %s -n %s%s", verb, shellWord(release.Name), rest, shellWord(release.Namespace), choose(release.ServerSide, " --force-conflicts", ""))}
}

// removal takes away what was added, from the end of each list, so that no index moves. It fails if one has since.
func removal(f *drift.Finding, added []fields.Difference) string {
	type operation struct {
		Op    string          `json:"op"`
		Path  string          `json:"path"`
		Value json.RawMessage `json:"value,omitempty"`
	}
	pointer := func(steps []string) string {
		var whole jsontext.Pointer
		for _, step := range steps {
			whole = whole.AppendToken(step)
		}
		return string(whole)
	}
	slices.SortFunc(added, func(a, b fields.Difference) int {
		return slices.CompareFunc(b.InCluster, a.InCluster, func(x, y string) int { return cmp.Or(len(x)-len(y), strings.Compare(x, y)) })
	})
	var tests, removals []operation
	for _, d := range added {
		for _, anchor := range d.Anchors {
			if path := pointer(anchor.Steps); !slices.ContainsFunc(tests, func(o operation) bool { return o.Path == path }) {
				tests = append(tests, operation{"test", path, json.RawMessage(anchor.Value)})
			}
		}
		removals = append(removals, operation{Op: "remove", Path: pointer(d.InCluster)})
	}
	patch, _ := json.Marshal(append(tests, removals...)) // of strings and valid JSON
	return kubectl("patch", qualified(f.Group, f.Kind), f.Namespace, f.Name, "--type json -p", shellWord(string(patch)))
}
