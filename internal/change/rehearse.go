package change

import (
	"context"
	"fmt"
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

type right = authorizationv1.ResourceAttributes

func nameOfRight(r right) string {
	return r.Verb + " " + strings.TrimSuffix(r.Resource+"."+r.Group, ".")
}

// baseRights are those that every run needs.
func baseRights(request Request) []right {
	namespace, journal := request.Namespace, JournalName(request.Name)
	rights := []right{
		{Namespace: namespace, Verb: "list", Resource: "pods"},
		{Namespace: namespace, Verb: "list", Resource: "persistentvolumeclaims"},
		{Namespace: namespace, Verb: "create", Resource: "secrets"},
	}
	for _, verb := range []string{"get", "patch", "delete"} {
		rights = append(rights, right{Namespace: namespace, Verb: verb, Resource: "secrets", Name: journal})
	}
	return rights
}

func (p *Plan) rights(recreates bool) []right {
	namespace, rights := p.Request.Namespace, baseRights(p.Request)
	for _, claim := range p.toGrow() {
		rights = append(rights, right{Namespace: namespace, Verb: "patch", Resource: "persistentvolumeclaims", Name: claim.Name})
	}
	if recreates {
		for _, r := range []right{{Verb: "delete", Name: p.Request.Name}, {Verb: "create"}, {Verb: "patch", Name: p.Request.Name}} {
			r.Namespace, r.Group, r.Resource = namespace, "apps", "statefulsets"
			rights = append(rights, r)
		}
	}
	for _, pause := range p.Pauses {
		resource := pause.Owner.resource()
		rights = append(rights, right{Namespace: pause.Owner.Namespace, Verb: "patch", Group: resource.Group, Resource: resource.Resource, Name: pause.Owner.Name})
	}
	return rights
}

func (c *Changer) missingRights(ctx context.Context, rights []right) (missing []string, err error) {
	for _, r := range rights {
		review, err := fetch(ctx, c, func() (*authorizationv1.SelfSubjectAccessReview, error) {
			review := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &r}}
			return c.client.AuthorizationV1().SelfSubjectAccessReviews().Create(ctx, review, metav1.CreateOptions{})
		})
		if err != nil {
			return nil, fmt.Errorf("check the right to %s: %w", nameOfRight(r), err)
		}
		if !review.Status.Allowed && !slices.Contains(missing, nameOfRight(r)) {
			missing = append(missing, nameOfRight(r))
		}
	}
	return missing, nil
}

// rehearse asks for the rights of every step, and has admission judge each write. It leaves out a write whose
// fault a refusal names already. rejection is the verdict on the prepared manifest under another name.
func (c *Changer) rehearse(ctx context.Context, p *Plan, rejection error) error {
	recreates := len(p.Changes) > 0 || rejection != nil
	missing, err := c.missingRights(ctx, p.rights(recreates))
	if err != nil {
		return err
	}
	if len(missing) > 0 {
		p.refuse(Reason{Cause: MissingRight, Names: missing})
	}
	refused := func(causes ...Cause) bool {
		return slices.ContainsFunc(p.Refusals, func(r Reason) bool { return slices.Contains(causes, r.Cause) })
	}
	// try reports whether the write would succeed.
	try := func(step, right string, names []string, write func() error) bool {
		if err != nil || slices.Contains(missing, right) {
			return false
		}
		verdict := write()
		if rejected(verdict) {
			p.refuse(p.rejection(step, verdict, names...))
		} else if verdict != nil {
			err = fmt.Errorf("dry run to %s: %w", right, verdict)
		}
		return verdict == nil
	}

	if !refused(Shrink, CannotExpand, UnknownClass, ClaimNotBound, QuotaExceeded) {
		for _, claim := range p.toGrow() {
			if !try(GrowStep, "patch persistentvolumeclaims", []string{claim.Name}, func() error { return c.requestSize(ctx, p.Request.Namespace, claim, dryRun()) }) {
				break
			}
		}
	}
	if recreates && !refused(SelectorMisses) {
		try(CreateStep, "create statefulsets.apps", nil, func() error {
			if rejection != nil {
				return rejection
			}
			// Storage is asked last, so 409 means that all else is well.
			if _, err := c.createSet(ctx, p.prepared, dryRun()); !apierrors.IsAlreadyExists(err) {
				return err
			}
			return nil
		})
		try(DeleteStep, "delete statefulsets.apps", nil, func() error {
			// The options go in the URL, where proxies and audit logs look for the mark of a dry run.
			return c.retry(ctx, func() error {
				return c.client.AppsV1().RESTClient().Delete().Namespace(p.Request.Namespace).Resource("statefulsets").Name(p.Request.Name).
					Param("dryRun", metav1.DryRunAll).Param("propagationPolicy", string(metav1.DeletePropagationOrphan)).Do(ctx).Error()
			})
		})
	}
	for _, pause := range p.Pauses {
		try(PauseStep, "patch "+pause.Owner.QualifiedResource(), []string{pause.Owner.Kind + " " + pause.Owner.Name}, func() error {
			return c.setField(ctx, pause, pause.Value, dryRun())
		})
	}
	try(JournalStep, "create secrets", nil, func() error {
		if _, err := c.createJournal(ctx, newJournal(p), "", dryRun()); !apierrors.IsAlreadyExists(err) {
			return err
		}
		return nil // the real one will find who holds it
	})
	return err
}

func (p *Plan) rejection(step string, verdict error, names ...string) Reason {
	return Reason{Cause: Rejected, Subject: step, Names: names, Detail: scrub(verdict.Error(), p.live.whole, p.prepared)}
}
