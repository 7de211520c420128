package drift

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/itchyny/gojq"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/squall-k8s/squall/internal/fields"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/profile"
	"github.com/squall-k8s/squall/internal/source/whole"
)

// ByRule is the excuse of a difference that the GitOps tool is told to ignore.
const ByRule fields.Excuse = "ignore-rule"

// argoIgnore is an entry of ignoreDifferences.
type argoIgnore struct {
	object.Reference `json:",inline"`
	Pointers         []string `json:"jsonPointers"`
	Queries          []string `json:"jqPathExpressions"`
	Managers         []string `json:"managedFieldsManagers"`
}

func (rule *argoIgnore) selects(id object.ID) bool {
	fits := func(pattern, text string) bool {
		matched, _ := path.Match(pattern, text) // a bad pattern matches nothing
		return matched
	}
	return fits(rule.Group, id.Group) && fits(rule.Kind, id.Kind) && (rule.Name == "" || rule.Name == id.Name) && (rule.Namespace == "" || rule.Namespace == id.Namespace)
}

// fluxIgnore is an entry of a Kustomization's ignore, or a HelmRelease's driftDetection.ignore.
type fluxIgnore struct {
	Paths  []string `json:"paths"`
	Target struct {
		object.Reference   `json:",inline"`
		Version            string `json:"version"`
		LabelSelector      string `json:"labelSelector"`
		AnnotationSelector string `json:"annotationSelector"`
	} `json:"target"`
}

func (rule *fluxIgnore) selects(w *wanted) bool {
	fits := func(pattern, text string) bool {
		matched, _ := regexp.MatchString("^(?:"+pattern+")$", text) // a bad pattern matches nothing
		return pattern == "" || matched
	}
	has := func(selector string, set labels.Set) bool {
		parsed, err := labels.Parse(selector)
		return err == nil && parsed.Matches(set)
	}
	t := &rule.Target
	return fits(t.Group, w.id.Group) && fits(t.Version, w.GroupVersionKind().Version) && fits(t.Kind, w.Kind) && fits(t.Name, w.id.Name) &&
		fits(t.Namespace, w.id.Namespace) && has(t.LabelSelector, w.meta.Labels) && has(t.AnnotationSelector, w.meta.Annotations)
}

// excuse marks the differences that the object's deployer is told to ignore, and drops the label that it adds.
func (c *comparison) excuse(ctx context.Context, w *wanted, live *whole.Object) {
	d := c.deployerFor(w)
	if d == nil {
		return
	}
	w.differences = slices.DeleteFunc(w.differences, func(diff fields.Difference) bool {
		return d.id.Is(object.Applications) && diff.Path == "metadata.labels[app.kubernetes.io/instance]" && strings.HasSuffix(diff.Live, d.id.Name)
	})
	var inGit, inCluster [][]string
	var managers []string
	addPointers := func(pointers []string) {
		for _, pointer := range pointers {
			inGit, inCluster = append(inGit, steps(pointer)), append(inCluster, steps(pointer))
		}
	}
	for _, rule := range slices.Concat(d.Spec.IgnoreDifferences, c.argoWideRules(d, w.id)) {
		if !rule.selects(w.id) {
			continue
		}
		addPointers(rule.Pointers)
		managers = append(managers, rule.Managers...)
		for _, query := range rule.Queries {
			inGit, inCluster = append(inGit, pathsOf(ctx, query, w.JSON)...), append(inCluster, pathsOf(ctx, query, live.JSON)...)
		}
	}
	for _, rule := range slices.Concat(d.Spec.Ignore, d.Spec.DriftDetection.Ignore) {
		if rule.selects(w) {
			addPointers(rule.Paths)
		}
	}
	w.differences = ignoring(w.differences, func(diff fields.Difference) bool {
		return diff.Change != fields.Added && under(inGit, diff.InGit) || diff.Change != fields.Removed && under(inCluster, diff.InCluster) ||
			slices.ContainsFunc(diff.Managers, func(m string) bool { return slices.Contains(managers, m) })
	})
}

// ignoring takes a difference apart where a rule covers only some of it.
func ignoring(differences []fields.Difference, covers func(fields.Difference) bool) (all []fields.Difference) {
	for _, d := range differences {
		if d.Excuse == "" && covers(d) {
			d.Excuse = ByRule
		} else if parts := ignoring(d.Parts, covers); slices.ContainsFunc(parts, func(part fields.Difference) bool { return part.Excuse == ByRule }) {
			all = append(all, parts...)
			continue
		}
		all = append(all, d)
	}
	return all
}

// argoWideRules returns those in argocd-cm, which hold for every Application.
func (c *comparison) argoWideRules(d *deployer, id object.ID) (rules []argoIgnore) {
	var settings *profile.Value
	if live := c.cluster.Get(object.ConfigMaps.ID(d.id.Namespace, "argocd-cm")); live != nil && d.id.Is(object.Applications) {
		settings = profile.ValueOf(live.JSON).Get("data")
	}
	for _, key := range []string{"all", strings.TrimPrefix(id.Group+"_"+id.Kind, "_")} {
		if text, err := yaml.YAMLToJSON([]byte(settings.Get("resource.customizations.ignoreDifferences." + key).String())); err == nil {
			rule := whole.Decode[argoIgnore](text)
			rule.Reference = object.Reference{Group: id.Group, Kind: id.Kind}
			rules = append(rules, rule)
		}
	}
	return rules
}

func steps(pointer string) []string {
	all := strings.Split(pointer, "/")[1:]
	for i, step := range all {
		all[i] = strings.NewReplacer("~1", "/", "~0", "~").Replace(step)
	}
	return all
}

func under(prefixes [][]string, steps []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix []string) bool {
		return len(prefix) <= len(steps) && slices.Equal(prefix, steps[:len(prefix)])
	})
}

// pathsOf returns the places that a jq expression picks. As in Argo CD, one that fails or runs for a second hides nothing.
func pathsOf(ctx context.Context, expression string, text []byte) (paths [][]string) {
	query, err := gojq.Parse("path(" + expression + ")")
	if err != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	for results := query.RunWithContext(ctx, whole.Decode[any](text)); ; {
		result, more := results.Next()
		found, isPath := result.([]any)
		if !more {
			return paths
		} else if !isPath {
			return nil
		}
		paths = append(paths, make([]string, len(found)))
		for i, step := range found {
			paths[len(paths)-1][i] = fmt.Sprint(step)
		}
	}
}
