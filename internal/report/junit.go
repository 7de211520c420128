package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/squall-k8s/squall/internal/finding"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
}

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suite junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases []junitCase `xml:"testcase"`
	// Limits is what was not checked and what was assumed.
	Limits string `xml:"system-out,omitempty"`
}

// junitCase passes if it has none of Failure, Error and Skipped.
type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Failure *junitOutcome `xml:"failure"`
	Error   *junitOutcome `xml:"error"`
	Skipped *junitOutcome `xml:"skipped"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Detail  string `xml:",chardata"`
}

// writeJUnit writes a suite that fails exactly when the exit status is not 0.
func (d *document) writeJUnit(w io.Writer, style Style) error {
	suite, names := junitSuite{Name: "squall " + d.command, Limits: d.junitLimits()}, uniqueNames{}
	for i := range d.Findings {
		f := &d.Findings[i]
		c, message := findingCase(f, style), Printable(f.Message+f.listing.caveat)
		if f.severity() >= style.FailOn {
			c.Failure = &junitOutcome{message, f.Severity, junitDetail(f, style)}
		} else {
			c.Skipped = &junitOutcome{Message: f.Severity + ": " + message}
		}
		suite.add(c, names)
	}
	for i := range d.Waived {
		c := findingCase(&d.Waived[i].findingJSON, style)
		c.Skipped = &junitOutcome{Message: "waived: " + Printable(d.Waived[i].justification())}
		suite.add(c, names)
	}
	for _, g := range d.unreadable() {
		c := junitCase{Class: "input", Name: g.Subject, Error: &junitOutcome{Printable(g.Reason), "unreadable", Printable(g.sentence())}}
		if g.line > 0 {
			c.File, c.Line = style.relative(g.source), g.line
		}
		suite.add(c, names)
	}
	if suite.Failures+suite.Errors == 0 {
		// Some CI servers fail a report in which no test ran.
		suite.add(junitCase{Class: "squall", Name: choose(style.FailOn == finding.Never, "the input was read", "nothing is "+orWorse(style.FailOn))}, names)
	}
	text, err := xml.MarshalIndent(junitReport{junitCounts: suite.junitCounts, Suite: suite}, "", "  ")
	if err != nil {
		return fmt.Errorf("write report: %w", err)
	}
	return writeText(w, xml.Header+string(text)+"\n")
}

func findingCase(f *findingJSON, style Style) junitCase {
	return junitCase{Class: string(f.Rule), Name: f.subject(), File: style.relative(f.File), Line: f.Line}
}

func (s *junitSuite) add(c junitCase, names uniqueNames) {
	c.Name, c.File = Printable(c.Name), Printable(c.File)
	c.Name += names.suffix(c.Class + " " + c.Name)
	s.Cases = append(s.Cases, c)
	s.Tests++
	switch {
	case c.Failure != nil:
		s.Failures++
	case c.Error != nil:
		s.Errors++
	case c.Skipped != nil:
		s.Skipped++
	}
}

// junitDetail repeats the attributes, as GitLab shows only the body.
func junitDetail(f *findingJSON, style Style) string {
	lines := []string{f.Severity + ": " + f.Message + f.listing.caveat}
	if f.File != "" {
		lines = append(lines, "at "+position(style.relative(f.File), f.Line))
	}
	lines = append(append(lines, "mend: "+f.Mend), f.detailLines(style)...)
	lines = append(lines, style.Program+" explain "+string(f.Rule))
	return strings.Join(allPrintable(lines), "\n")
}

func (d *document) junitLimits() string {
	var lines []string
	for _, g := range d.NotChecked {
		lines = append(lines, "not checked: "+g.sentence())
	}
	for _, assumption := range d.Assumptions {
		lines = append(lines, "assumed: "+assumption)
	}
	return strings.Join(allPrintable(lines), "\n")
}
