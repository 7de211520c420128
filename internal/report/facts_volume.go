package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/squall-k8s/squall/internal/drift/hidden"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/profile"
)

func sizeWords(size resource.Quantity) string { return choose(size.IsZero(), "", size.String()) }

// chain sets every link that speaks of a volume side by side.
func (w *hiddenWords) chain(v *hidden.Volume) table {
	t := table{Columns: []string{"volume " + v.Template, "size", "capacity", "class"}}
	link := func(name string, s hidden.Storage) {
		if s != (hidden.Storage{}) {
			t.add(name, sizeWords(s.Size), "", s.Class)
		}
	}
	link("Git", v.Git)
	link(strings.ToLower(w.Kind)+"/"+w.Name, v.Resource)
	if v.Set != "" {
		link("statefulset/"+v.Set, v.Applied)
	}
	for _, c := range v.Claims {
		t.add("pvc/"+c.Name, sizeWords(c.Requested.Size), sizeWords(c.Capacity), c.Requested.Class)
	}
	return t
}

// claimsHave says "its 3 claims have 6Gi".
func claimsHave(v *hidden.Volume, claims []hidden.Claim, verb string, value func(*hidden.Claim) string) string {
	var values []string
	for i := range claims {
		if !slices.Contains(values, value(&claims[i])) {
			values = append(values, value(&claims[i]))
		}
	}
	subject := choose(len(claims) == len(v.Claims), "its ", fmt.Sprintf("%d of its ", len(claims))) + counted(len(v.Claims), "claim")
	if len(claims) == 1 {
		subject, verb = "claim "+claims[0].Name, map[string]string{"have": "has", "ask for": "asks for", "are of": "is of"}[verb]
	}
	return subject + " " + verb + " " + strings.Join(values, " or ")
}

func (w *hiddenWords) volume(v *hidden.Volume) {
	w.tables = append(w.tables, w.chain(v))
	declared := v.Declared()
	declares := choose(v.Git.Size.IsZero(), choose(v.Resource.Size.IsZero() && v.Set != "", "its template", "it"), "Git") + " declares " + declared.Size.String()
	template := choose(v.Set != "" && !v.Applied.Size.Equal(declared.Size), ", the StatefulSet's template has "+v.Applied.Size.String()+",", "")
	short, grown, stalled := v.Short(), v.Grown(), v.Stalled()
	switch {
	case len(stalled) > 0 && len(stalled) >= len(short):
		w.stalled(v, stalled)
	case len(short) > 0:
		have := claimsHave(v, short, "have", func(c *hidden.Claim) string { return sizeWords(c.Real()) })
		mend, steps := w.growth(v, declared.Size)
		w.say("has less room than it declares", declares+template+" and "+have, mend, steps...)
	case len(grown) > 0:
		largest := slices.MaxFunc(grown, func(a, b hidden.Claim) int { return a.Requested.Size.Cmp(b.Requested.Size) }).Requested.Size
		ask := claimsHave(v, grown, "ask for", func(c *hidden.Claim) string { return sizeWords(c.Requested.Size) })
		mend, steps := "no volume can shrink, so declare "+largest.String(), []string(nil)
		if v.Set != "" && v.Applied.Size.Cmp(largest) < 0 && w.resizedByHand() {
			mend, steps = mend+", and bring the template up to it, which restarts no pod", []string{w.resize(v, largest)}
		}
		w.say("a new replica would get a smaller volume than the others", declares+template+" and "+ask, mend, steps...)
	case template != "":
		mend, steps := w.growth(v, declared.Size)
		w.say("a new replica would not get the volume that it declares", declares+" and the StatefulSet's template has "+v.Applied.Size.String(), mend, steps...)
	}
	const consequence = "is on other storage than it declares"
	if other := v.Misclassed(); len(other) > 0 {
		w.say(consequence, "it declares class "+declared.Class+" and "+claimsHave(v, other, "are of", func(c *hidden.Claim) string { return "class " + c.Requested.Class }),
			"a claim's class cannot change, so declare the one that it has, or move the data to new claims one replica at a time")
	} else if v.Set != "" && declared.Class != v.Applied.Class {
		w.say(consequence, "it declares class "+declared.Class+" and the StatefulSet's template has "+cmp.Or(v.Applied.Class, "none"),
			"make the StatefulSet again with that class, which keeps its pods", "squall sts recreate -f FILE -n "+shellWord(w.Namespace))
	}
}

func (w *hiddenWords) stalled(v *hidden.Volume, claims []hidden.Claim) {
	first := &claims[0]
	why := claimsHave(v, claims, "have", func(c *hidden.Claim) string {
		return sizeWords(c.Capacity) + " of the " + sizeWords(c.Requested.Size) + " asked for"
	})
	mend := "read the claim's events for why its driver has not grown it"
	if first.Condition == corev1.PersistentVolumeClaimFileSystemResizePending {
		mend = "the disk has grown, and its file system will when a pod next mounts it, so restart the pod"
	}
	w.say("a resize has not finished", why, mend, kubectl("describe", "pvc", w.Namespace, first.Name))
}

// resizedByHand reports whether nothing else would do it, or fight it.
func (w *hiddenWords) resizedByHand() bool {
	return w.Operator == nil || w.Operator.Resize != profile.ResizesAll && w.Operator.Resize != profile.ResizesClaims
}

func (w *hiddenWords) resize(v *hidden.Volume, size resource.Quantity) string {
	return fmt.Sprintf("squall sts resize %s -n %s --size %s%s", shellWord(choose(strings.HasPrefix(v.Set, "-"), "sts/", "")+v.Set), shellWord(w.Namespace),
		size.String(), choose(v.Several, " --template "+shellWord(v.Template), ""))
}

func (w *hiddenWords) growth(v *hidden.Volume, size resource.Quantity) (mend string, steps []string) {
	short := v.Short()
	var class string
	if len(short) > 0 {
		class = short[0].Requested.Class
	}
	expands := choose(len(short) == 0, "", choose(v.Expands == nil, "class "+class+" was not read, and must allow expansion; ", "class "+class+" can expand, so "))
	switch {
	case len(short) > 0 && short[0].Requested.Class == "":
		return "a claim with no class cannot be expanded, so copy the data to larger claims", nil
	case len(short) > 0 && v.Expands != nil && !*v.Expands:
		return "class " + class + " does not allow expansion, so set allowVolumeExpansion if its driver can expand, or else copy the data to larger claims", nil
	case v.SwitchedOff:
		return expands + "set " + w.Operator.ResizeSwitch + " to true, and its operator grows the claims", nil
	case !w.resizedByHand():
		return "its operator grows claims by itself, so see why it has not", []string{w.describe()}
	case v.Set == "":
		for _, c := range short {
			steps = append(steps, kubectl("patch", "pvc", w.Namespace, c.Name, "-p", shellWord(`{"spec":{"resources":{"requests":{"storage":"`+size.String()+`"}}}}`)))
		}
		return expands + "grow the claims", steps
	case v.Applied.Size.Cmp(size) > 0 && len(v.Claims) == 0:
		return "make the StatefulSet again with that size", []string{"squall sts recreate -f FILE -n " + shellWord(w.Namespace)}
	}
	return expands + choose(len(short) == 0, "bring the template up to it", "grow the claims and the template") + ", which restarts no pod", []string{w.resize(v, size)}
}

func tellOrphan(o hidden.Orphan) (string, account, evidence) {
	facts := slices.DeleteFunc([]string{sizeWords(o.Size), choose(o.Age < 0, "", roughly(o.Age)+" old")}, func(s string) bool { return s == "" })
	a := account{general: "nothing uses these volumes", mend: "if nobody needs the data, delete it"}
	switch o.How {
	case hidden.ScaledDown:
		a.why = "statefulset " + o.Former.Name + " left it when it was scaled down"
	case hidden.Released:
		a.why = "its claim " + choose(o.Former.Name == "", "", o.Former.Namespace+"/"+o.Former.Name+" ") + "is gone"
	default:
		a.why = "no pod or workload mounts it" + choose(o.Unbound, ", and it has no volume", "")
	}
	if len(facts) > 0 {
		a.why += " (" + strings.Join(facts, ", ") + ")"
	}
	if o.Retained {
		a.mend += ", and then its disk in the storage system, which the policy Retain keeps"
	}
	return "is not used", a, evidence{steps: []string{kubectl("delete", choose(o.Kind == object.Claims.Info().Kind, "pvc", "pv"), o.Namespace, o.Name)}}
}
