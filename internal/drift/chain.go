package drift

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/squall-k8s/squall/internal/drift/hidden"
	"github.com/squall-k8s/squall/internal/fields"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/whole"
)

// addHidden holds the cluster against itself, with Git's side in each chain, and files under hidden drift the
// differences that no sync can mend.
func (c *comparison) addHidden() {
	in := hidden.Input{Objects: &c.cluster.Set, Profiles: c.options.Settings.Profiles, Whole: map[object.ID][]byte{}, Git: map[object.ID][]byte{}, Named: c.namesClaim()}
	for _, o := range c.live {
		if !c.cluster.Trimmed() && o.Meta.DeletionTimestamp == "" && (o.Is(object.ConfigMaps) || c.profiles.OperatorFor(o.Group, o.Kind) != nil) {
			in.Whole[o.ID] = o.JSON
		}
	}
	for _, w := range c.wanted {
		if w.Doubt == "" && !slices.ContainsFunc(w.differences, func(d fields.Difference) bool { return d.Excuse != "" && sizesVolume(d) }) {
			in.Git[w.id] = w.JSON
		}
	}
	r := c.report
	r.Hidden = hidden.Find(in)
	chains := map[object.ID]*Finding{}
	chainOf := func(d *hidden.Drift) *Finding {
		if chains[d.ID] == nil {
			chains[d.ID] = &Finding{Rule: finding.DriftHidden, ID: d.ID, Hidden: d}
		}
		return chains[d.ID]
	}
	for _, d := range r.Hidden.Drifts {
		chainOf(d)
	}
	for i := range r.Findings {
		f := &r.Findings[i]
		f.Fields = slices.DeleteFunc(f.Fields, func(d fields.Difference) bool {
			refused := d.Immutable && !f.Source.Recreates
			if refused {
				addRefused(chainOf(&hidden.Drift{ID: f.ID}), d)
			}
			return refused
		})
		if f.Rule == finding.DriftField {
			f.Severity = severityOf(f.Fields)
		}
	}
	r.Findings = slices.DeleteFunc(r.Findings, func(f Finding) bool { return f.Rule == finding.DriftField && len(f.Fields) == 0 })
	for _, f := range chains {
		if w := c.byID[f.ID]; w != nil {
			f.Origin, f.Source = w.Origin, c.sourceOf(w)
		}
		f.Severity = f.Hidden.Severity()
		r.Findings = append(r.Findings, *f)
	}
	for i := range r.Hidden.Orphans {
		f := Finding{Rule: finding.VolumeOrphan, Severity: finding.Low, ID: r.Hidden.Orphans[i].ID, Orphan: &r.Hidden.Orphans[i]}
		if w := c.byID[f.ID]; w != nil {
			f.Origin = w.Origin
		}
		r.Findings = append(r.Findings, f)
	}
}

func sizesVolume(d fields.Difference) bool {
	return strings.HasPrefix(d.Path, "spec.volumeClaimTemplates") && (d.Excuse != "" || strings.HasSuffix(d.Path, ".requests.storage") || strings.HasSuffix(d.Path, ".storageClassName"))
}

func addRefused(chain *Finding, d fields.Difference) {
	chain.Fields = append(chain.Fields, d)
	if !sizesVolume(d) || !slices.ContainsFunc(chain.Hidden.Volumes, func(v hidden.Volume) bool { return v.Refused }) {
		chain.Hidden.Immutable = append(chain.Hidden.Immutable, d.Path)
	}
}

// namesClaim returns a test of whether a custom resource, such as a virtual machine, or a workload as the repository
// has it, names a claim.
func (c *comparison) namesClaim() func(object.Key) bool {
	texts := map[string][][]byte{}
	for _, o := range c.live {
		if strings.Contains(o.Group, ".") && !strings.HasSuffix(o.Group, ".k8s.io") && !isDeployer(o.ID) && !isRuntimeRecord(o) {
			texts[o.Namespace] = append(texts[o.Namespace], o.JSON)
		}
	}
	for _, w := range c.wanted {
		if !w.id.Is(object.Volumes, object.ConfigMaps) {
			texts[w.id.Namespace] = append(texts[w.id.Namespace], w.JSON)
		}
	}
	written, named := c.writtenClaims(), map[object.Key]bool{}
	return func(claim object.Key) bool {
		// Few namespaces have a claim that is in doubt, so each is searched only then.
		for _, text := range texts[claim.Namespace] {
			for _, mention := range claimMention.FindAllSubmatch(text, -1) {
				named[object.Key{Namespace: claim.Namespace, Name: string(mention[1])}] = true
			}
		}
		delete(texts, claim.Namespace)
		stem := stemOf(claim.Namespace, claim.Name)
		ordinal, err := strconv.Atoi(claim.Name[len(stem.Name):])
		return named[claim] || err == nil && ordinal >= written[stem].first && ordinal-written[stem].first < written[stem].count
	}
}

var claimMention = regexp.MustCompile(`(?i)(?:claim|pvc)\w*"\s*:\s*"([^"]+)"`)

type ordinals struct{ first, count int }

// writtenClaims returns the claims of the repository's StatefulSets, under what their names start with.
func (c *comparison) writtenClaims() map[object.Key]ordinals {
	claims := map[object.Key]ordinals{}
	for _, w := range c.wanted {
		if w.id.Is(object.StatefulSets) {
			spec := whole.Decode[struct {
				Spec struct {
					Replicas *int `json:"replicas"`
					Ordinals struct {
						Start int `json:"start"`
					} `json:"ordinals"`
					Templates []struct {
						Metadata whole.Meta `json:"metadata"`
					} `json:"volumeClaimTemplates"`
				} `json:"spec"`
			}](w.JSON).Spec
			for _, template := range spec.Templates {
				claims[object.Key{Namespace: w.id.Namespace, Name: template.Metadata.Name + "-" + w.Name + "-"}] = ordinals{spec.Ordinals.Start, ptr.Deref(spec.Replicas, 1)}
			}
		}
	}
	return claims
}
