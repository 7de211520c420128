package helm

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"strings"
	"text/template"
	"time"
)

// Templates runs the Go templates of something other than a chart. All that it runs share the limits of one rendering.
type Templates struct {
	guard    *guard
	deadline time.Time
	base     *template.Template
	parsed   map[string]*template.Template
	// spent is set once a limit has been passed. The goroutine that passed it may still hold the guard.
	spent error
}

// NewTemplates takes the functions that templates may call, and the options of text/template.
func NewTemplates(functions template.FuncMap, options ...string) *Templates {
	g := new(guard)
	base := template.New("").Funcs(g.checked(maps.Clone(functions))).Option(options...)
	return &Templates{guard: g, deadline: time.Now().Add(maxRenderTime), base: base, parsed: map[string]*template.Template{}}
}

// enginePosition is one in the instrumented text, and means nothing to a user.
var enginePosition = regexp.MustCompile(`^template: \S* (?:executing "[^"]*" )?`)

// Execute fills in one template.
func (t *Templates) Execute(ctx context.Context, text string, data map[string]any) (string, error) {
	if t.spent != nil {
		return "", t.spent
	}
	parsed, err := t.parse(text)
	var out strings.Builder
	if err == nil {
		ctx, cancel := context.WithDeadlineCause(ctx, t.deadline, errRenderTime)
		defer cancel()
		// Under an outer frame, the output gets no marks.
		t.guard.ctx, t.guard.frames, t.guard.tplDepth = ctx, []position{{}}, 0
		if err = t.guard.run(func() error { return parsed.Execute(&out, data) }); err != nil && (ctx.Err() != nil || t.guard.stopped != nil) {
			t.spent = err
		}
	}
	if err != nil {
		return "", errors.New(enginePosition.ReplaceAllString(err.Error(), "in a template: "))
	}
	return out.String(), nil
}

func (t *Templates) parse(text string) (*template.Template, error) {
	if parsed := t.parsed[text]; parsed != nil {
		return parsed, nil
	}
	trees, err := parseTemplate(text)
	if err != nil {
		return nil, err
	}
	w := instrument("", text, trees)
	if w.err != nil {
		return nil, w.err
	}
	parsed, err := t.base.New("").Parse(w.String())
	t.parsed[text] = parsed
	return parsed, err
}
