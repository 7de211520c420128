package report

import (
	"fmt"
	"io"

	"github.com/squall-k8s/squall/internal/check"
)

// Formats lists what Check can write.
func Formats() []string {
	return []string{"text", "json", "markdown", "sarif", "junit", "html", "prometheus"}
}

// Check writes the reports, one for each environment, in one of Formats. For html they must have been narrated.
func Check(w io.Writer, format string, reports []*check.Report, style Style) error {
	if format == "text" {
		return checkText(w, reports, style)
	}
	return checkDocument(reports).write(w, format, style)
}

func checkDocument(reports []*check.Report) *document {
	all, namespace := newMerger(), ""
	for _, r := range reports {
		all.add(listedDocument(r), r.Environment)
		namespace = r.Namespace
	}
	d := all.document()
	d.command, d.scope = "check", scope(d.Summary.Scenarios, d.Summary.Nodes, d.Summary.Workloads, namespace)
	if len(reports) > 1 {
		d.scope += " in " + counted(len(reports), "environment")
	}
	d.reports = reports
	return d
}

func listedDocument(r *check.Report) *document {
	d := documentOf(r)
	for i, l := range listings(r) {
		d.Findings[i].listing = l
	}
	return d
}

func checkText(w io.Writer, reports []*check.Report, style Style) error {
	p := newPage(w, style)
	for i, r := range reports {
		if i > 0 {
			p.line()
		}
		if r.Environment != "" {
			p.line(piece{bold, "== Environment " + r.Environment + " =="})
		}
		p.check(r)
	}
	return p.flush()
}

func (d *document) write(w io.Writer, format string, style Style) error {
	switch format {
	case "json":
		return JSON(w, d)
	case "markdown":
		return writeText(w, d.markdown(style))
	case "sarif":
		return JSON(w, d.sarif(style))
	case "junit":
		return d.writeJUnit(w, style)
	case "html":
		return d.writeHTML(w, style, nil)
	case "prometheus":
		return writeText(w, d.prometheus())
	}
	return fmt.Errorf("write report: there is no format %q", format)
}

func writeText(w io.Writer, text string) error {
	if _, err := io.WriteString(w, text); err != nil {
		return fmt.Errorf("write report: %w", err)
	}
	return nil
}
