package report

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/squall-k8s/squall/internal/finding"
)

const homePage = "https://github.com/squall-k8s/squall"

// sarifRun is a run that is being filled.
type sarifRun struct {
	*sarif.Run
	style        Style
	rules        map[finding.Rule]int
	fingerprints uniqueNames
}

// sarif makes a log of version 2.1.0. It has no times and no GUIDs, so it is the same on every run.
func (d *document) sarif(style Style) *sarif.Report {
	run := sarifRun{sarif.NewRunWithInformationURI("squall", homePage), style, map[finding.Rule]int{}, uniqueNames{}}
	if style.Version != "" {
		run.Tool.Driver.Version = &style.Version
	}
	for i := range d.Findings {
		run.addResult(&d.Findings[i])
	}
	for i := range d.Waived {
		waived := &d.Waived[i]
		run.addResult(&waived.findingJSON).Suppressions = []*sarif.Suppression{
			{Kind: new("external"), Status: new("accepted"), Justification: new(Printable(waived.justification()))},
		}
	}
	invocation := sarif.NewInvocation()
	invocation.ExecutionSuccessful = new(len(d.unreadable()) == 0)
	for i := range d.NotChecked {
		invocation.ToolExecutionNotifications = append(invocation.ToolExecutionNotifications, run.notification(&d.NotChecked[i]))
	}
	run.Invocations = append(run.Invocations, invocation)
	run.Properties = &sarif.PropertyBag{Properties: sarif.Properties{"assumptions": allPrintable(d.Assumptions)}}
	log := sarif.NewReport()
	log.Runs = append(log.Runs, run.Run)
	return log
}

// sarifLevel is all that ranks a result. A security-severity would file it among the vulnerabilities.
func sarifLevel(severity finding.Severity) string {
	switch {
	case severity >= finding.High:
		return sarif.LevelError
	case severity == finding.Medium:
		return sarif.LevelWarning
	}
	return sarif.LevelNote
}

func (run *sarifRun) addResult(f *findingJSON) *sarif.Result {
	result := sarif.NewResult()
	result.RuleID, result.RuleIndex, result.Level = new(string(f.Rule)), run.ruleIndex(f), sarifLevel(f.severity())
	result.Message = sarifMessage(f.subject() + ": " + f.Message + f.listing.caveat + ". Mend: " + f.Mend + ".")
	result.Locations = append(result.Locations, run.location(f))
	// GitHub reads only the second. Left to itself it hashes the line, which all objects of one template share.
	fingerprint := run.fingerprint(f)
	result.PartialFingerprints = map[string]string{"squallFinding/v1": fingerprint, "primaryLocationLineHash": fingerprint}
	result.Properties = &sarif.PropertyBag{Properties: sarif.Properties{"severity": f.Severity, "layer": f.Layer}}
	if len(f.Environments) > 0 {
		result.Properties.Properties["environments"] = allPrintable(f.Environments)
	}
	run.Results = append(run.Results, result)
	return result
}

// fingerprint keeps an alert open while its object moves, or its message or severity changes.
func (run *sarifRun) fingerprint(f *findingJSON) string {
	key := fmt.Sprintf("%q", []string{string(f.Rule), f.Kind, f.Namespace, f.Name, f.Part, f.Environment})
	sum := sha256.Sum256([]byte(key + run.fingerprints.suffix(key)))
	return fmt.Sprintf("%x", sum[:16])
}

// ruleIndex describes a rule when it is first met, which is at its worst finding.
func (run *sarifRun) ruleIndex(f *findingJSON) int {
	if index, ok := run.rules[f.Rule]; ok {
		return index
	}
	rule := sarif.NewReportingDescriptor()
	rule.ID, rule.DefaultConfiguration = new(string(f.Rule)), sarif.NewReportingConfiguration().WithLevel(sarifLevel(f.severity()))
	if doc, ok := finding.Lookup(string(f.Rule)); ok {
		var help strings.Builder
		_ = ExplainText(&help, doc, Style{}) // a Builder takes everything
		rule.ShortDescription = &sarif.MultiformatMessageString{Text: &doc.Summary}
		rule.FullDescription = &sarif.MultiformatMessageString{Text: &doc.Why}
		rule.Help = &sarif.MultiformatMessageString{Text: new(help.String())}
		rule.HelpURI = new(homePage + "/blob/main/docs/rules.md#" + string(f.Rule))
		rule.Properties = &sarif.PropertyBag{Tags: []string{"reliability", string(doc.Layer)}}
	}
	driver := run.Tool.Driver
	run.rules[f.Rule], driver.Rules = len(driver.Rules), append(driver.Rules, rule)
	return run.rules[f.Rule]
}

func (run *sarifRun) location(f *findingJSON) *sarif.Location {
	uri := run.fileURI(f.File)
	if f.File == "" {
		// GitHub rejects the whole log if one result has no file, but does not need the file to exist.
		uri = escapeSegments("cluster", f.Namespace, strings.ToLower(f.Kind), f.Name)
	}
	location, logical := sarifLocation(uri, f.Line), sarif.NewLogicalLocation()
	logical.Name, logical.FullyQualifiedName, logical.Kind = new(Printable(f.Name)), new(Printable(f.object())), new("resource")
	location.LogicalLocations = append(location.LogicalLocations, logical)
	return location
}

func (run *sarifRun) notification(g *gap) *sarif.Notification {
	notification := sarif.NewNotification()
	notification.Level = choose(g.Unreadable, sarif.LevelError, sarif.LevelNote)
	notification.Message = sarifMessage(choose(g.Unreadable, "", "not checked: ") + g.sentence())
	if g.line > 0 { // with no line, the source may be a list of a live cluster
		notification.Locations = append(notification.Locations, sarifLocation(run.fileURI(g.source), g.line))
	}
	return notification
}

func sarifLocation(uri string, line int) *sarif.Location {
	return sarif.NewLocation().WithPhysicalLocation(&sarif.PhysicalLocation{
		ArtifactLocation: sarif.NewArtifactLocation().WithURI(uri),
		Region:           sarif.NewRegion().WithStartLine(max(line, 1)),
	})
}

// sarifLiteral keeps braces from reading as placeholders, and brackets as links.
var sarifLiteral = strings.NewReplacer("{", "{{", "}", "}}", "](", "] (")

func sarifMessage(text string) *sarif.Message {
	return sarif.NewMessage().WithText(sarifLiteral.Replace(Printable(text)))
}

func (run *sarifRun) fileURI(file string) string {
	return escapeSegments(strings.Split(run.style.relative(file), "/")...)
}

// escapeSegments makes a relative reference. It escapes colons too, as one in the first segment would end a scheme.
func escapeSegments(segments ...string) string {
	var escaped []string
	for _, segment := range segments {
		if segment != "" {
			escaped = append(escaped, strings.ReplaceAll(url.PathEscape(segment), ":", "%3A"))
		}
	}
	return strings.Join(escaped, "/")
}
