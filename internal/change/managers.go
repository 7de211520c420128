package change

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

var errMutatesOnUpdate = errors.New("a webhook would change the pod template on any update")

// restoreManagers gives each field back to whoever managed it. A create makes them all its sender's, whatever it is
// sent, and the next server-side apply by Flux, Helm or kubectl would be in conflict with squall.
func (r *run) restoreManagers(ctx context.Context) (err error) {
	// Each write of the new object's status is a conflict, until its controller has settled.
	_ = r.poll(ctx, r.timings.Settle, func() (bool, error) { // err says more
		err = r.patchManagers(ctx)
		return !apierrors.IsConflict(err), nil
	})
	return err
}

func (r *run) patchManagers(ctx context.Context) error {
	live, err := r.getSet(ctx, r.namespace, r.name)
	if err != nil || live == nil {
		return err
	}
	managers := slices.DeleteFunc(slices.Clone(live.ManagedFields), func(e metav1.ManagedFieldsEntry) bool { return e.Manager == fieldManager })
	if len(managers) == len(live.ManagedFields) {
		return nil
	}
	for _, old := range r.journal.Managers {
		if old.Subresource != "status" && !slices.ContainsFunc(managers, func(e metav1.ManagedFieldsEntry) bool {
			return e.Manager == old.Manager && e.Operation == old.Operation && e.Subresource == old.Subresource
		}) {
			managers = append(managers, old)
		}
	}
	if len(managers) == 0 {
		managers = append(managers, metav1.ManagedFieldsEntry{}) // an empty list would mean no change
	}
	patch, err := json.Marshal(metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{ResourceVersion: live.ResourceVersion, ManagedFields: managers}})
	if err != nil {
		return err
	}
	for _, dryRun := range [][]string{dryRun(), nil} {
		patched, err := fetch(ctx, r.Changer, func() (*unstructured.Unstructured, error) {
			return r.sets(r.namespace).Patch(ctx, r.name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: fieldManager, DryRun: dryRun})
		})
		if err != nil {
			return err
		} else if slices.ContainsFunc(differences(live.whole, patched), Difference.inPodTemplate) {
			return errMutatesOnUpdate
		}
	}
	return nil
}
