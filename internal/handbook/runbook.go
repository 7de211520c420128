package handbook

import (
	"github.com/squall-k8s/squall/internal/handbook/page"
)

// runbook is what must hold first, the steps, and the way back.
type runbook struct {
	before []page.Block
	steps  []step
	back   []step
	// after is what is left to say, under afterTitle.
	afterTitle page.Literal
	after      []page.Block
}

// step is one thing to do, and how to tell that it has worked.
type step struct {
	title text
	do    []page.Block
	check text
	// tests are the commands of the check. There are none where only a person can look.
	tests []string
}

func newStep(title page.Literal, args ...text) step { return step{title: say(title, args...)} }

func (s step) says(format page.Literal, args ...text) step { return s.with(page.P(format, args...)) }

func (s step) runs(lines ...string) step { return s.with(page.Shell(lines...)) }

func (s step) with(blocks ...page.Block) step {
	s.do = append(s.do[:len(s.do):len(s.do)], blocks...)
	return s
}

// until ends a step with its check.
func (s step) until(check text, tests ...string) step {
	s.check, s.tests = check, tests
	return s
}

func (r *runbook) need(format page.Literal, args ...text) {
	r.before = append(r.before, page.P(format, args...))
}

func (r *runbook) first(blocks ...page.Block) { r.before = append(r.before, blocks...) }

func (r *runbook) then(steps ...step) { r.steps = append(r.steps, steps...) }

func (r *runbook) undo(steps ...step) { r.back = append(r.back, steps...) }

// addUnder makes it one section of a page.
func (r *runbook) addUnder(p *page.Page, heading page.Literal) {
	p.Heading(heading)
	p.Add(page.Heading{Level: 3, Text: say("Before you start")})
	p.Add(r.before...)
	addSteps(p, r.steps, "Step %s: %s")
	addSteps(p, r.back, "The way back, %s: %s")
	if r.afterTitle != "" {
		p.Add(page.Heading{Level: 3, Text: say(r.afterTitle)})
		p.Add(r.after...)
	}
}

// addTo makes it the body of a page.
func (r *runbook) addTo(p *page.Page) {
	p.Heading("Before you start")
	p.Add(r.before...)
	p.Heading("Steps")
	addSteps(p, r.steps, "Step %s: %s")
	p.Heading("The way back")
	addSteps(p, r.back, "Back %s: %s")
	if r.afterTitle != "" {
		p.Heading(r.afterTitle)
		p.Add(r.after...)
	}
}

func addSteps(p *page.Page, steps []step, title page.Literal) {
	for i, s := range steps {
		p.Add(page.Heading{Level: 3, Text: say(title, page.Number(i+1), s.title)})
		p.Add(s.do...)
		p.Add(page.Paragraph{Role: page.Check, Text: s.check}, page.Shell(s.tests...))
	}
}
