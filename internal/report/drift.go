package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/squall-k8s/squall/internal/drift"
	"github.com/squall-k8s/squall/internal/drift/hidden"
	"github.com/squall-k8s/squall/internal/fields"
	"github.com/squall-k8s/squall/internal/finding"
)

// driftDocument is the JSON of drift.
type driftDocument struct {
	SchemaVersion int              `json:"schemaVersion"`
	Summary       driftSummaryJSON `json:"summary"`
	Findings      []findingJSON    `json:"findings"`
	Ignored       []ignoredJSON    `json:"ignored,omitzero"`
	Waived        []waivedJSON     `json:"waived"`
	Assumptions   []string         `json:"assumptions"`
	NotChecked    []gap            `json:"notChecked"`
}

type driftSummaryJSON struct {
	Nodes       int    `json:"nodes"`
	Workloads   int    `json:"workloads"`
	Scenarios   int    `json:"scenarios"`
	Defined     int    `json:"defined"`
	Compared    int    `json:"compared"`
	Environment string `json:"environment,omitzero"`
}

// driftJSON is what a finding of drift has beyond any other.
type driftJSON struct {
	Fields []fieldJSON `json:"fields,omitzero"`
	Sync   *syncJSON   `json:"sync,omitzero"`
	// Application is that of an unmanaged object.
	Application string             `json:"application,omitzero"`
	Orphan      hidden.Abandonment `json:"orphan,omitzero"`
	Size        string             `json:"size,omitzero"`
	AgeSeconds  *float64           `json:"ageSeconds,omitzero"`
}

// fieldJSON has null on a side that lacks the field.
type fieldJSON struct {
	Path     string        `json:"path"`
	Change   fields.Change `json:"change"`
	Git      *string       `json:"git"`
	Live     *string       `json:"live"`
	Managers []string      `json:"managers,omitzero"`
	// Reverted says that the GitOps tool will put it back by itself.
	Reverted bool          `json:"reverted"`
	Ignored  fields.Excuse `json:"ignored,omitzero"`
}

type syncJSON struct {
	Kind      string       `json:"kind,omitzero"`
	Namespace string       `json:"namespace,omitzero"`
	Name      string       `json:"name,omitzero"`
	Status    string       `json:"status,omitzero"`
	Policy    drift.Policy `json:"policy"`
}

type ignoredJSON struct {
	Kind      string      `json:"kind"`
	Namespace string      `json:"namespace"`
	Name      string      `json:"name"`
	Fields    []fieldJSON `json:"fields"`
}

// Drift writes a report in one of Formats. With showIgnored, text and JSON list the differences that are no drift.
func Drift(w io.Writer, format string, r *drift.Report, showIgnored bool, style Style) error {
	d := driftDocumentOf(r, showIgnored)
	switch format {
	case "text":
		p := newPage(w, style)
		p.drift(r, d, showIgnored)
		return p.flush()
	case "json":
		out := driftDocument{SchemaVersion, driftSummaryJSON{r.Nodes, r.Workloads, 0, r.Defined, r.Compared, r.Environment}, d.Findings, nil, d.Waived, d.Assumptions, d.NotChecked}
		if showIgnored {
			out.Ignored = []ignoredJSON{}
			for i := range r.Ignored {
				f := &r.Ignored[i]
				out.Ignored = append(out.Ignored, ignoredJSON{f.Kind, f.Namespace, f.Name, fieldsOf(f)})
			}
		}
		return JSON(w, out)
	}
	return d.write(w, format, style)
}

func driftDocumentOf(r *drift.Report, showIgnored bool) *document {
	d := &document{
		SchemaVersion: SchemaVersion, Findings: make([]findingJSON, len(r.Findings)), Waived: make([]waivedJSON, len(r.Waived)),
		Assumptions: driftAssumptions(r, showIgnored), NotChecked: driftGaps(r), command: "drift", scope: driftScope(r),
	}
	for i := range r.Findings {
		d.Findings[i] = driftFindingOf(&r.Findings[i])
	}
	for i := range r.Waived {
		d.Waived[i] = waivedOf(driftFindingOf(&r.Waived[i].Finding), r.Waived[i].By)
	}
	return d
}

func driftScope(r *drift.Report) string {
	text := "The cluster against itself"
	if r.HasRepository {
		text = fmt.Sprintf("%d of %s compared", r.Compared, counted(r.Defined, "object")) + choose(r.Environment == "", "", " for "+r.Environment)
	}
	return text + choose(r.Namespace == "", "", ", with the findings of namespace "+r.Namespace)
}

func driftFindingOf(found *drift.Finding) findingJSON {
	doc, _ := finding.Lookup(string(found.Rule))
	t := tellDrift(found)
	f := findingJSON{
		Rule: found.Rule, Layer: doc.Layer, Severity: found.Severity.String(), Kind: found.Kind, Namespace: found.Namespace, Name: found.Name,
		File: found.Origin.File, Line: found.Origin.Line, Mend: t.mend, Details: t.tables, Steps: t.steps, consequence: t.consequence,
		Message:   t.consequence + ": " + strings.Join(append(fieldSentences(found), t.why), "; "),
		driftJSON: &driftJSON{Fields: fieldsOf(found)}, listing: listing{general: t.general, brief: t.consequence + ": " + t.why},
	}
	if s := &found.Source; s.Policy != "" {
		f.Sync = &syncJSON{s.Deployer.Kind, s.Deployer.Namespace, s.Deployer.Name, s.Status, s.Policy}
	}
	if found.Stray != nil {
		f.Application = found.Stray.Application
	}
	if o := found.Orphan; o != nil {
		if f.Orphan, f.Size = o.How, sizeWords(o.Size); o.Age >= 0 {
			f.AgeSeconds = new(seconds(o.Age))
		}
	}
	return f
}

func fieldsOf(f *drift.Finding) (list []fieldJSON) {
	for i := range f.Fields {
		d := &f.Fields[i]
		field := fieldJSON{Path: d.Path, Change: d.Change, Managers: d.Managers, Ignored: d.Excuse}
		field.Reverted = f.Rule == finding.DriftField && d.Excuse == "" && f.Source.Policy == drift.Reverts && f.Source.Notices(d) && !d.Shrinks
		if d.Git != "" {
			field.Git = &d.Git
		}
		if d.Live != "" {
			field.Live = &d.Live
		}
		list = append(list, field)
	}
	return list
}
