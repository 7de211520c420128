package report

import (
	"bytes"
	"errors"
	"html/template"
	"io"
	"strings"
	"time"

	"github.com/squall-k8s/squall/internal/check"
)

// Served is a check, rendered once for many requests. It holds nothing of the model. How stale it is changes from
// one request to the next, so each document is cut where that goes in.
type Served struct {
	partial bool
	// The page is beforeTitle, beforeBanner and afterBanner.
	beforeTitle, beforeBanner, afterBanner []byte
	// fields is the JSON without its opening brace.
	fields  []byte
	metrics []byte
}

// Serve renders narrated reports. At most mostSeries findings get series of their own.
func Serve(reports []*check.Report, style Style, mostSeries int) (*Served, error) {
	const title, answer = "<title>", `<section id="answer" aria-labelledby="headline">`
	d := checkDocument(reports)
	var page, text bytes.Buffer
	if err := errors.Join(d.writeHTML(&page, style, nil), JSON(&text, d)); err != nil {
		return nil, err
	}
	// A buffer has up to as much again to spare, which would be kept until the next check.
	whole := bytes.Clone(page.Bytes())
	// Whatever comes from the input is escaped, so these are the template's own.
	first, second := bytes.Index(whole, []byte(title))+len(title), bytes.Index(whole, []byte(answer))+len(answer)
	return &Served{
		partial: len(d.unreadable()) > 0, beforeTitle: whole[:first], beforeBanner: whole[first:second], afterBanner: whole[second:],
		fields: bytes.Clone(text.Bytes()[1:]), metrics: []byte(d.boundedMetrics(mostSeries)),
	}, nil
}

func writeAll(out io.Writer, parts ...[]byte) error {
	for _, part := range parts {
		if _, err := out.Write(part); err != nil {
			return err
		}
	}
	return nil
}

// WritePage writes the HTML report under a line that says how fresh it is.
func (w *Watch) WritePage(out io.Writer) error {
	escaped := template.HTMLEscapeString
	title, banner := "", `<p class="scope" id="fresh">`+escaped(w.Sentence())+"</p>"
	if w.Staleness != Fresh {
		title, banner = "Stale: ", `<p class="warning" id="stale" role="alert"><strong>Stale.</strong> `+escaped(w.Sentence())
		if w.PartialLink != "" {
			banner += ` <a href="` + escaped(w.PartialLink) + `">See the partial result</a>`
		}
		for _, cause := range w.Latest.Causes() {
			banner += "<br><code>" + escaped(cause) + "</code>"
		}
		banner += "</p>"
	}
	if s := w.Shown; s != nil {
		return writeAll(out, s.beforeTitle, []byte(title), s.beforeBanner, []byte(banner), s.afterBanner)
	}
	css := joinAssets("css/base.css", "css/parts.css", "css/answer.css")
	return writeText(out, strings.NewReplacer("{{policy}}", escaped(contentPolicy(css, "")), "{{css}}", css, "{{banner}}", banner).Replace(joinAssets("waiting.html")))
}

type watchJSON struct {
	Stale  bool       `json:"stale"`
	Status statusJSON `json:"status"`
	// SchemaVersion is set where there is no result to bring its own.
	SchemaVersion int `json:"schemaVersion,omitzero"`
}

type statusJSON struct {
	Reason          Staleness    `json:"reason,omitzero"`
	Message         string       `json:"message"`
	ResultAt        *time.Time   `json:"resultAt"`
	LastSuccess     *time.Time   `json:"lastSuccess"`
	LastCheck       *attemptJSON `json:"lastCheck"`
	IntervalSeconds float64      `json:"intervalSeconds"`
}

type attemptJSON struct {
	Result          Ending     `json:"result"`
	EndedAt         *time.Time `json:"endedAt"`
	DurationSeconds float64    `json:"durationSeconds"`
	Errors          []string   `json:"errors,omitzero"`
}

func timeJSON(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC().Truncate(time.Millisecond))
}

// WriteJSON writes the JSON of `check`, with "stale" and "status" first. With no result it has no "findings", so that
// no reader can take it for a clean one.
func (w *Watch) WriteJSON(out io.Writer) error {
	head := watchJSON{Stale: w.Staleness != Fresh, Status: statusJSON{
		Reason: w.Staleness, Message: w.Sentence(), LastSuccess: timeJSON(w.LastSuccess), IntervalSeconds: w.Interval.Seconds(),
	}}
	if a := &w.Latest; a.Ending != "" {
		head.Status.LastCheck = &attemptJSON{a.Ending, timeJSON(a.EndedAt), a.Duration.Round(time.Millisecond).Seconds(), a.Causes()}
	}
	if w.Shown == nil {
		head.SchemaVersion = SchemaVersion
		return JSON(out, head)
	}
	head.Status.ResultAt = timeJSON(w.ShownAt)
	var text bytes.Buffer
	if err := JSON(&text, head); err != nil {
		return err
	}
	return writeAll(out, bytes.TrimSuffix(text.Bytes(), []byte("\n}\n")), []byte(","), w.Shown.fields)
}
