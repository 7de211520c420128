package report

import (
	"io"
	"time"

	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/replica"
)

type replicaDocument struct {
	SchemaVersion int            `json:"schemaVersion"`
	Engine        replica.Engine `json:"engine"`
	// State is that of the worst channel.
	State    replica.State    `json:"state"`
	Replica  *replicaServer   `json:"replica"`
	Source   *replicaServer   `json:"source"`
	Channels []replicaChannel `json:"channels"`
}

type replicaServer struct {
	Address string `json:"address"`
	Version string `json:"version"`
}

type replicaChannel struct {
	Name         string         `json:"name"`
	State        replica.State  `json:"state"`
	Reason       replica.Reason `json:"reason"`
	Severity     string         `json:"severity,omitzero"`
	Message      string         `json:"message"`
	LagSeconds   *float64       `json:"lagSeconds"`
	DelaySeconds float64        `json:"delaySeconds"`
	Margin       *replicaMargin `json:"margin"`
	Next         string         `json:"next,omitzero"`
	Evidence     []replicaFact  `json:"evidence"`
	Warnings     []replicaNote  `json:"warnings"`
	Assumptions  []string       `json:"assumptions"`
	NotChecked   []gap          `json:"notChecked"`
	severity     finding.Severity
}

type replicaMargin struct {
	Seconds   *float64 `json:"seconds"`
	Bytes     *int64   `json:"bytes"`
	Unlimited bool     `json:"unlimited"`
	Setting   string   `json:"setting"`
	Message   string   `json:"message"`
}

type replicaFact struct {
	On    string `json:"on"`
	Name  string `json:"name"`
	Value string `json:"value"`
}

type replicaNote struct {
	Kind    replica.NoteKind `json:"kind"`
	Message string           `json:"message"`
}

// ReplicaJSON writes the verdicts on a replica for programs. Lag has the severity that is given.
func ReplicaJSON(w io.Writer, result *replica.Result, lagging finding.Severity) error {
	return JSON(w, replicaDocumentOf(result, lagging))
}

func replicaDocumentOf(result *replica.Result, lagging finding.Severity) replicaDocument {
	document := replicaDocument{SchemaVersion, result.Engine, replica.Healthy, (*replicaServer)(result.Replica), (*replicaServer)(result.Source), nil}
	rank := map[replica.State]int{replica.Lagging: 1, replica.CanResume: 2, replica.Blocked: 3, replica.Unknown: 4, replica.NeedsRebuild: 5}
	for _, verdict := range result.Verdicts {
		document.Channels = append(document.Channels, replicaWords{verdict, result}.channel(lagging))
		if rank[verdict.State] > rank[document.State] {
			document.State = verdict.State
		}
	}
	return document
}

func (v replicaWords) channel(lagging finding.Severity) replicaChannel {
	inSeconds := func(d *time.Duration) *float64 {
		if d == nil {
			return nil
		}
		return new(d.Round(time.Millisecond).Seconds())
	}
	severity := v.Severity(lagging)
	c := replicaChannel{Name: v.Channel + v.Slot, State: v.State, Reason: v.Reason, Severity: severity.String(), severity: severity,
		Message: v.message(), LagSeconds: inSeconds(v.Lag), DelaySeconds: v.Delay.Seconds(), Next: v.next(),
		Evidence: []replicaFact{}, Warnings: []replicaNote{}, Assumptions: []string{}, NotChecked: []gap{}}
	if m := v.Margin; m.Setting != "" {
		c.Margin = &replicaMargin{inSeconds(m.Time), m.Bytes, m.Unlimited, m.Setting, v.margin()}
	}
	for _, fact := range v.Evidence {
		c.Evidence = append(c.Evidence, replicaFact(fact))
	}
	for _, note := range v.Warnings {
		c.Warnings = append(c.Warnings, replicaNote{note.Kind, v.remark(note)})
	}
	for _, note := range v.Assumptions {
		c.Assumptions = append(c.Assumptions, v.remark(note))
	}
	for _, note := range v.Gaps {
		c.NotChecked = append(c.NotChecked, gap{Subject: string(note.Kind), Reason: v.gap(note), Unreadable: note.Unread()})
	}
	return c
}
