package change

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

// pauseManager is the field manager whose fields a parent Kustomization does not take over and remove.
const pauseManager = "flux-client-side-apply"

// Pause is one edit that stops an owner. Value and Before are JSON values, and nil stands for a field that is not there.
type Pause struct {
	Owner  Ref      `json:"owner"`
	Path   []string `json:"path"`
	Value  any      `json:"value"`
	Before any      `json:"before"`
	// Guards says that the owner wants the change, and would make it by deleting the pods. It stays paused until the change is made.
	Guards bool `json:"guards,omitempty"`
}

func pauseOf(owner Ref, object *unstructured.Unstructured, value any, path ...string) Pause {
	return Pause{Owner: owner, Path: path, Value: value, Before: valueAt(object.Object, path...)}
}

func (p Pause) sameField(other Pause) bool {
	return p.Owner == other.Owner && slices.Equal(p.Path, other.Path)
}

func (c *Changer) setField(ctx context.Context, p Pause, value any, dryRun []string) error {
	for _, key := range slices.Backward(p.Path) {
		value = map[string]any{key: value}
	}
	patch, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return c.retry(ctx, func() error {
		_, err := c.dynamic.Resource(p.Owner.resource()).Namespace(p.Owner.Namespace).
			Patch(ctx, p.Owner.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: pauseManager, DryRun: dryRun})
		return err
	})
}

// pause writes down how things were before it changes them.
func (r *run) pause(ctx context.Context, pauses []Pause) error {
	if len(pauses) == 0 {
		return nil
	}
	for _, p := range pauses {
		if !slices.ContainsFunc(r.journal.Paused, p.sameField) {
			r.journal.Paused = append(r.journal.Paused, p)
		}
	}
	if err := r.save(ctx); err != nil {
		return err
	}
	for _, p := range pauses {
		r.Progress(Event{Step: Pausing, Object: p.Owner})
		r.touched, r.paused = true, append(r.paused, p)
		if err := r.setField(ctx, p, p.Value, nil); err != nil {
			return fmt.Errorf("pause %s %s: %w", p.Owner.Kind, p.Owner.Name, err)
		}
	}
	return nil
}

// unpause puts back, innermost first, each field that still holds what squall put there.
func (r *run) unpause(ctx context.Context) error {
	for _, p := range slices.Backward(r.journal.Paused) {
		if p.Guards && r.result.Outcome != Changed && r.result.Outcome != Unchanged {
			r.result.Notes = append(r.result.Notes, Reason{Cause: LeftPaused, Owner: p.Owner, Subject: strings.Join(p.Path, ".")})
			return nil
		}
		owner, err := r.getOwner(ctx, p.Owner)
		if err == nil && reflect.DeepEqual(valueAt(owner.Object, p.Path...), p.Value) {
			r.Progress(Event{Step: Unpausing, Object: p.Owner})
			err = r.setField(ctx, p, p.Before, nil)
		}
		if err != nil && !apierrors.IsNotFound(err) {
			return fmt.Errorf("unpause %s %s: %w", p.Owner.Kind, p.Owner.Name, err)
		}
		r.journal.Paused = r.journal.Paused[:len(r.journal.Paused)-1]
	}
	return nil
}
