package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/finding"
)

// These are in bytes, which are never fewer than characters.
const (
	// markdownRoom is GitHub's limit of 65,536 for a comment, less the notes on what was left out and
	// a few lines of the poster's own.
	markdownRoom = 64000
	// foldRoom is the most that each folded list takes from the findings.
	foldRoom = 6000
)

// markdown returns a comment for a pull request.
func (d *document) markdown(style Style) string {
	verdict, folds := d.markdownVerdict(style.FailOn)+markdownTable(d.volumes)+markdownTable(d.fleetTable()), d.markdownFolds(style)
	groups, covered := d.groups()
	var out strings.Builder
	out.WriteString(verdict)
	var cut tally
	room := markdownRoom - len(verdict) - len(folds)
	for _, group := range groups {
		text, shown := markdownGroup(group, style, room)
		out.WriteString(text)
		if room -= len(text); shown < len(group) {
			cut[group[0].severity()] += len(group) - shown
			room = 0 // nothing lesser may take the place of what was cut
		}
	}
	if cut != (tally{}) {
		fmt.Fprintf(&out, "\n**Left out to fit in a comment: %s.** `-o json` has every finding.\n", cut)
	}
	if covered > 0 {
		fmt.Fprintf(&out, "\nNot listed apart, as another finding tells the cause: %s.\n", counted(covered, "finding"))
	}
	return out.String() + folds
}

// markdownVerdict is one line, which agrees with the exit status.
func (d *document) markdownVerdict(failOn finding.Severity) string {
	found, unread := d.tally(), len(d.unreadable())
	verdict := "passed"
	switch failing := found.atOrAbove(failOn); {
	case failing > 0:
		verdict = fmt.Sprintf("failed: %s %s %s", counted(failing, "finding"), choose(failing == 1, "is", "are"), orWorse(failOn))
	case unread > 0:
		verdict = "is incomplete"
	case failOn == finding.Never && found != tally{}:
		verdict = "has findings" // "passed" would mislead above a critical one
	}
	line := fmt.Sprintf("**squall %s %s.** %s: %s.", d.command, verdict, MarkdownProse(d.scope), found)
	if d.Unchanged != nil {
		line += " " + MarkdownProse(comparisonWords(len(d.Findings), len(d.Mended), *d.Unchanged, d.Stopped))
	}
	if unread > 0 {
		line += " **" + counted(unread, "part") + " of the input could not be read.**"
	}
	return line + "\n"
}

// groups are in the order of their worst members. covered counts the findings that are in none.
func (d *document) groups() (groups [][]*findingJSON, covered int) {
	index := map[groupKey]int{}
	for i := range d.Findings {
		f := &d.Findings[i]
		if f.listing.covered {
			covered++
			continue
		}
		key := groupKey{f.severity(), f.Rule, f.listing.general}
		if _, ok := index[key]; !ok {
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], f)
	}
	return groups, covered
}

// markdownGroup tells as many of a group's findings as fit in room.
func markdownGroup(group []*findingJSON, style Style, room int) (text string, shown int) {
	first := group[0]
	heading := fmt.Sprintf("\n#### %s %s", strings.ToUpper(first.Severity), MarkdownCode(string(first.Rule)))
	if len(group) > 1 && first.listing.general != "" {
		heading += ": " + MarkdownProse(first.listing.general)
	}
	explain := "\nMore: " + MarkdownCode(style.Program+" explain "+string(first.Rule)) + "\n"
	var entries strings.Builder
	var mends []string
	entries.WriteString(heading + "\n\n")
	for _, f := range group {
		entry := "- " + markdownSubject(f, style) + ": " + MarkdownProse(f.Message+f.listing.caveat) + "\n" + f.markdownDetails(style)
		more := addMend(slices.Clone(mends), "\nMend: "+MarkdownProse(cmp.Or(f.listing.mend, f.Mend)))
		size := entries.Len() + len(entry) + len(explain)
		for _, mend := range more {
			size += len(mend) + 1
		}
		if size > room {
			break
		}
		entries.WriteString(entry)
		mends, shown = more, shown+1
	}
	if shown == 0 {
		return "", 0
	}
	return entries.String() + strings.Join(mends, "\n") + "\n" + explain, shown
}

func markdownSubject(f *findingJSON, style Style) string {
	text := MarkdownCode(f.object())
	if len(f.Environments) > 0 {
		text += " in " + MarkdownProse(some(f.Environments, 8))
	}
	if f.File != "" {
		text += " at " + MarkdownCode(position(style.relative(f.File), f.Line))
	}
	return text
}

func (d *document) markdownFolds(style Style) string {
	return markdownFold("Mended", d.Mended, func(f findingJSON) string {
		return MarkdownCode(string(f.Rule)) + " for " + markdownSubject(&f, style) + ": was " + MarkdownProse(f.Message)
	}) + markdownFold("Waived", d.Waived, func(w waivedJSON) string {
		return MarkdownCode(string(w.Rule)) + " for " + markdownSubject(&w.findingJSON, style) + ": " + MarkdownProse(w.justification())
	}) +
		markdownFold("Not checked", d.NotChecked, func(g gap) string { return MarkdownProse(g.sentence()) }) +
		markdownFold("Assumed", d.Assumptions, MarkdownProse)
}

func markdownFold[T any](title string, entries []T, tell func(T) string) string {
	if len(entries) == 0 {
		return ""
	}
	var out strings.Builder
	fmt.Fprintf(&out, "\n<details><summary>%s (%d)</summary>\n\n", title, len(entries))
	for i, entry := range entries {
		line := "- " + tell(entry) + "\n"
		if out.Len()+len(line) > foldRoom {
			fmt.Fprintf(&out, "- and %d more, which `-o json` lists\n", len(entries)-i)
			break
		}
		out.WriteString(line)
	}
	return out.String() + "\n</details>\n"
}
