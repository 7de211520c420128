package change

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/rand"
)

// fieldManager creates the new StatefulSet, and holds its fields until they are handed back.
const fieldManager = "squall-sts"

// Plan looks at the cluster and tries every write as a dry run. It changes nothing.
func (c *Changer) Plan(ctx context.Context, request Request) (*Plan, error) {
	c = c.impatient()
	live, err := c.getSet(ctx, request.Namespace, request.Name)
	if apierrors.IsForbidden(err) {
		return &Plan{Request: request, Refusals: []Reason{{Cause: MissingRight, Names: []string{"get statefulsets.apps"}}}}, nil
	} else if err != nil {
		return nil, err
	}
	p, rejection, err := c.plan(ctx, request, live)
	if err == nil && p.live != nil && (!p.Idle() || rejection != nil) {
		err = c.rehearse(ctx, p, rejection)
	}
	if err != nil {
		manifests := []*unstructured.Unstructured{request.File, request.Source}
		if live != nil {
			manifests = append(manifests, live.whole)
		}
		return nil, errors.New(scrub(err.Error(), manifests...))
	}
	return p, nil
}

// plan also returns what the server holds against the prepared manifest, which the caller must turn into a refusal.
func (c *Changer) plan(ctx context.Context, request Request, live *set) (p *Plan, rejection, err error) {
	refusal := func(reason Reason) (*Plan, error, error) {
		return &Plan{Request: request, Refusals: []Reason{reason}}, nil, nil
	}
	if live == nil {
		return refusal(Reason{Cause: NotFound})
	} else if live.DeletionTimestamp != nil {
		return refusal(Reason{Cause: BeingDeleted})
	}
	o := &observed{live: live}
	if request.File != nil {
		autoscaled, err := c.autoscaled(ctx, live)
		if err != nil {
			return nil, nil, err
		}
		o.prepared, o.notes = fromFile(live, request.File, autoscaled)
	} else if template, ok := targetTemplate(request, live); ok {
		o.prepared = resized(live, template, *request.Size)
	} else {
		return refusal(Reason{Cause: WhichTemplate, Subject: request.Template, Names: live.templateNames()})
	}

	pods, podsErr := c.listPods(ctx, live.Namespace, "")
	claims, claimsErr := c.listClaims(ctx, live.Namespace)
	if apierrors.IsForbidden(podsErr) || apierrors.IsForbidden(claimsErr) {
		missing, err := c.missingRights(ctx, baseRights(request))
		return &Plan{Request: request, Refusals: []Reason{{Cause: MissingRight, Names: missing}}}, nil, err
	} else if err := errors.Join(podsErr, claimsErr); err != nil {
		return nil, nil, err
	}
	o.pods, o.claims = pods, claims
	for _, look := range []func(context.Context, Request, *observed) error{c.observeStored, c.observeStorage, c.observeOwners} {
		if err := look(ctx, request, o); err != nil {
			return nil, nil, err
		}
	}
	return decide(request, o), o.rejection, nil
}

// autoscaled takes the file's count at its word if autoscalers cannot be read. One that would delete pods is refused anyway.
func (c *Changer) autoscaled(ctx context.Context, live *set) (bool, error) {
	list, err := fetch(ctx, c, func() (*autoscalingv2.HorizontalPodAutoscalerList, error) {
		return c.client.AutoscalingV2().HorizontalPodAutoscalers(live.Namespace).List(ctx, metav1.ListOptions{})
	})
	if rejected(err) {
		return false, nil
	} else if err != nil {
		return false, fmt.Errorf("list autoscalers: %w", err)
	}
	return slices.ContainsFunc(list.Items, func(scaler autoscalingv2.HorizontalPodAutoscaler) bool {
		return scaler.Spec.ScaleTargetRef.Kind == "StatefulSet" && scaler.Spec.ScaleTargetRef.Name == live.Name
	}), nil
}

func (c *Changer) observeStored(ctx context.Context, request Request, o *observed) (err error) {
	if len(differences(o.live.whole, o.prepared)) == 0 {
		o.stored = o.live
		return nil
	}
	if o.stored, err = c.asStored(ctx, o.prepared); rejected(err) {
		o.rejection = err
		o.stored, err = setOf(o.prepared)
	}
	if err != nil || request.Source == nil || o.rejection != nil {
		return err
	}
	if o.source, err = c.asStored(ctx, creatable(request.Source)); rejected(err) {
		o.refusals = append(o.refusals, Reason{Cause: Rejected, Subject: SourceStep, Detail: scrub(err.Error(), request.Source)})
		return nil
	}
	return err
}

// asStored shows defaults and the work of webhooks by a dry run under another name. Under its own, the answer is only 409.
func (c *Changer) asStored(ctx context.Context, manifest *unstructured.Unstructured) (*set, error) {
	const longestStem = 46
	probe, name := manifest.DeepCopy(), manifest.GetName()
	probe.SetName(name[:min(len(name), longestStem)] + "-" + rand.String(5))
	stored, err := c.createSet(ctx, probe, dryRun())
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && rejected(err) {
		status.ErrStatus.Message = strings.ReplaceAll(status.ErrStatus.Message, probe.GetName(), name)
		return nil, status
	} else if err != nil {
		return nil, fmt.Errorf("try the new StatefulSet: %w", err)
	}
	// A webhook may write the object's name into it.
	text, err := stored.MarshalJSON()
	if err == nil {
		err = stored.UnmarshalJSON([]byte(strings.ReplaceAll(string(text), probe.GetName(), name)))
	}
	if err != nil {
		return nil, err
	}
	return setOf(stored)
}

// observeStorage allows for users whose rights end at the namespace.
func (c *Changer) observeStorage(ctx context.Context, request Request, o *observed) error {
	var names []string
	for i := range o.stored.Spec.VolumeClaimTemplates {
		template := &o.stored.Spec.VolumeClaimTemplates[i]
		names = append(names, classOf(template))
		for j := range o.claims {
			if _, named := ordinalOf(o.claims[j].Name, template.Name+"-"+request.Name); named {
				names = append(names, classOf(&o.claims[j]))
			}
		}
	}
	slices.Sort(names)
	o.classes = map[string]*storagev1.StorageClass{}
	for _, name := range slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" }) {
		class, err := fetch(ctx, c, func() (*storagev1.StorageClass, error) {
			return c.client.StorageV1().StorageClasses().Get(ctx, name, metav1.GetOptions{})
		})
		switch {
		case err == nil:
			o.classes[name] = class
		case absent(err):
			o.classes[name] = nil
		case !rejected(err):
			return fmt.Errorf("read storage class %s: %w", name, err)
		}
	}
	quotas, err := fetch(ctx, c, func() (*corev1.ResourceQuotaList, error) {
		return c.client.CoreV1().ResourceQuotas(request.Namespace).List(ctx, metav1.ListOptions{})
	})
	if rejected(err) {
		o.notes = append(o.notes, Reason{Cause: QuotasUnread})
		return nil
	} else if err != nil {
		return fmt.Errorf("list quotas: %w", err)
	}
	o.quotas = quotas.Items
	return nil
}
