package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/backup/coverage"
	"github.com/squall-k8s/squall/internal/check"
)

// volumeTable puts the least protected first, so that a table that is cut short keeps what matters.
func volumeTable(r *check.Report) table {
	volumes := slices.DeleteFunc(slices.Clone(r.Coverage.Volumes), func(v *coverage.Volume) bool { return !r.Covers(v.Namespace) })
	order := []coverage.State{coverage.Missing, coverage.Stale, coverage.Unchecked, coverage.Awaited, coverage.Fresh, coverage.Exempt}
	slices.SortStableFunc(volumes, func(a, b *coverage.Volume) int {
		return cmp.Or(slices.Index(order, a.State)-slices.Index(order, b.State), cmp.Compare(a.Protection, b.Protection))
	})
	t := table{Columns: []string{"CLAIM", "PROTECTION", "LAST GOOD", "REASON"}}
	for _, v := range volumes {
		protection, last := v.Protection.String()+choose(storeInCluster(v), ", in cluster", ""), "-"
		if v.Last != nil {
			last = roughly(r.Coverage.Now.Sub(v.Last.At)) + " ago" + choose(v.State == coverage.Stale, ", stale", "")
		} else if v.State == coverage.Unchecked {
			protection = "unknown"
		}
		t.add(v.Namespace+"/"+v.Name, protection, last, CoverageReason(v))
	}
	return t
}

// markdownTable returns "" for a table with no rows.
func markdownTable(t table) string {
	if len(t.Rows) == 0 {
		return ""
	}
	var out strings.Builder
	out.WriteString("\n| " + strings.Join(t.Columns, " | ") + " |\n" + strings.Repeat("|---", len(t.Columns)) + "|\n")
	for i, row := range t.Rows {
		if out.Len() > foldRoom {
			fmt.Fprintf(&out, "\nAnd %d more, which `-o json` lists.\n", len(t.Rows)-i)
			break
		}
		for _, cell := range row {
			// A bar ends a cell even inside a code span.
			out.WriteString("| " + MarkdownProse(strings.ReplaceAll(cell, "|", `\x7c`)) + " ")
		}
		out.WriteString("|\n")
	}
	return out.String()
}
