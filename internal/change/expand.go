package change

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// errStalled means that the result's claims say why.
var errStalled = errors.New("the claims have not grown")

// requestSize names the UID, so that it cannot touch a claim that has taken the name since.
func (c *Changer) requestSize(ctx context.Context, namespace string, claim Claim, dryRun []string) error {
	patch := fmt.Appendf(nil, `{"metadata":{"uid":%q},"spec":{"resources":{"requests":{"storage":%q}}}}`, claim.UID, claim.Want.String())
	return c.retry(ctx, func() error {
		_, err := c.client.CoreV1().PersistentVolumeClaims(namespace).
			Patch(ctx, claim.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: fieldManager, DryRun: dryRun})
		return err
	})
}

// expand asks every claim to grow, and keeps claims up to date while it waits. The StatefulSet is left alone
// until they have, so that a driver which cannot do it leaves no template that promises more than there is.
func (r *run) expand(ctx context.Context, claims []Claim) error {
	if !slices.ContainsFunc(claims, Claim.unfinished) {
		return nil
	}
	if err := r.save(ctx); err != nil {
		return err
	}
	for _, claim := range claims {
		if claim.Growth != ToGrow {
			continue
		}
		r.touched = true
		if err := r.requestSize(ctx, r.namespace, claim, nil); err != nil {
			return fmt.Errorf("grow claim %s: %w", claim.Name, err)
		}
	}

	since, reported := map[string]time.Time{}, map[string]Growth{}
	err := r.poll(ctx, r.timings.Expansion, func() (bool, error) {
		all, err := r.listClaims(ctx, r.namespace)
		if err != nil {
			return false, err
		}
		for i, claim := range claims {
			if !claim.unfinished() && claim.Growth != NeedsRestart {
				continue
			}
			if claims[i] = claim.foundIn(all); reported[claim.Name] != claims[i].Growth {
				since[claim.Name], reported[claim.Name] = time.Now(), claims[i].Growth
				r.Progress(Event{Step: Growing, Claim: claims[i]})
			}
			if claims[i].Growth == FileSystemPending && time.Since(since[claim.Name]) >= r.timings.FileSystem {
				claims[i].Growth = NeedsRestart
			}
		}
		if slices.ContainsFunc(claims, func(c Claim) bool { return c.Growth == Infeasible }) {
			return false, errTimedOut
		}
		return !slices.ContainsFunc(claims, Claim.unfinished), nil
	})
	if err != nil && !errors.Is(err, errTimedOut) {
		return err
	}
	err = nil
	for i := range claims {
		if claims[i].Growth == FileSystemPending {
			claims[i].Growth = NeedsRestart
		}
		if r.settled[claims[i].Name] = claims[i]; claims[i].unfinished() {
			if err = errStalled; claims[i].Detail == "" {
				claims[i].Detail = r.lastEvent(ctx, claims[i])
			}
		}
	}
	return err
}

func (c Claim) foundIn(all []corev1.PersistentVolumeClaim) Claim {
	if at := slices.IndexFunc(all, func(claim corev1.PersistentVolumeClaim) bool { return claim.UID == c.UID }); at >= 0 && all[at].DeletionTimestamp == nil {
		return c.seen(&all[at])
	}
	c.Growth = Lost
	return c
}

// lastEvent returns the newest word on a claim's growth, which is all that older resizers leave, or "" if events cannot be read.
func (r *run) lastEvent(ctx context.Context, claim Claim) (message string) {
	events, err := r.client.CoreV1().Events(r.namespace).List(ctx, metav1.ListOptions{FieldSelector: "involvedObject.uid=" + string(claim.UID)})
	if err != nil {
		return ""
	}
	var newest time.Time
	for _, event := range events.Items {
		if slices.Contains([]string{"VolumeResizeFailed", "FileSystemResizeFailed", "ExternalExpanding"}, event.Reason) && !event.LastTimestamp.Time.Before(newest) {
			newest, message = event.LastTimestamp.Time, event.Message
		}
	}
	return message
}
