package fix

import (
	"context"
	"slices"

	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/patch"
	"github.com/squall-k8s/squall/internal/sim"
)

// search tries the remedies of all workloads at once, so that the number of trials does not grow with theirs.
type search struct {
	source  Source
	options Options
	// subjects have the worst first, and last is the state with all their chosen remedies.
	subjects    []*subject
	today, last *state
	// patience is how many trials may go into finding out who harms a bystander.
	trials, patience int
	// sweeps counts the times that several subjects were blamed together.
	sweeps int
}

func newSearch(source Source, today []*check.Report, options Options) *search {
	s := &search{source: source, options: options, today: newState(today, nil)}
	subjects, pods := map[owner]*subject{}, 1
	for environment, r := range today {
		pods += len(r.Cluster.Pods)
		for i := range r.Findings {
			f := &r.Findings[i]
			o := owner{environment, f.Kind, f.Namespace, f.Name}
			if !options.Wants(f) {
				continue
			}
			if subjects[o] == nil {
				subjects[o] = newSubject(source, r, o)
				subjects[o].findings, s.subjects = s.today.findings[o], append(s.subjects, subjects[o])
			}
			subjects[o].wanted = append(subjects[o].wanted, f)
		}
	}
	// It goes by size and not by the clock, so that the result is the same on any machine.
	const podsInAll, most = 20_000, 400
	s.last, s.patience = s.today, min(podsInAll/pods, most)
	return s
}

// run ends with a trial after which nothing needed to change.
func (s *search) run(ctx context.Context) (err error) {
	changed := false
	for _, each := range s.subjects {
		changed = each.begin() || changed
	}
	for changed {
		tried := changedBy(s.subjects)
		s.last = nil // so that its model can be freed while the next is built
		if s.last, changed, err = s.try(ctx, s.subjects); err != nil {
			return err
		} else if changed {
			continue
		}
		harmed := s.last.bystanders(s.today, tried)
		crowded := s.crowdedOut()
		if s.trials >= s.patience {
			harmed, crowded = append(harmed, crowded...), nil
		}
		for _, each := range s.subjects {
			// Of those that found no room, the least urgent gives way first, which may be enough for the rest.
			if i := slices.IndexFunc(crowded, func(h harm) bool { return h.owner == each.owner }); i < 0 || i == len(crowded)-1 {
				changed = each.revise(s.today, s.last) || changed
			}
		}
		switch {
		case len(harmed) == 0:
		case s.trials >= s.patience:
			s.blameTogether(harmed)
			changed = true
		case !changed:
			if changed, err = true, s.blameOne(ctx, harmed[0]); err != nil {
				return err
			}
		}
	}
	return nil
}

func changedBy(subjects []*subject) map[owner]bool {
	changed := map[owner]bool{}
	for _, each := range subjects {
		if len(each.chosen) > 0 {
			changed[each.owner], changed[each.becomes()] = true, true
		}
	}
	return changed
}

// try simulates the remedies of some subjects. It drops those that cannot be written, and reports whether there were any.
func (s *search) try(ctx context.Context, subjects []*subject) (_ *state, refused bool, err error) {
	type choice struct {
		*subject
		*Remedy
	}
	var choices []choice
	var edits []patch.Edit
	for _, each := range subjects {
		for _, r := range each.chosen {
			edit := r.edit
			edit.Object.Environment = each.today.Environment
			choices, edits = append(choices, choice{each, r}), append(edits, edit)
		}
	}
	if s.trials++; s.options.Progress != nil {
		s.options.Progress(s.trials)
	}
	trial, err := s.source.Try(ctx, edits)
	if err != nil {
		return nil, false, err
	}
	for i, c := range choices {
		if why, ok := trial.Refused[i]; ok && slices.Contains(c.chosen, c.Remedy) {
			c.drop(c.Remedy, Obstacle{Reason: Unwritable, Detail: why})
			c.begin()
		}
		c.Keys = trial.Keys[i]
	}
	return newState(trial.Reports, s.today), len(trial.Refused) > 0, nil
}

func (s *search) result() *Result {
	result := &Result{After: s.last.reports}
	subjects := map[owner]*subject{}
	for _, each := range s.subjects {
		if subjects[each.becomes()] = each; len(each.chosen) > 0 {
			result.Changes = append(result.Changes, each.change(s.last))
		}
	}
	for environment, r := range s.last.reports {
		for i := range r.Findings {
			f := &r.Findings[i]
			o := owner{environment, f.Kind, f.Namespace, f.Name}
			if s.last.byChance(f) && withRule(s.today.findings[o], f.Rule) == nil {
				result.Reshuffled++
			}
			if s.options.Wants(f) {
				left := Left{Finding: f, Report: r}
				if each := subjects[o]; each != nil {
					left.Obstacles = slices.DeleteFunc(each.obstacles[f.Rule], func(o Obstacle) bool { return each.uses(o.Remedy) })
				}
				result.Left = append(result.Left, left)
			}
		}
	}
	return result
}

func (s *subject) change(last *state) Change {
	c := Change{
		Environment: s.today.Environment, Kind: s.kind, Namespace: s.namespace, Name: s.name, Remedies: s.chosen,
		Before: s.today, After: last.reports[s.environment],
	}
	now := last.findings[s.becomes()]
	stops := func(f *check.Finding) bool { return f.Impact != nil && f.Impact.Outcome >= sim.Outage }
	for _, was := range s.findings {
		mend := Mend{Was: was, Now: withRule(now, was.Rule)}
		if i := slices.IndexFunc(now, stops); i >= 0 && stops(was) {
			mend.Instead = now[i]
		}
		for _, o := range s.obstacles[was.Rule] {
			if mend.Now == nil && o.Reason == Unwritable && !s.uses(o.Remedy) {
				c.Omitted = append(c.Omitted, o)
			}
		}
		if mend.Now == nil || was.WorseThan(mend.Now) {
			c.Mends = append(c.Mends, mend)
		}
	}
	return c
}
