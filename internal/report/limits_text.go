package report

import (
	"fmt"
	"strings"

	"github.com/squall-k8s/squall/internal/cluster"
)

// incomplete warns on the first screen, so that a short report is not taken for a clean one.
func (p *page) incomplete(c *cluster.Cluster) {
	if unread := len(c.Problems); unread > 0 {
		p.sentence(yellow, "", "Incomplete: "+counted(unread, "part")+` of the input could not be read. See "Not checked" below.`)
	}
}

// limits ends every report for people.
func (p *page) limits(list []gap, assumed []string) {
	if len(list) > 0 {
		p.heading("Not checked")
	}
	var absent []string
	var unreadable int
	for _, g := range list {
		if g.Unreadable {
			unreadable++
		}
	}
	shown := p.limit(unreadable, 20)
	for i, g := range list {
		switch {
		case g.absent:
			absent = append(absent, g.Subject)
		case g.Unreadable && i < shown:
			p.sentence(yellow, "  ", "could not read "+g.Subject+": "+g.Reason)
		case g.Unreadable && i == shown:
			p.sentence(yellow, "  ", fmt.Sprintf("and %d more that could not be read (--all lists them)", unreadable-shown))
		case len(g.Workloads) > 0:
			p.sentence(plain, "  ", g.Subject+": "+g.Reason+" ("+some(g.Workloads, p.limit(len(g.Workloads), 1))+")")
		case !g.Unreadable:
			p.sentence(plain, "  ", g.Subject+": "+g.Reason)
		}
	}
	if len(absent) > 0 {
		p.sentence(plain, "  ", "not in the input: "+strings.Join(absent, ", "))
	}
	p.heading("Assumed")
	for _, assumption := range assumed {
		p.sentence(faint, "  ", assumption)
	}
}
