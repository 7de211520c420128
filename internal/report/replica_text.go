package report

import (
	"cmp"
	"io"
	"strconv"

	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/replica"
)

// ReplicaText writes the verdicts on a replica for people. Lag has the severity that is given.
func ReplicaText(w io.Writer, result *replica.Result, lagging finding.Severity, style Style) error {
	document, p := replicaDocumentOf(result, lagging), newPage(w, style)
	describe := func(role string, server *replicaServer) {
		if server != nil {
			p.line(piece{faint, padded(role, 9)}, piece{plain, server.Address + ", " + choose(result.Engine == replica.MySQL, "MySQL ", "PostgreSQL ") + server.Version})
		}
	}
	describe("Replica", document.Replica)
	describe("Source", document.Source)
	for _, c := range document.Channels {
		named := result.Engine == replica.MySQL && (c.Name != "" || len(document.Channels) > 1)
		p.replicaChannel(c, choose(named, "Channel "+strconv.Quote(c.Name)+": ", ""))
	}
	return p.flush()
}

func (p *page) replicaChannel(c replicaChannel, prefix string) {
	headline := map[replica.State]string{
		replica.Healthy:      "Healthy",
		replica.Lagging:      "Lagging",
		replica.CanResume:    "Stopped, and can resume",
		replica.Blocked:      "Stopped, and can resume once a fault is mended",
		replica.NeedsRebuild: "Needs a rebuild",
		replica.Unknown:      "Unknown",
	}[c.State]
	colour := cmp.Or(severityColours[c.severity], choose(c.State == replica.Healthy, green, yellow))
	p.line()
	p.line(piece{bold, prefix}, piece{colour, headline}, piece{faint, choose(c.Severity == "", "", " ("+c.Severity+")")})
	p.sentence(plain, "  ", c.Message)
	if c.Margin != nil {
		p.sentence(plain, "  Margin: ", c.Margin.Message)
	}
	for _, warning := range c.Warnings {
		p.sentence(yellow, "  Warning: ", warning.Message)
	}
	if c.Next != "" {
		p.sentence(plain, "  Next: ", c.Next)
	}
	for _, gap := range c.NotChecked {
		p.sentence(plain, "  Not checked: ", gap.Reason)
	}
	for _, assumption := range c.Assumptions {
		p.sentence(faint, "  Assumed: ", assumption)
	}
	widest := 0
	for _, fact := range c.Evidence {
		widest = max(widest, width(fact.Name))
	}
	if widest > 0 {
		p.line()
	}
	for _, on := range []string{"replica", "source"} {
		for _, fact := range c.Evidence {
			if fact.On == on {
				p.line(piece{faint, "  " + padded(on, 9) + padded(fact.Name, widest+2)}, piece{plain, fact.Value})
			}
		}
	}
}
