package change

import (
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// farOrdinal is how far past the last pod an unlabelled claim's number is taken for a date or a ticket, not an ordinal.
const farOrdinal = 100

func (p *Plan) planClaims(o *observed) {
	target, _ := targetTemplate(p.Request, o.live)
	for _, name := range o.live.templateNames() {
		wanted := o.stored.template(name)
		if wanted == nil {
			continue
		}
		template := Template{name, sizeOf(o.live.template(name)), sizeOf(wanted)}
		if p.Request.Size != nil && name == target || !template.Size.Equal(template.Want) {
			p.Templates = append(p.Templates, template)
			p.planTemplate(o, template)
		}
	}
	if len(p.Refusals) == 0 || p.Refusals[len(p.Refusals)-1].Cause != Shrink {
		p.checkClasses(o)
		p.checkQuotas(o)
	}
}

func (p *Plan) planTemplate(o *observed, template Template) {
	var claims []Claim
	var unbound []string
	var smallest *resource.Quantity
	for i := range o.claims {
		claim := &o.claims[i]
		ordinal, named := ordinalOf(claim.Name, template.Name+"-"+o.live.Name)
		if !named {
			continue
		}
		users := usersOf(claim.Name, o.pods)
		record := Claim{Want: template.Want, Mounted: len(users) > 0}.seen(claim)
		if !belongs(o.live, claim, ordinal, users) {
			record.Growth = Foreign
		} else if record.Growth == ToGrow {
			smallest = &template.Want
		} else if smallest == nil || record.Request.Cmp(*smallest) < 0 {
			smallest = &record.Request
		}
		if record.unfinished() && (claim.Status.Phase != corev1.ClaimBound || claim.DeletionTimestamp != nil) {
			unbound = append(unbound, claim.Name)
		}
		claims = append(claims, record)
	}
	slices.SortFunc(claims, func(a, b Claim) int { return byOrdinal(a.Name, b.Name) })
	p.Claims = append(p.Claims, claims...)

	// The template may lag behind claims that were all grown by hand.
	have := template.Size
	if smallest != nil && smallest.Cmp(have) > 0 && !template.Size.Equal(template.Want) {
		have = *smallest
	}
	if have.Cmp(template.Want) > 0 {
		p.refuse(Reason{Cause: Shrink, Subject: template.Name, Have: have.String(), Want: template.Want.String()})
	} else if len(unbound) > 0 {
		p.refuse(Reason{Cause: ClaimNotBound, Names: unbound})
	}
}

func usersOf(claim string, pods []corev1.Pod) (users []string) {
	for i := range pods {
		pod := &pods[i]
		if pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed && slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool {
			return v.PersistentVolumeClaim != nil && v.PersistentVolumeClaim.ClaimName == claim
		}) {
			users = append(users, pod.Name)
		}
	}
	return users
}

// belongs tells a scaled-away claim from a look-alike: template "data" of "a-db" and template "data-a" of "db" both make
// data-a-db-3. The controller gives its claims the selector's labels, but a claim that was restored by hand may have none.
func belongs(live *set, claim *corev1.PersistentVolumeClaim, ordinal int, users []string) bool {
	start, end := live.ordinals()
	if start <= ordinal && ordinal < end {
		return true
	}
	pod := live.Name + "-" + strconv.Itoa(ordinal)
	if owner := metav1.GetControllerOf(claim); claim.DeletionTimestamp != nil || owner != nil && owner.Kind == "StatefulSet" && owner.Name != live.Name {
		return false
	}
	labelled := false
	for key, want := range ptr.Deref(live.Spec.Selector, metav1.LabelSelector{}).MatchLabels {
		if value, has := claim.Labels[key]; has && value != want {
			return false
		} else if has {
			labelled = true
		}
	}
	return labelled || ordinal < end+farOrdinal && (len(users) == 0 || slices.Contains(users, pod))
}

func (p *Plan) toGrow() []Claim {
	return slices.DeleteFunc(slices.Clone(p.Claims), func(c Claim) bool { return c.Growth != ToGrow })
}

// checkClasses goes by each claim's own class, which may not be the template's. One that could not be read is left to the dry run.
func (p *Plan) checkClasses(o *observed) {
	stuck := map[string][]string{}
	for _, claim := range p.toGrow() {
		if class, read := o.classes[claim.Class]; claim.Class == "" || read && (class == nil || !ptr.Deref(class.AllowVolumeExpansion, false)) {
			stuck[claim.Class] = append(stuck[claim.Class], claim.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(stuck)) {
		cause := CannotExpand
		if name != "" && o.classes[name] == nil {
			cause = UnknownClass
		}
		p.refuse(Reason{Cause: cause, Subject: name, Names: stuck[name]})
	}
}

// checkQuotas adds up what the dry runs cannot: each claim may fit where all of them do not.
func (p *Plan) checkQuotas(o *observed) {
	more := map[corev1.ResourceName]resource.Quantity{}
	for _, claim := range p.toGrow() {
		if claim.Request.Cmp(claim.Want) > 0 {
			continue // a quota goes on counting what was allocated
		}
		for _, name := range []corev1.ResourceName{corev1.ResourceRequestsStorage, corev1.ResourceName(claim.Class + ".storageclass.storage.k8s.io/requests.storage")} {
			sum := more[name]
			sum.Add(claim.Want)
			sum.Sub(claim.Request)
			more[name] = sum
		}
	}
	for _, quota := range o.quotas {
		if len(quota.Spec.Scopes) > 0 || quota.Spec.ScopeSelector != nil {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(more)) {
			needed := quota.Status.Used[name].DeepCopy()
			needed.Add(more[name])
			if hard, limited := quota.Spec.Hard[name]; limited && needed.Cmp(hard) > 0 {
				p.refuse(Reason{Cause: QuotaExceeded, Subject: quota.Name, Names: []string{string(name)}, Have: hard.String(), Want: needed.String()})
			}
		}
	}
}
