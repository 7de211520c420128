package handbook

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/handbook/page"
	"github.com/squall-k8s/squall/internal/profile"
	"github.com/squall-k8s/squall/internal/report"
)

func (b *book) growable(a *app) []*claim {
	return slices.DeleteFunc(slices.Clone(a.claims), func(c *claim) bool { size := c.size(); return !c.bound() || size.IsZero() || !b.mayGrow(c) })
}

func (b *book) canGrow(a *app) bool { return len(b.growable(a)) > 0 }

// templateOf returns the claim template that a claim comes from, or "".
func (a *app) templateOf(c *claim) string {
	if a.Controller != nil && a.Controller.StatefulSet != nil {
		for i := range a.Controller.StatefulSet.Claims {
			if name := a.Controller.StatefulSet.Claims[i].Name; strings.HasPrefix(c.Name, name+"-"+a.Controller.Name+"-") {
				return name
			}
		}
	}
	return ""
}

// twice returns double the size of the largest claim.
func twice(claims []*claim) string {
	var largest resource.Quantity
	for _, c := range claims {
		if size := c.size(); size.Cmp(largest) > 0 {
			largest = size.DeepCopy()
		}
	}
	largest.Add(largest.DeepCopy())
	return largest.String()
}

func (b *book) grow(a *app) *runbook {
	claims, r := b.growable(a), new(runbook)
	r.first(b.claimTable(claims[:min(len(claims), 20)], false), page.Warn("a volume never shrinks again. The commands double the size, so put in the size that you want."))
	r.need("Have a fresh backup, and room in the storage system and in the namespace's quota. The class must print `true`, although that does not prove that its driver can do it:")
	r.first(page.Shell(subject{"storageclass", "", claims[0].className()}.field(".allowVolumeExpansion")))
	if slices.ContainsFunc(a.items, func(item report.Item) bool { return item.Rule == finding.DriftHidden }) {
		r.first(page.Warn("what is declared for it has not all reached its pods or claims. If that is a larger size, follow %s instead.", link("the remedy of that finding", a.ref.At(findingsHeading))))
	}
	var groups [][]*claim
	for _, c := range claims {
		template := a.templateOf(c)
		if i := slices.IndexFunc(groups, func(g []*claim) bool { return a.templateOf(g[0]) == template && (template != "" || a.operator != nil) }); i >= 0 {
			groups[i] = append(groups[i], c)
		} else {
			groups = append(groups, []*claim{c})
		}
	}
	byOperator := a.operator != nil && (a.operator.Resize == profile.ResizesAll || a.operator.Resize == profile.ResizesClaims)
	source, field := "wherever its manifest or its values are kept", page.Text(nil)
	if a.deployer != nil {
		source = "in Git"
	}
	if a.operator != nil && a.Profile.StorageField != "" {
		field = say(", at %s in %s", code(a.Profile.StorageField), said(a.Kind+" "+a.Name))
	}
	restarts := a.operator != nil && a.operator.Resize == profile.ResizesByRestart
	if byOperator || restarts {
		r.then(b.pause(a.deployer)...)
	}
	if restarts {
		r.then(pauseOperator(a))
	}
	if byOperator || restarts {
		r.then(b.raiseSize(a, groups[0], len(groups) == 1))
	}
	if !byOperator {
		for _, group := range groups {
			r.then(b.growDirectly(a, group))
		}
	}
	r.then(newStep("Write the new size down").says("Set it %s%s. Until then the next deployment asks for the old size, and fails or changes nothing.", said(source), field).
		until(say("the source has the new size, and no drift is found."), words(b.Style.Program, "drift", inNamespace(a.Namespace), choose(a.deployer != nil, "--repo .", ""))))
	var resume []step
	if restarts {
		resume = append(resume, b.resumeOperator(a))
	}
	if byOperator || restarts {
		resume = append(resume, b.resume(a.deployer)...)
	}
	r.then(resume...)
	back := newStep("If it does not finish").says("Look at the claim's conditions. `FileSystemResizePending` asks for a restart of the pod. From Kubernetes 1.32 a request that the driver refuses can be lowered again, to anything above what the volume has. To get a smaller volume, copy the data into a new claim.")
	if a.templateOf(claims[0]) != "" && !byOperator {
		back = back.says("If the resize was interrupted, this finishes it or puts the StatefulSet back:").runs(words(b.Style.Program, "sts resume", operand(a.Controller.Name), inNamespace(a.Namespace)))
	}
	r.undo(back.until(say("the claim has no condition left, and the application has all its pods."), claims[0].subject().kubectl("describe"), b.awaitWhole(a)))
	r.undo(resume...)
	return r
}

func awaitSize(claims []*claim, size string) (tests []string) {
	for _, c := range claims {
		tests = append(tests, c.subject().await(".status.capacity.storage", size, "15m"))
	}
	return tests
}

const grown page.Literal = "each claim has the new size. A driver may round it up, and then the wait runs out although all is well."

func (b *book) growDirectly(a *app, claims []*claim) step {
	size, template := twice(claims), a.templateOf(claims[0])
	if template == "" {
		s := newStep("Grow %s", claimNames(claims))
		if a.deployer != nil {
			s = s.says("If Git holds the claim, make this change there instead. A tool that replaces what it cannot patch could delete a claim that is larger than Git says.")
		}
		var lines []string
		for _, c := range claims {
			lines = append(lines, c.subject().patch(`{"spec":{"resources":{"requests":{"storage":"`+size+`"}}}}`))
		}
		return s.runs(lines...).until(say(grown), awaitSize(claims, size)...)
	}
	s := newStep("Grow the claims of %s", code(template)).says("A StatefulSet's claim template cannot be patched. This grows each claim, and makes the StatefulSet again around its running pods. It shows its plan and asks first, and offers to pause an owner that would interfere.")
	if a.operator != nil && a.operator.Resize != profile.ResizesByRestart {
		s = s.says(map[profile.Resize]page.Literal{
			profile.ResizesNever: "Its operator reads the size only when it first makes the StatefulSet, so changing the resource alone does nothing.",
			"":                   "What its operator does about a new size is not known, so read its manual first.",
		}[a.operator.Resize])
	}
	resize := words(b.Style.Program, "sts resize", operand(a.Controller.Name), inNamespace(a.Namespace), "--template", operand(template), "--size", size)
	return s.runs(resize).until(say(grown), awaitSize(claims, size)...)
}
