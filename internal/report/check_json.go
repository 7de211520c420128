package report

import (
	"io"
	"time"

	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/sim"
)

type checkDocument struct {
	SchemaVersion int           `json:"schemaVersion"`
	Summary       summaryJSON   `json:"summary"`
	Findings      []findingJSON `json:"findings"`
	WorstFailures []failureJSON `json:"worstFailures"`
	Assumptions   []string      `json:"assumptions"`
	NotChecked    []gap         `json:"notChecked"`
}

type summaryJSON struct {
	Nodes     int          `json:"nodes"`
	Workloads int          `json:"workloads"`
	Scenarios int          `json:"scenarios"`
	Survival  survivalJSON `json:"survival"`
}

type survivalJSON struct {
	Serving  int `json:"serving"`
	Outage   int `json:"outage"`
	Stuck    int `json:"stuck"`
	Headless int `json:"withControlPlane"`
	Unknown  int `json:"unknown"`
	Down     int `json:"down"`
}

type scenarioJSON struct {
	Mode    sim.Mode `json:"mode"`
	Targets []string `json:"targets"`
}

type failureJSON struct {
	scenarioJSON
	Stuck  int `json:"stuck"`
	Outage int `json:"outage"`
	Short  int `json:"short"`
}

type findingJSON struct {
	Rule      finding.Rule  `json:"rule"`
	Layer     finding.Layer `json:"layer"`
	Severity  string        `json:"severity"`
	Kind      string        `json:"kind"`
	Namespace string        `json:"namespace"`
	Name      string        `json:"name"`
	Message   string        `json:"message"`
	Mend      string        `json:"mend"`
	Scenario  *scenarioJSON `json:"scenario,omitzero"`
	Scenarios int           `json:"scenarios"`
	*effectJSON
}

// effectJSON is what a scenario does to a workload.
type effectJSON struct {
	ReadyBefore     int32    `json:"readyBefore"`
	ReadyMin        int32    `json:"readyMin"`
	ReadyAfter      int32    `json:"readyAfter"`
	RecoverySeconds *float64 `json:"recoverySeconds"`
	Outcome         string   `json:"outcome"`
	DataLoss        bool     `json:"dataLoss"`
	Data            string   `json:"data"`
	Certainty       string   `json:"certainty"`
	Unknowns        []string `json:"unknowns,omitzero"`
}

func seconds(d time.Duration) float64 { return d.Round(100 * time.Millisecond).Seconds() }

func effectOf(impact *sim.Impact) *effectJSON {
	effect := &effectJSON{
		ReadyBefore: impact.Before, ReadyMin: impact.Min, ReadyAfter: impact.After, Outcome: impact.Outcome.String(),
		DataLoss: impact.Data == sim.DataLost, Data: impact.Data.String(), Certainty: impact.Certainty.String(), Unknowns: doubtReasons(impact.Doubts),
	}
	if impact.Recovery != cluster.Never {
		effect.RecoverySeconds = new(seconds(impact.Recovery))
	}
	return effect
}

// CheckJSON writes a check for programs.
func CheckJSON(w io.Writer, r *check.Report) error {
	nodes, workloads := counts(r)
	document := checkDocument{
		SchemaVersion: SchemaVersion,
		Summary:       summaryJSON{nodes, workloads, len(r.Failures), survivalJSON(r.Survival)},
		Findings:      make([]findingJSON, len(r.Findings)),
		WorstFailures: []failureJSON{},
		Assumptions:   assumptions(r.Cluster),
		NotChecked:    checkGaps(r),
	}
	for i := range r.Findings {
		t := tellFinding(r.Cluster, &r.Findings[i])
		f := findingJSON{
			Rule: t.Rule, Layer: t.Layer, Severity: t.Severity.String(), Kind: t.Kind, Namespace: t.Namespace, Name: t.Name,
			Message: t.message(), Mend: t.mend, Scenarios: t.Scenarios,
		}
		if t.Scenario != nil {
			f.Scenario = &scenarioJSON{t.Scenario.Mode, t.Scenario.Targets}
		}
		if t.Impact != nil {
			f.effectJSON = effectOf(t.Impact)
		}
		document.Findings[i] = f
	}
	for _, failure := range worstFailures(r, 10) {
		scenario := scenarioJSON{failure.Scenario.Mode, failure.Scenario.Targets}
		document.WorstFailures = append(document.WorstFailures, failureJSON{scenario, failure.Stuck, failure.Outage, failure.Short})
	}
	return JSON(w, document)
}
