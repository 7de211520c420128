package change

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
)

const (
	holderAnnotation  = "squall/holder"
	renewedAnnotation = "squall/renewed"
	beatsPerLease     = 5
)

var errTakenOver = errors.New("another run has taken over")

// busyError names the run that holds the journal.
type busyError struct{ holder string }

func (e busyError) Error() string { return "another run is at work: " + e.holder }

// lease is one run's hold on the journal. No clocks are compared: a run is dead once its heartbeat has been seen
// to stand still. Every write is conditional on the version that was last seen, so two runs never both hold it.
type lease struct {
	*Changer
	namespace, name, holder string
	stopBeating             func()

	mu      sync.Mutex
	uid     types.UID
	version string
}

func heartbeat(holder string) map[string]string {
	return map[string]string{holderAnnotation: holder, renewedAnnotation: time.Now().UTC().Format(time.RFC3339Nano)}
}

func (c *Changer) newLease(namespace, name string) *lease {
	host, _ := os.Hostname() // it is only shown to people
	holder := fmt.Sprintf("process %d on %s (%s)", os.Getpid(), cmp.Or(host, "an unknown host"), rand.String(8))
	return &lease{Changer: c, namespace: namespace, name: name, holder: holder, stopBeating: func() {}}
}

func (l *lease) create(ctx context.Context, j *journal) error {
	secret, err := l.createJournal(ctx, j, l.holder, nil)
	// The first try may have arrived although its answer did not.
	if apierrors.IsAlreadyExists(err) {
		if secret, err = l.getJournal(ctx, l.namespace, l.name); err == nil && (secret == nil || secret.Annotations[holderAnnotation] != l.holder) {
			return busyWith(secret)
		}
	}
	if err != nil {
		return fmt.Errorf("save the journal: %w", err)
	}
	l.uid, l.version = secret.UID, secret.ResourceVersion
	l.startBeating(ctx)
	return nil
}

func busyWith(secret *corev1.Secret) error {
	if secret == nil {
		return busyError{}
	}
	return busyError{secret.Annotations[holderAnnotation]}
}

// takeOver waits out a dead holder. It returns nil if the journal goes meanwhile.
func (l *lease) takeOver(ctx context.Context) (j *journal, err error) {
	var secret *corev1.Secret
	var beat string
	var since time.Time
	beats := 0
	err = l.poll(ctx, 4*l.timings.Lease, func() (free bool, err error) {
		if secret, err = l.getJournal(ctx, l.namespace, l.name); secret == nil || secret.Annotations[holderAnnotation] == "" {
			return true, err
		}
		if now := secret.Annotations[renewedAnnotation]; beats == 0 || now != beat {
			if beat, since, beats = now, time.Now(), beats+1; beats == 1 {
				l.Progress(Event{Step: Waiting, Holder: secret.Annotations[holderAnnotation]})
			}
		}
		// One new beat may have been on its way when the holder died.
		if beats > 2 {
			return true, busyWith(secret)
		}
		return time.Since(since) >= l.timings.Lease, nil
	})
	if err != nil || secret == nil {
		return nil, err
	}
	if j, err = decodeJournal(secret, l.name); err != nil {
		return nil, err
	}
	l.uid, l.version = secret.UID, secret.ResourceVersion
	if err := l.retry(ctx, func() error { return l.write(ctx, l.holder, nil) }); errors.Is(err, errTakenOver) {
		return nil, busyError{}
	} else if err != nil {
		return nil, fmt.Errorf("take over the journal: %w", err)
	}
	l.startBeating(ctx)
	return j, nil
}

// startBeating outlasts an interrupt, as the run does while it tidies up.
func (l *lease) startBeating(ctx context.Context) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var beating sync.WaitGroup
	l.stopBeating = func() {
		cancel()
		beating.Wait()
	}
	beating.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(l.timings.Lease / beatsPerLease):
				_ = l.write(ctx, l.holder, nil) // the run finds out at its next write
			}
		}
	})
}

// write proves that the journal is still this run's, gives it to holder, and stores data unless that is nil.
func (l *lease) write(ctx context.Context, holder string, data map[string][]byte) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	secrets := l.client.CoreV1().Secrets(l.namespace)
	for {
		patch, err := json.Marshal(corev1.Secret{ObjectMeta: metav1.ObjectMeta{ResourceVersion: l.version, Annotations: heartbeat(holder)}, Data: data})
		if err != nil {
			return err
		}
		secret, err := secrets.Patch(ctx, JournalName(l.name), types.MergePatchType, patch, metav1.PatchOptions{FieldManager: fieldManager})
		written := err == nil
		if apierrors.IsConflict(err) {
			secret, err = secrets.Get(ctx, JournalName(l.name), metav1.GetOptions{})
		}
		switch {
		case absent(err), err == nil && !written && (secret.UID != l.uid || secret.Annotations[holderAnnotation] != l.holder):
			return errTakenOver
		case err != nil:
			return err
		case !written && secret.ResourceVersion == l.version:
			return errors.New("the journal is in conflict with itself")
		}
		if l.version = secret.ResourceVersion; written {
			return nil
		}
	}
}

func (l *lease) store(ctx context.Context, j *journal) error {
	data, err := j.encode()
	if err == nil {
		err = l.retry(ctx, func() error { return l.write(ctx, l.holder, data) })
	}
	if err != nil {
		return fmt.Errorf("save the journal: %w", err)
	}
	return nil
}

// release lets go, so that the next run need not wait. It tries once: failing that, the next run waits out the lease.
func (l *lease) release(ctx context.Context, j *journal) {
	l.stopBeating()
	if data, err := j.encode(); err == nil {
		_ = l.write(ctx, "", data)
	}
}

func (l *lease) remove(ctx context.Context) error {
	l.stopBeating()
	err := l.retry(ctx, func() error {
		return l.client.CoreV1().Secrets(l.namespace).Delete(ctx, JournalName(l.name), metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &l.uid}})
	})
	// A conflict means that it is gone, and that the next run has begun.
	if err != nil && !absent(err) && !apierrors.IsConflict(err) {
		return fmt.Errorf("remove the journal: %w", err)
	}
	return nil
}
