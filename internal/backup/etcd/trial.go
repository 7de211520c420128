package etcd

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/squall-k8s/squall/internal/backup/record"
	"github.com/squall-k8s/squall/internal/backup/store"
)

const workspacePrefix = "squall-restore-"

var errVanished = errors.New("it is no longer there")

// newWorkspace makes a private directory, and clears those of killed runs: each holds a cluster's Secrets.
func newWorkspace(parent string) (dir string, remove func(), err error) {
	parent = cmp.Or(parent, os.TempDir())
	for claim := range store.Abandoned(parent, workspacePrefix) {
		if os.RemoveAll(claim+".d") == nil {
			_ = os.Remove(claim) // another run may have been faster
		}
	}
	claim, err := store.Claim(parent, workspacePrefix)
	if err != nil {
		return "", nil, noRoom(err)
	}
	dir = claim.Name() + ".d"
	if _, err = fmt.Fprintln(claim, os.Getpid()); err == nil {
		err = os.Mkdir(dir, 0o700)
	}
	if err != nil {
		store.Release(claim)
		return "", nil, noRoom(err)
	}
	return dir, func() {
		_ = os.RemoveAll(dir)
		store.Release(claim)
	}, nil
}

// try fetches, restores, boots and reads one file. It returns an error only if it cannot tell whether the file is good.
func (v *verifier) try(ctx context.Context, t *Trial) error {
	dir, remove, err := newWorkspace(v.TempDir)
	if err != nil {
		return err
	}
	defer remove()
	if err = v.fetch(ctx, t, dir); err == nil {
		v.Progress(Restoring, t.Name, 0, 0)
		t.Contents, err = restoreInChild(ctx, dir)
	}
	if damage, ok := errors.AsType[*Damage](err); ok && damage.Kind == record.NotSnapshot && namedAsEncrypted(t.Name) {
		return errEncrypted
	} else if ok {
		t.Damage = damage
		return nil
	}
	return err
}

func (v *verifier) fetch(ctx context.Context, t *Trial, dir string) error {
	stored, err := v.place.Open(ctx, t.Name)
	if errors.Is(err, fs.ErrNotExist) {
		return errVanished
	} else if err != nil {
		return err
	}
	defer stored.Close()
	out, err := os.OpenFile(filepath.Join(dir, snapshotFile), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer out.Close()
	u := &unpacker{ctx: ctx, dir: dir, out: out, limit: v.MaxBytes}
	if err := u.run(io.TeeReader(stored, &meter{tell: func(done int64) { v.Progress(Fetching, t.Name, done, t.Size) }})); err != nil {
		return err
	}
	t.Layers = u.layers
	switch damage := u.image.damage(); {
	case damage == nil:
		t.Hash = u.image.hash()
	case damage.Kind != record.NoHash || !v.SkipHashCheck:
		return damage
	}
	return out.Close()
}

// meter counts what is written to it.
type meter struct {
	done int64
	tell func(done int64)
}

func (m *meter) Write(p []byte) (int, error) {
	m.done += int64(len(p))
	m.tell(m.done)
	return len(p), nil
}

// restoreInChild passes on nothing that the child prints as it fails, since etcd and bbolt quote keys and values.
func restoreInChild(ctx context.Context, dir string) (*Contents, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	var reports bytes.Buffer
	var complaint firstBytes
	child := exec.CommandContext(ctx, self, childArgument, dir)
	// It needs no credentials, and ETCD_VERIFY and the like would change what it does.
	child.Args[0], child.Env, child.Stdout, child.Stderr = "squall", []string{}, &reports, &complaint
	if _, err := child.StdinPipe(); err != nil {
		return nil, err
	}
	ended := child.Run()
	var last childReport
	for decoder := json.NewDecoder(&reports); decoder.More() && decoder.Decode(&last) == nil; {
	}
	switch trouble := cmp.Or(last.Trouble, exhausted(string(complaint))); {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case last.Contents != nil:
		return last.Contents, nil
	case exhausted(trouble) != "" && !strings.Contains(trouble, "memory"):
		return nil, noRoom(errors.New("restore: " + trouble))
	case trouble != "":
		return nil, errors.New("restore: " + trouble)
	case last.Stage == "" || !child.ProcessState.Exited():
		// Go turns a fault into an exit, so a signal came from outside.
		return nil, fmt.Errorf("the process that restores it did not finish, as when memory runs out: %w", cmp.Or(ended, io.ErrUnexpectedEOF))
	}
	return nil, &Damage{Kind: last.Stage}
}

// exhausted returns the words in a complaint that blame the machine, and not the snapshot.
func exhausted(complaint string) string {
	complaint = strings.ToLower(complaint)
	for _, words := range []string{"no space left on device", "not enough space on the disk", "disk quota exceeded", "file too large",
		"input/output error", "too many open files", "cannot allocate memory", "out of memory"} {
		if strings.Contains(complaint, words) {
			return words
		}
	}
	return ""
}

// firstBytes keeps the start of what is written to it, which is where a crash gives its cause.
type firstBytes []byte

func (b *firstBytes) Write(p []byte) (int, error) {
	*b = append(*b, p[:min(len(p), 16<<10-len(*b))]...)
	return len(p), nil
}
