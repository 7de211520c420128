package etcd

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"google.golang.org/grpc"

	"github.com/squall-k8s/squall/internal/backup/record"
	"github.com/squall-k8s/squall/internal/backup/store"
)

// silence is how long a member may send nothing in the middle of a snapshot.
const silence = time.Minute

// SaveOptions say where from, and what to put up with.
type SaveOptions struct {
	Connection
	// AllowUnhealthy takes a snapshot even if no member can show that its data is current.
	AllowUnhealthy bool
	// Overwrite replaces a file that is known to hold another cluster, or a later revision.
	Overwrite bool
	// Known is what the record says, or is empty.
	Known    *record.Record
	Progress Progress
}

// Saved is a snapshot that is whole and has its name.
type Saved struct {
	// Its Revision is the member's just before the snapshot, which holds at least that.
	record.Snapshot
	Where             string
	Bytes             int64
	Endpoint, Version string
	Skipped           []Skipped
	// Unhealthy is what was wrong with the member, or nil.
	Unhealthy error
}

// memberError is a failure that another member may not have.
type memberError struct{ error }

// Save takes a snapshot from the first healthy member that gives a whole one. After an error nothing has changed.
func Save(ctx context.Context, place store.Place, options SaveOptions) (*Saved, error) {
	config, err := options.config()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// All are asked at once, so that dead ones cost one timeout between them.
	probes := make([]func() *member, len(options.Endpoints))
	for i, endpoint := range options.Endpoints {
		probes[i] = sync.OnceValue(func() *member { return options.probe(ctx, *config, endpoint) })
		go probes[i]()
	}
	var skipped []Skipped
	var unhealthy []*member
	try := func(m *member) (saved *Saved, done bool, err error) {
		saved, err = m.save(ctx, place, &options)
		if failure, ok := errors.AsType[memberError](err); ok && ctx.Err() == nil {
			skipped = append(skipped, Skipped{m.endpoint, failure.error})
			return nil, false, nil
		} else if err != nil {
			return nil, true, cmp.Or(context.Cause(ctx), err)
		}
		saved.Skipped = slices.DeleteFunc(skipped, func(s Skipped) bool { return s.Endpoint == m.endpoint })
		return saved, true, nil
	}
	for _, probe := range probes {
		if m := probe(); m.fault != nil {
			if skipped = append(skipped, Skipped{m.endpoint, m.fault}); m.status != nil {
				unhealthy = append(unhealthy, m)
			}
		} else if saved, done, err := try(m); done {
			return saved, err
		}
	}
	slices.SortStableFunc(unhealthy, func(a, b *member) int {
		return cmp.Compare(b.status.Header.GetRevision(), a.status.Header.GetRevision())
	})
	for i := 0; options.AllowUnhealthy && i < len(unhealthy); i++ {
		if saved, done, err := try(unhealthy[i]); done {
			return saved, err
		}
	}
	return nil, cmp.Or(context.Cause(ctx), noMember(skipped, len(unhealthy) > 0 && !options.AllowUnhealthy))
}

func noMember(skipped []Skipped, forcible bool) error {
	lines := []string{"no member of etcd gave a snapshot"}
	for _, s := range skipped {
		lines = append(lines, s.Endpoint+": "+s.Cause.Error())
	}
	if forcible {
		lines = append(lines, "--allow-unhealthy saves what the member with the highest revision has")
	}
	return errors.New(strings.Join(lines, "\n"))
}

func (m *member) save(ctx context.Context, place store.Place, options *SaveOptions) (*Saved, error) {
	saved := &Saved{Endpoint: m.endpoint, Version: m.status.Version, Unhealthy: m.fault, Snapshot: record.Snapshot{
		Cluster: clusterTag(m.status.Header.GetClusterId(), m.clusterUID), ClusterUID: m.clusterUID,
		TakenAt: time.Now().UTC().Truncate(time.Millisecond), Saved: true, Revision: m.status.Header.GetRevision(),
	}}
	saved.Name = cmp.Or(place.Name, snapshotName(saved.TakenAt, saved.Cluster))
	saved.Where = place.Where(saved.Name)
	if old := options.Known.Find("", saved.Name); old != nil && old.Damage == "" && !options.Overwrite {
		if err := mayReplace(old, saved); err != nil {
			return nil, fmt.Errorf("%w\nsave under another name, or pass --overwrite", err)
		}
	}
	upload, err := place.Create(ctx, saved.Name)
	if err != nil {
		return nil, err
	}
	defer upload.Discard()
	image, out := newImage(), bufio.NewWriterSize(upload, 256<<10)
	if err := m.stream(ctx, io.MultiWriter(image, out), func(left int64) { options.Progress(Saving, saved.Name, image.size, image.size+left) }); err != nil {
		return nil, err
	}
	if damage := image.damage(); damage != nil {
		return nil, memberError{fmt.Errorf("the %d bytes that it sent fail the hash check (%w)", image.size, damage)}
	}
	if err := cmp.Or(out.Flush(), context.Cause(ctx)); err != nil {
		return nil, err
	}
	saved.Bytes, saved.Hash = image.size, image.hash()
	return saved, upload.Commit()
}

// mayReplace keeps an etcd that has been wiped, or a mistyped endpoint, from destroying the only good copy.
func mayReplace(old *record.Snapshot, saved *Saved) error {
	switch {
	case old.Cluster != "" && old.Cluster != saved.Cluster || old.ClusterUID != "" && old.ClusterUID != saved.ClusterUID:
		return fmt.Errorf("%s is a snapshot of another cluster than %s serves", saved.Where, saved.Endpoint)
	case old.Revision > saved.Revision:
		return fmt.Errorf("%s holds revision %d, and %s has only %d", saved.Where, old.Revision, saved.Endpoint, saved.Revision)
	}
	return nil
}

func (m *member) stream(ctx context.Context, to io.Writer, progress func(left int64)) error {
	ctx, cancel := context.WithCancelCause(m.authorized(ctx))
	defer cancel(nil)
	watchdog := time.AfterFunc(silence, func() { cancel(fmt.Errorf("it sent nothing for %v", silence)) })
	defer watchdog.Stop()
	stream, err := pb.NewMaintenanceClient(m.client.ActiveConnection()).Snapshot(ctx, &pb.SnapshotRequest{}, grpc.ForceCodecV2(newChunkCodec()))
	for next := new(chunk); err == nil; {
		if err = stream.RecvMsg(next); errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			watchdog.Stop() // a slow destination is not the member's fault
			if _, err := to.Write(next.blob); err != nil {
				return err
			}
			watchdog.Reset(silence)
			progress(int64(next.remaining))
		}
	}
	return memberError{fmt.Errorf("the snapshot broke off: %w", cmp.Or(context.Cause(ctx), plainly(err)))}
}

// Sweep removes what killed saves have left at a destination.
func Sweep(ctx context.Context, place store.Place) (int, error) {
	return place.Sweep(ctx, func(name string) bool { return name == place.Name || ownName.MatchString(name) })
}
