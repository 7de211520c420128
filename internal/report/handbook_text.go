package report

import (
	"fmt"
	"io"
	"path/filepath"
)

// Written is what `squall docs` has done. Its fields are the JSON.
type Written struct {
	SchemaVersion int    `json:"schemaVersion"`
	Out           string `json:"out"`
	// Site and Markdown are the front pages, or "" for a form that was not asked for.
	Site         string `json:"site,omitzero"`
	Markdown     string `json:"markdown,omitzero"`
	Pages        int    `json:"pages"`
	Nodes        int    `json:"nodes"`
	Applications int    `json:"applications"`
	Runbooks     int    `json:"runbooks"`
	Findings     int    `json:"findings"`
	// Undeclared counts outside hosts, and Pageless the nodes and applications that have only a row in a list.
	Undeclared int `json:"undeclaredHosts"`
	Pageless   int `json:"pageless"`
	Files      struct {
		Written   int `json:"written"`
		Unchanged int `json:"unchanged"`
		Removed   int `json:"removed"`
	} `json:"files"`
}

// HandbookText tells people where the handbook is.
func HandbookText(w io.Writer, h *Written, style Style) error {
	p := newPage(w, style)
	p.sentence(bold, "", fmt.Sprintf("The handbook has %s on %s and %s, with %s and %s.", counted(h.Pages, "page"), counted(h.Nodes, "node"),
		counted(h.Applications, "application"), counted(h.Findings, "finding"), counted(h.Runbooks, "runbook")))
	p.sentence(plain, "", fmt.Sprintf("%s written, %d unchanged, %d removed.", counted(h.Files.Written, "file"), h.Files.Unchanged, h.Files.Removed))
	p.line()
	for _, entry := range [][2]string{{"In a browser", h.Site}, {"For Git", h.Markdown}, {"Your notes", filepath.Join(h.Out, "notes") + string(filepath.Separator)}} {
		if entry[1] != "" {
			p.line(piece{plain, "  " + padded(entry[0], 14)}, piece{cyan, entry[1]})
		}
	}
	if h.Undeclared+h.Pageless > 0 {
		p.line()
	}
	if h.Undeclared > 0 {
		p.sentence(plain, "", counted(h.Undeclared, "outside host")+choose(h.Undeclared == 1, " is", " are")+" not declared. The page on dependencies has the lines for .squall.yaml.")
	}
	if h.Pageless > 0 {
		p.sentence(plain, "", fmt.Sprintf("%d nodes and applications have a row and no page, as there are so many. --all gives each a page.", h.Pageless))
	}
	return p.flush()
}
