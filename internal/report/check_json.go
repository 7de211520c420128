package report

import (
	"time"

	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/declared"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/sim"
)

// document is what every format for programs is written from. Its exported fields are the JSON.
type document struct {
	SchemaVersion int           `json:"schemaVersion"`
	Summary       summaryJSON   `json:"summary"`
	Findings      []findingJSON `json:"findings"`
	// Mended, Unchanged and Stopped are set for a change that is laid over a cluster.
	Mended        []findingJSON  `json:"mended,omitzero"`
	Unchanged     *int           `json:"unchanged,omitzero"`
	Stopped       []stoppedJSON  `json:"stopped,omitzero"`
	WorstFailures []failureJSON  `json:"worstFailures"`
	Capacity      []capacityJSON `json:"capacity"`
	Storage       storageJSON    `json:"storage"`
	Waived        []waivedJSON   `json:"waived"`
	Assumptions   []string       `json:"assumptions"`
	NotChecked    []gap          `json:"notChecked"`
	// Environments names all that were checked, if there are several. A baseline needs those with no findings too.
	Environments []string `json:"environments,omitzero"`
	// Contexts sums up each cluster of a fleet, with those that could not be checked.
	Contexts []contextJSON `json:"contexts,omitzero"`
	// command is the one that reports, and scope says in a few words what it looked at.
	command, scope string
	// reports are those that it was made of, if anything was simulated.
	reports []*check.Report
	// volumes has a row for each claim, in a report on backups.
	volumes table
}

// mostFailures is the length of worstFailures.
const mostFailures = 10

type summaryJSON struct {
	Nodes     int          `json:"nodes"`
	Workloads int          `json:"workloads"`
	Scenarios int          `json:"scenarios"`
	Survival  survivalJSON `json:"survival"`
}

type survivalJSON struct {
	Serving  int `json:"serving"`
	Impaired int `json:"impaired"`
	Outage   int `json:"outage"`
	Stuck    int `json:"stuck"`
	Headless int `json:"withControlPlane"`
	Unknown  int `json:"unknown"`
	Down     int `json:"down"`
}

type scenarioJSON struct {
	Mode          sim.Mode `json:"mode"`
	Targets       []string `json:"targets"`
	WhileDraining []string `json:"whileDraining,omitzero"`
}

func scenarioOf(s *check.Scenario) scenarioJSON {
	return scenarioJSON{s.Mode, s.Targets, s.DrainTargets}
}

type waivedJSON struct {
	findingJSON
	Reason  string `json:"reason"`
	Expires string `json:"expires,omitzero"`
}

type failureJSON struct {
	scenarioJSON
	Stuck            int    `json:"stuck"`
	Outage           int    `json:"outage"`
	Short            int    `json:"short"`
	Impaired         int    `json:"impaired"`
	ControlPlaneLost bool   `json:"controlPlaneLost"`
	Environment      string `json:"environment,omitzero"`
}

type findingJSON struct {
	Rule      finding.Rule  `json:"rule"`
	Layer     finding.Layer `json:"layer"`
	Severity  string        `json:"severity"`
	Kind      string        `json:"kind"`
	Namespace string        `json:"namespace"`
	Name      string        `json:"name"`
	Change    check.Change  `json:"change,omitzero"`
	Part      string        `json:"part,omitzero"`
	Message   string        `json:"message"`
	File      string        `json:"file,omitzero"`
	Line      int           `json:"line,omitzero"`
	Mend      string        `json:"mend"`
	// Details set values side by side, and Steps are shell commands that mend it.
	Details   []table       `json:"details,omitzero"`
	Steps     []string      `json:"steps,omitzero"`
	Scenario  *scenarioJSON `json:"scenario,omitzero"`
	Scenarios int           `json:"scenarios"`
	Reaches   []reached     `json:"reaches,omitzero"`
	// Environments lists all that have the finding, and Environment is the first of them.
	Environment  string   `json:"environment,omitzero"`
	Environments []string `json:"environments,omitzero"`
	*effectJSON
	*driftJSON
	listing listing
	// consequence is the start of Message that says what happens, or "".
	consequence string
}

// effectJSON is what a scenario does to a workload.
type effectJSON struct {
	ReadyBefore     int32    `json:"readyBefore"`
	ReadyMin        int32    `json:"readyMin"`
	ReadyAfter      int32    `json:"readyAfter"`
	RecoverySeconds *float64 `json:"recoverySeconds"`
	DowntimeSeconds *float64 `json:"downtimeSeconds"`
	Interruptions   int32    `json:"interruptions,omitzero"`
	FailoverSeconds float64  `json:"failoverSeconds,omitzero"`
	Impaired        bool     `json:"impaired,omitzero"`
	ImpairedSeconds float64  `json:"impairedSeconds,omitzero"`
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
	if impact.Outcome != sim.Stuck {
		effect.DowntimeSeconds = new(seconds(impact.Downtime))
	}
	effect.Interruptions, effect.FailoverSeconds = impact.Interruptions, seconds(impact.Failover)
	effect.Impaired, effect.ImpairedSeconds = impact.Impaired != 0, seconds(max(impact.Impaired, 0))
	return effect
}

// documentOf describes one environment, without naming it.
func documentOf(r *check.Report) *document {
	nodes, workloads := counts(r)
	d := &document{
		SchemaVersion: SchemaVersion,
		Summary:       summaryJSON{nodes, workloads, len(r.Failures), survivalJSON(r.Survival)},
		Findings:      make([]findingJSON, len(r.Findings)),
		WorstFailures: []failureJSON{},
		Assumptions:   assumptions(r.Cluster, true),
		Capacity:      capacity(r),
		Storage:       storageOf(r),
		Waived:        allWaived(r),
		NotChecked:    checkGaps(r),
	}
	for i := range r.Findings {
		d.Findings[i] = findingOf(r.Cluster, &r.Findings[i])
		d.Findings[i].Steps = allInContext(d.Findings[i].Steps, r.Context)
	}
	if r.Comparison != nil {
		before := r.Comparison.Before
		d.Mended, d.Unchanged = make([]findingJSON, len(before.Findings)), &r.Comparison.Unchanged
		d.Stopped = stoppedOf(r.Comparison)
		for i := range before.Findings {
			d.Mended[i] = findingOf(before.Cluster, &before.Findings[i])
		}
	}
	for _, f := range worstFailures(r, mostFailures) {
		d.WorstFailures = append(d.WorstFailures, failureJSON{scenarioOf(f.Scenario), f.Stuck, f.Outage, f.Short, f.Impaired, f.Headless, ""})
	}
	return d
}

func allWaived(r *check.Report) []waivedJSON {
	list := make([]waivedJSON, len(r.Waived))
	for i := range r.Waived {
		list[i] = waivedOf(findingOf(r.Cluster, &r.Waived[i].Finding), r.Waived[i].By)
		list[i].Steps = allInContext(list[i].Steps, r.Context)
	}
	return list
}

func waivedOf(f findingJSON, by declared.Waiver) waivedJSON {
	waived := waivedJSON{findingJSON: f, Reason: by.Reason}
	if !by.Expires.IsZero() {
		waived.Expires = by.Expires.Format(time.DateOnly)
	}
	return waived
}

func findingOf(c *cluster.Cluster, found *check.Finding) findingJSON {
	t := tellFinding(c, found)
	f := findingJSON{
		Rule: t.Rule, Layer: t.Layer, Severity: t.Severity.String(), Kind: t.Kind, Namespace: t.Namespace, Name: t.Name, Change: t.Change,
		Message: t.message(c), File: t.Origin.File, Line: t.Origin.Line, Mend: t.mend, Scenarios: t.Scenarios, Reaches: reachOf(c, t.Outages),
		Details: t.tables, Steps: t.steps, consequence: t.consequence,
	}
	if t.Workload != cluster.None {
		f.Part = c.Workloads[t.Workload].Part
	}
	if t.Scenario != nil {
		f.Scenario = new(scenarioOf(t.Scenario))
	}
	if t.Impact != nil {
		f.effectJSON = effectOf(t.Impact)
	}
	return f
}
