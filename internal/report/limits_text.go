package report

import (
	"slices"
	"strings"
)

// incomplete warns on the first screen, so that a short report is not taken for a clean one.
func (p *page) incomplete(unread int) {
	if unread > 0 {
		p.sentence(yellow, "", "Incomplete: "+counted(unread, "part")+` of the input could not be read. See "Not checked" below.`)
	}
}

// limits ends every report for people.
func (p *page) limits(list []gap, assumed []string) {
	if len(list) > 0 {
		p.heading("Not checked")
	}
	unreadable := 0
	for unreadable < len(list) && list[unreadable].Unreadable {
		unreadable++
	}
	p.unreadable(slices.DeleteFunc(slices.Clone(list[:unreadable]), func(g gap) bool { return g.unfetched != "" }))
	p.unfetched(list)
	var absent []string
	for _, g := range list[unreadable:] {
		switch {
		case g.absent:
			absent = append(absent, g.Subject)
		case len(g.Workloads) > 0:
			p.sentence(plain, "  ", g.Subject+": "+g.Reason+" ("+some(g.Workloads, p.limit(len(g.Workloads), 1))+")")
		default:
			p.sentence(plain, "  ", g.Subject+": "+g.Reason)
		}
	}
	if len(absent) > 0 {
		p.sentence(plain, "  ", "not in the input: "+strings.Join(absent, ", "))
	}
	if len(assumed) > 0 {
		p.heading("Assumed")
	}
	for _, assumption := range assumed {
		p.sentence(faint, "  ", assumption)
	}
}

// unfetched makes one entry of what one flag mends, which in a GitOps repository is most releases.
func (p *page) unfetched(list []gap) {
	var names []string
	for _, g := range list {
		if g.unfetched != "" {
			names = append(names, g.unfetched)
		}
	}
	if slices.Sort(names); len(names) > 0 {
		p.sentence(yellow, "  ", "not rendered without --fetch ("+counted(len(names), "remote source")+"): "+strings.Join(slices.Compact(names), ", "))
	}
}

// unreadable gives each file its first few problems, so that one bad file cannot crowd out the others.
func (p *page) unreadable(list []gap) {
	const mostFiles = 30
	for files := 0; len(list) > 0; files++ {
		if files == mostFiles && !p.All {
			p.more("  ", len(list))
			return
		}
		end := 1
		for end < len(list) && list[end].source == list[0].source {
			end++
		}
		shown := p.limit(end, 1)
		for _, g := range list[:shown] {
			p.sentence(yellow, "  ", "could not read "+g.Subject+": "+g.Reason)
		}
		p.more("    ", end-shown)
		list = list[end:]
	}
}
