package change

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

// JournalVersion is the newest format that this build reads.
const JournalVersion = 1

// The journal is a Secret, since manifests hold environment values, and many can read ConfigMaps who cannot read
// StatefulSets. It is the lock as well, so that one create takes both. The manifests have keys of their own, for
// whoever must recover with nothing but kubectl.
const (
	journalType corev1.SecretType = "squall/sts-journal"

	versionKey  = "version"
	journalKey  = "journal.json"
	originalKey = "original.json"
	preparedKey = "prepared.json"
)

// JournalName returns the name of the Secret that holds a StatefulSet's journal.
func JournalName(set string) string { return "squall-sts-" + set }

// journal is all that another machine needs in order to finish a run.
type journal struct {
	Request Request      `json:"request"`
	Started time.Time    `json:"started"`
	Changes []Difference `json:"changes"`
	Pods    []Pod        `json:"pods"`
	Claims  []Claim      `json:"claims"`
	Owners  []Owner      `json:"owners"`
	// Paused is written before each pause is made.
	Paused []Pause `json:"paused"`
	// UID and Managers are the original's.
	UID      types.UID                   `json:"uid"`
	Managers []metav1.ManagedFieldsEntry `json:"managers"`
	// Deleted is written just before the delete is sent. While it is zero, squall has not touched the StatefulSet.
	Deleted time.Time `json:"deleted,omitzero"`
	// Created is the UID of the StatefulSet that squall made.
	Created types.UID `json:"created,omitempty"`

	original, prepared *unstructured.Unstructured
}

func newJournal(p *Plan) *journal {
	j := &journal{Request: p.Request, Started: time.Now()}
	j.record(p)
	return j
}

func (j *journal) record(p *Plan) {
	j.Changes, j.Pods, j.Claims, j.Owners = p.Changes, p.Pods, p.Claims, p.Owners
	j.UID, j.Managers, j.original, j.prepared = p.live.UID, p.live.ManagedFields, creatable(p.live.whole), p.prepared
}

func (j *journal) encode() (map[string][]byte, error) {
	state, stateErr := json.Marshal(j)
	original, originalErr := j.original.MarshalJSON()
	prepared, preparedErr := j.prepared.MarshalJSON()
	return map[string][]byte{versionKey: []byte(strconv.Itoa(JournalVersion)), journalKey: state, originalKey: original, preparedKey: prepared},
		errors.Join(stateErr, originalErr, preparedErr)
}

// decodeJournal's errors quote nothing from the manifests.
func decodeJournal(secret *corev1.Secret, name string) (*journal, error) {
	where := "secret " + secret.Namespace + "/" + secret.Name
	version, err := strconv.Atoi(string(secret.Data[versionKey]))
	if secret.Type != journalType || err != nil || version < 1 {
		return nil, fmt.Errorf("%s is not a journal of squall's, but has its name", where)
	}
	if version > JournalVersion {
		return nil, fmt.Errorf("%s is a journal of format %d, and this squall reads up to %d\nresume with a newer squall", where, version, JournalVersion)
	}
	j := &journal{original: new(unstructured.Unstructured), prepared: new(unstructured.Unstructured)}
	sound := json.Unmarshal(secret.Data[journalKey], j) == nil && j.Request.Namespace == secret.Namespace && j.Request.Name == name &&
		(j.Request.Size == nil) != (j.Request.File == nil)
	for key, manifest := range map[string]*unstructured.Unstructured{originalKey: j.original, preparedKey: j.prepared} {
		sound = sound && manifest.UnmarshalJSON(secret.Data[key]) == nil &&
			manifest.GetKind() == "StatefulSet" && manifest.GetNamespace() == secret.Namespace && manifest.GetName() == name
	}
	if !sound {
		return nil, fmt.Errorf("%s is a damaged journal\nif the StatefulSet is missing, create it from the key %s; then delete the secret", where, originalKey)
	}
	return j, nil
}

func (c *Changer) createJournal(ctx context.Context, j *journal, holder string, dryRun []string) (*corev1.Secret, error) {
	data, err := j.encode()
	if err != nil {
		return nil, err
	}
	secret := &corev1.Secret{Type: journalType, Data: data, ObjectMeta: metav1.ObjectMeta{
		Name: JournalName(j.Request.Name), Labels: map[string]string{"app.kubernetes.io/managed-by": "squall"}, Annotations: heartbeat(holder),
	}}
	return fetch(ctx, c, func() (*corev1.Secret, error) {
		return c.client.CoreV1().Secrets(j.Request.Namespace).Create(ctx, secret, metav1.CreateOptions{DryRun: dryRun, FieldManager: fieldManager})
	})
}

// getJournal returns nil if there is none.
func (c *Changer) getJournal(ctx context.Context, namespace, name string) (*corev1.Secret, error) {
	secret, err := fetch(ctx, c, func() (*corev1.Secret, error) {
		return c.client.CoreV1().Secrets(namespace).Get(ctx, JournalName(name), metav1.GetOptions{})
	})
	if absent(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("read the journal: %w", err)
	}
	return secret, nil
}

// Pending is a run that has not finished, and may still be going.
type Pending struct {
	// Plan is what it set out to do. Its Pauses are those to be undone.
	Plan    *Plan
	Started time.Time
	// Unowned says that the StatefulSet is gone or going, so that nothing looks after its pods.
	Unowned bool
}

// Pending returns nil if the StatefulSet has no journal. It changes nothing.
func (c *Changer) Pending(ctx context.Context, namespace, name string) (*Pending, error) {
	secret, err := c.impatient().getJournal(ctx, namespace, name)
	if secret == nil {
		return nil, err
	}
	j, err := decodeJournal(secret, name)
	if err != nil {
		return nil, err
	}
	live, err := c.getSet(ctx, namespace, name)
	if err != nil {
		return nil, err
	}
	return &Pending{Plan: j.plan(), Started: j.Started, Unowned: live == nil || live.DeletionTimestamp != nil}, nil
}

func (j *journal) plan() *Plan {
	return &Plan{Request: j.Request, Changes: j.Changes, Claims: j.Claims, Pods: j.Pods, Owners: j.Owners, Pauses: j.Paused}
}

// Same reports whether two requests ask for the same StatefulSet.
func (r Request) Same(other Request) bool {
	return equality.Semantic.DeepEqual(r.Size, other.Size) && equality.Semantic.DeepEqual(r.File, other.File) && r.Template == other.Template
}
