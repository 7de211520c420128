package report

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/atomicfile"
	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/fix"
	"github.com/squall-k8s/squall/internal/textdiff"
)

// Delivery is where the changes of a fix land.
type Delivery struct {
	Files   []atomicfile.File
	Written bool
	// Flags name new files that must be given from now on.
	Flags []string
	// Commands apply the files to a cluster, in Context if that is set.
	Commands []Command
	Context  string
}

// Command applies one file to one object.
type Command struct {
	File                      string
	Creates                   bool
	Resource, Namespace, Name string
	Owner                     fix.Owner
}

// fixDocument is what both formats are written from. Its exported fields are the JSON.
type fixDocument struct {
	SchemaVersion int            `json:"schemaVersion"`
	Summary       fixSummaryJSON `json:"summary"`
	Changes       []changeJSON   `json:"changes"`
	// Findings are those that are left.
	Findings    []leftJSON    `json:"findings"`
	Cautions    []string      `json:"cautions"`
	Files       []fileJSON    `json:"files"`
	Written     bool          `json:"written"`
	Flags       []string      `json:"flags,omitzero"`
	Commands    []commandJSON `json:"commands,omitzero"`
	Assumptions []string      `json:"assumptions"`
	NotChecked  []gap         `json:"notChecked"`
}

type fixSummaryJSON struct {
	Scenarios int `json:"scenarios"`
	Mended    int `json:"mended"`
	Shortened int `json:"shortened"`
	Left      int `json:"left"`
}

type changeJSON struct {
	Kind        string       `json:"kind"`
	Namespace   string       `json:"namespace"`
	Name        string       `json:"name"`
	Environment string       `json:"environment,omitzero"`
	Remedies    []remedyJSON `json:"remedies"`
	Mends       []mendJSON   `json:"mends"`
	NotChanged  []string     `json:"notChanged"`
	Verified    string       `json:"verified"`
}

type remedyJSON struct {
	Remedy  fix.Kind `json:"remedy"`
	Message string   `json:"message"`
	Values  []string `json:"values,omitzero"`
}

type mendJSON struct {
	Rule     string `json:"rule"`
	Severity string `json:"severity"`
	When     string `json:"when,omitzero"`
	Before   string `json:"before"`
	After    string `json:"after"`
	Gone     bool   `json:"gone"`
}

type leftJSON struct {
	findingJSON
	NotChanged []string `json:"notChanged"`
	Steps      []string `json:"steps"`
	told       told
	name       string
}

type fileJSON struct {
	Path string `json:"path"`
	New  bool   `json:"new"`
	Diff string `json:"diff"`
}

type commandJSON struct {
	Command    string `json:"command"`
	RevertedBy string `json:"revertedBy,omitzero"`
}

const verified = "verified by simulation"

// Fix writes the changes, what they mend and what is left.
func Fix(w io.Writer, asJSON bool, result *fix.Result, delivery Delivery, style Style) error {
	d := &fixDocument{SchemaVersion: SchemaVersion, Changes: []changeJSON{}, Findings: []leftJSON{}, Files: []fileJSON{}, Written: delivery.Written, Flags: delivery.Flags}
	for i := range result.Changes {
		d.addChange(&result.Changes[i])
	}
	for _, left := range result.Left {
		t := tellFinding(left.Report.Cluster, left.Finding)
		f := leftJSON{findingOf(left.Report.Cluster, left.Finding), obstacleWords(left.Obstacles), stepsFor(left, &t), t, t.name(left.Report.Cluster)}
		f.Environment = left.Report.Environment
		d.Findings = append(d.Findings, f)
	}
	d.Summary.Left, d.Cautions = len(d.Findings), cautions(result.Changes)
	if result.Reshuffled > 0 {
		d.Cautions = append(d.Cautions, "Some failure lacks room today already. It now leaves no more services short, but "+
			counted(result.Reshuffled, "other workload")+" may be among them (no-capacity). Add the nodes that check asks for.")
	}
	d.addDelivery(delivery, style.Dir)
	d.addLimits(result.After)
	if asJSON {
		return JSON(w, d)
	}
	p := newPage(w, style)
	p.fix(d, result.After)
	return p.flush()
}

func (d *fixDocument) addChange(change *fix.Change) {
	c := changeJSON{Kind: change.Kind, Namespace: change.Namespace, Name: change.Name, Environment: change.Environment, Verified: verified}
	c.NotChanged = obstacleWords(change.Omitted)
	for _, r := range change.Remedies {
		c.Remedies = append(c.Remedies, remedyJSON{r.Kind, remedyWords(r), r.Keys})
	}
	for _, mend := range change.Mends {
		was := tellFinding(change.Before.Cluster, mend.Was)
		c.Mends = append(c.Mends, mendJSON{string(was.Rule), was.Severity.String(), was.when, was.consequence, afterWords(change.After.Cluster, mend), mend.Now == nil})
		if mend.Now == nil {
			d.Summary.Mended++
		} else {
			d.Summary.Shortened++
		}
	}
	d.Changes = append(d.Changes, c)
}

func (d *fixDocument) addDelivery(delivery Delivery, dir string) {
	var bare, withheld, outside bool
	for _, file := range delivery.Files {
		path := filepath.Clean(file.Path)
		if relative, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(relative) {
			path = relative
		}
		diff, caveats := textdiff.Unified(strings.TrimPrefix(filepath.ToSlash(path), "/"), file.Old, file.New)
		outside = outside || !filepath.IsLocal(path)
		d.Files = append(d.Files, fileJSON{file.Path, file.Old == nil, diff})
		bare, withheld = bare || caveats.NoContext, withheld || caveats.Withheld || caveats.UTF16
	}
	if withheld && !d.Written {
		d.Cautions = append(d.Cautions, "The diff is only for reading, as it withholds what may be secret or shows UTF-16 as text. Use --write.")
	} else if outside && !d.Written {
		d.Cautions = append(d.Cautions, "Some files lie outside the current directory, where git apply and patch do not go. Use --write.")
	} else if bare && !d.Written {
		d.Cautions = append(d.Cautions, "The diff leaves out context that may be secret, so git apply needs --unidiff-zero.")
	}
	for _, c := range delivery.Commands {
		line := fmt.Sprintf("kubectl patch %s --namespace=%s --type=json --patch-file=%s", shellWord(c.Resource+"/"+c.Name), shellWord(c.Namespace), shellWord(c.File))
		if c.Creates {
			line = "kubectl apply --filename=" + shellWord(c.File)
		}
		if delivery.Context != "" {
			line += " --context=" + shellWord(delivery.Context)
		}
		d.Commands = append(d.Commands, commandJSON{line, ownerWords(c.Owner)})
	}
}

func ownerWords(o fix.Owner) string {
	name := strings.TrimPrefix(o.Namespace+"/"+o.Name, "/")
	switch o.Kind {
	case "":
		return ""
	case fix.HelmRelease:
		return "the next upgrade of Helm release " + name
	case "Application":
		return "Argo CD Application " + name
	}
	return "Flux " + o.Kind + " " + name
}

// addLimits says what the verdict does not cover, as check does.
func (d *fixDocument) addLimits(reports []*check.Report) {
	for _, r := range reports {
		d.Summary.Scenarios += len(r.Failures)
		d.Assumptions = union(d.Assumptions, assumptions(r.Cluster, true))
		// A check would ask for --metrics, which fix does not take.
		list := slices.DeleteFunc(checkGaps(r), func(g gap) bool { return g.Subject == etcdHealth })
		if !r.Cluster.Imagined() {
			list = append(list, gap{Subject: "backups, drift and " + etcdHealth, Reason: "fix does not judge them, and check does"})
		}
		for _, g := range list {
			if !slices.ContainsFunc(d.NotChecked, func(known gap) bool { return known.Subject == g.Subject && known.Reason == g.Reason }) {
				d.NotChecked = append(d.NotChecked, g)
			}
		}
	}
	slices.SortStableFunc(d.NotChecked, func(a, b gap) int { return trueFirst(a.Unreadable, b.Unreadable) })
	if d.NotChecked == nil {
		d.NotChecked = []gap{}
	}
}
