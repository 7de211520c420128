package report

import (
	"cmp"
	"slices"

	"github.com/squall-k8s/squall/internal/change"
)

// commitJSON is an edit that the source of truth needs, lest its next apply fail or undo the change.
type commitJSON struct {
	// Object is what to edit, and In what deploys that.
	Object string `json:"object"`
	In     string `json:"in,omitempty"`
	Field  string `json:"field"`
	Value  string `json:"value"`
}

func commits(plan *change.Plan) []commitJSON {
	list := []commitJSON{}
	commit := commitJSON{Object: "StatefulSet " + plan.Request.Namespace + "/" + plan.Request.Name}
	for _, owner := range plan.Owners {
		if owner.Operator {
			commit.Object, commit.Field = refWords(owner.Ref), cmp.Or(owner.Field, "its storage size")
		} else {
			commit.In = refWords(owner.Ref) + choose(owner.Path == "", "", ", path "+owner.Path)
		}
	}
	for _, d := range plan.Changes {
		c := commit
		if c.Value = d.To; !d.IsSize() || c.Field == "" {
			c.Object, c.Field = "StatefulSet "+plan.Request.Namespace+"/"+plan.Request.Name, d.Path
		}
		list = append(list, c)
	}
	return list
}

func (p *page) stsCommits(r *change.Result, heading string) {
	list := commits(r.Plan)
	if len(list) == 0 {
		return
	}
	p.heading(heading)
	for i, c := range list {
		if i == 0 || c.Object != list[i-1].Object {
			p.sentence(plain, "  ", c.Object+choose(c.In == "", "", ", from "+c.In))
		}
		p.line(piece{cyan, "    " + c.Field + ": " + cmp.Or(c.Value, "as in the file")})
	}
	if r.Request.Source != nil && list[0].In != "" {
		p.sentence(plain, "  ", "The file that you gave as --source has this already.")
	} else if slices.ContainsFunc(r.Changes, change.Difference.Immutable) && !slices.ContainsFunc(r.Owners, func(o change.Owner) bool { return o.Operator }) {
		p.sentence(plain, "  ", "Until the source says so, the API server will reject its next apply, upgrade or sync.")
	}
}
