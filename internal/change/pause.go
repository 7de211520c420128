package change

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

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

// Patch returns the merge patch that gives the field a value. With Before, that undoes the pause.
func (p Pause) Patch(value any) []byte {
	for _, key := range slices.Backward(p.Path) {
		value = map[string]any{key: value}
	}
	patch, _ := json.Marshal(value) // it was decoded from JSON, or is a constant
	return patch
}

func (c *Changer) setField(ctx context.Context, p Pause, value any, dryRun []string) error {
	return c.retry(ctx, func() error {
		_, err := c.dynamic.Resource(p.Owner.resource()).Namespace(p.Owner.Namespace).
			Patch(ctx, p.Owner.Name, types.MergePatchType, p.Patch(value), metav1.PatchOptions{FieldManager: pauseManager, DryRun: dryRun})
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
			r.result.note(Reason{Cause: LeftPaused, Owner: p.Owner, Subject: strings.Join(p.Path, ".")})
			return nil
		}
		owner, err := r.getOwner(ctx, p.Owner)
		if err == nil && reflect.DeepEqual(valueAt(owner.Object, p.Path...), p.Value) {
			r.Progress(Event{Step: Unpausing, Object: p.Owner})
			err = r.setField(ctx, p, p.Before, nil)
		}
		if err != nil && !absent(err) {
			return fmt.Errorf("unpause %s %s: %w", p.Owner.Kind, p.Owner.Name, err)
		}
		r.journal.Paused = r.journal.Paused[:len(r.journal.Paused)-1]
	}
	return nil
}
