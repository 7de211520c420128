package change

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Plan is what a request comes to, in the cluster as it was observed.
type Plan struct {
	Request Request
	// Changes are what recreating the StatefulSet alters. With none, it is left in place.
	Changes []Difference
	// Templates are the claim templates whose size is asked for, and Claims the claims that bear their names.
	Templates []Template
	Claims    []Claim
	Pods      []Pod
	Owners    []Owner
	Pauses    []Pause
	Notes     []Reason
	// With any refusal, nothing may be done.
	Refusals []Reason

	live     *set
	prepared *unstructured.Unstructured
	// stored is prepared as the server would store it.
	stored *set
}

// Template is a claim template, with its size today and the size that is wanted.
type Template struct {
	Name       string
	Size, Want resource.Quantity
}

// Growing returns how many claims are still to grow.
func (p *Plan) Growing() int {
	return len(slices.DeleteFunc(slices.Clone(p.Claims), func(c Claim) bool { return !c.unfinished() }))
}

// Idle reports whether all is as it was asked for already.
func (p *Plan) Idle() bool {
	return len(p.Refusals) == 0 && len(p.Changes) == 0 && p.Growing() == 0
}

func (p *Plan) refuse(reason Reason) { p.Refusals = append(p.Refusals, reason) }
func (p *Plan) note(reason Reason)   { p.Notes = append(p.Notes, reason) }

// observed is all that a plan depends on.
type observed struct {
	live     *set
	prepared *unstructured.Unstructured
	// stored is prepared after defaults and webhooks. If the server refused it, it is prepared itself, and rejection says why.
	stored    *set
	rejection error
	// source is the request's Source after defaults and webhooks.
	source *set
	// pods and claims are all those in the namespace.
	pods   []corev1.Pod
	claims []corev1.PersistentVolumeClaim
	// classes holds nil for a class that does not exist, and lacks one that could not be read.
	classes map[string]*storagev1.StorageClass
	quotas  []corev1.ResourceQuota
	owners  owners
	// notes and refusals are what came up while observing.
	notes, refusals []Reason
}

// decide does no I/O. It gives every refusal, so that the user can mend them all before trying again.
func decide(request Request, o *observed) *Plan {
	p := &Plan{Request: request, live: o.live, prepared: o.prepared, stored: o.stored, Notes: o.notes, Refusals: o.refusals}
	// A file that the server refused has no defaults, so every field would seem to differ.
	comparable := o.rejection == nil || request.File == nil
	if comparable {
		p.Changes = differences(o.live.whole, o.stored.whole)
	}
	p.planClaims(o)
	p.Pods = recordPods(o.live, o.pods)
	p.Owners = o.owners.list()
	if p.Idle() && comparable {
		return p
	}
	if len(p.Changes) > 0 || !comparable {
		p.checkManifest(o)
		p.checkPods(o)
		p.planDeployer(o)
	}
	p.planOperator(o)
	return p
}

// targetTemplate returns the name of the claim template that a resize is for.
func targetTemplate(request Request, live *set) (string, bool) {
	if names := live.templateNames(); request.Template == "" && len(names) == 1 {
		return names[0], true
	}
	return request.Template, live.template(request.Template) != nil
}

func (p *Plan) checkManifest(o *observed) {
	if len(o.live.Finalizers) > 0 {
		p.refuse(Reason{Cause: Finalizers, Names: o.live.Finalizers})
	}
	// The controller would try to edit the volumes of running pods, fail, and stop replacing pods.
	have, want := slices.Sorted(slices.Values(o.live.templateNames())), slices.Sorted(slices.Values(o.stored.templateNames()))
	if !slices.Equal(have, want) {
		p.refuse(Reason{Cause: TemplatesDiffer, Have: strings.Join(have, ", "), Want: strings.Join(want, ", ")})
	}
	// OnDelete would put the restart off, but leave a change that nobody asked for to the next pod that dies.
	if paths := pathsOf(p.Changes, Difference.inPodTemplate); len(paths) > 0 {
		cause := WouldRestart
		if p.Request.File == nil || len(pathsOf(differences(o.live.whole, o.prepared), Difference.inPodTemplate)) == 0 {
			cause = WebhookMutates
		}
		p.refuse(Reason{Cause: cause, Names: paths})
	}
	for i := range o.stored.Spec.VolumeClaimTemplates {
		template := &o.stored.Spec.VolumeClaimTemplates[i]
		name, old := classOf(template), o.live.template(template.Name)
		if class, read := o.classes[name]; read && class == nil && old != nil && classOf(old) != name {
			p.refuse(Reason{Cause: UnknownClass, Subject: name})
		}
	}
	if paths := pathsOf(p.Changes, func(d Difference) bool { return d.under(claimTemplatesPath) && !d.IsSize() }); len(paths) > 0 && slices.Equal(have, want) {
		p.note(Reason{Cause: OnlyNewClaims, Names: paths})
	}
	if o.live.Spec.ServiceName != o.stored.Spec.ServiceName {
		p.note(Reason{Cause: OnlyNewPods, Have: o.live.Spec.ServiceName, Want: o.stored.Spec.ServiceName})
	}
}
