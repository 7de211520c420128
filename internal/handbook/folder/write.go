package folder

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/squall-k8s/squall/internal/handbook/page"
)

// Outcome is what a run did.
type Outcome struct {
	Written, Unchanged, Removed int
	// Left names the pages that are no longer part of the handbook, and that stay because someone changed them.
	Left []string
}

// Obstructed is the error of a run that found files in its way, and wrote nothing.
type Obstructed struct {
	// Edited were written by squall and changed since. Foreign were not written by it, or are links.
	Edited, Foreign []string
	// Notes is the directory for people's own words.
	Notes string
}

func (o *Obstructed) Error() string {
	const most = 10
	lines := []string{"nothing was written, as files that are not squall's to replace are in the way"}
	for _, group := range []struct {
		files []string
		why   string
	}{{o.Edited, " was edited after squall wrote it"}, {o.Foreign, " was not written by squall"}} {
		for _, file := range group.files[:min(len(group.files), most)] {
			lines = append(lines, file+group.why)
		}
		if len(group.files) > most {
			lines = append(lines, fmt.Sprintf("and so on for %d more", len(group.files)-most))
		}
	}
	return strings.Join(append(lines, "move what you want to keep into "+o.Notes+", delete those files and run this again; or choose another --out"), "\n")
}

// state is what stands at a path.
type state uint8

const (
	absent state = iota
	// current has the content that it is to have, and outdated is squall's own with another.
	current
	outdated
	edited
	foreign
)

type target struct {
	file string
	// wanted is the digest that it is to have, or "" if it is to go. found is the one that it has.
	wanted, found string
	state         state
}

// Write makes the directory hold files, and none of squall's besides. If it is interrupted, it can be run again.
func (f *Folder) Write(ctx context.Context, files map[string][]byte) (outcome Outcome, err error) {
	if f.root == nil {
		if err = os.MkdirAll(f.dir, 0o777); err == nil {
			f.root, err = os.OpenRoot(f.dir)
		}
	}
	if err == nil {
		outcome, err = f.write(ctx, files)
	}
	if _, obstructed := errors.AsType[*Obstructed](err); err != nil && !obstructed {
		err = fmt.Errorf("write the handbook to %s: %w\nit may be partly written; run this again to finish it", f.dir, err)
	}
	return outcome, err
}

func (f *Folder) write(ctx context.Context, files map[string][]byte) (outcome Outcome, err error) {
	targets, err := f.survey(ctx, files)
	if err != nil {
		return outcome, err
	}
	during, after := map[string]string{}, map[string]string{}
	var writes, removals []*target
	for _, t := range targets {
		switch {
		case t.wanted == "" && t.state >= edited:
			outcome.Left = append(outcome.Left, f.name(t.file))
		case t.wanted == "":
			removals, during[t.file] = append(removals, t), t.found
		case t.state == current:
			outcome.Unchanged, during[t.file], after[t.file] = outcome.Unchanged+1, t.wanted, t.wanted
		default:
			writes, during[t.file], after[t.file] = append(writes, t), strings.TrimSpace(t.found+" "+t.wanted), t.wanted
		}
	}
	if len(writes)+len(removals) == 0 && maps.Equal(after, f.owned) {
		return outcome, nil
	}
	if err := f.writeManifest(during); err != nil {
		return outcome, err
	}
	for _, dir := range directoriesOf(writes) {
		if err := f.root.MkdirAll(dir, 0o777); err != nil {
			return outcome, err
		}
	}
	if err := inParallel(ctx, writes, func(t *target) error { return f.replace(t.file, files[t.file]) }); err != nil {
		return outcome, err
	}
	if outcome.Removed, err = f.remove(removals); err != nil {
		return outcome, err
	}
	if outcome.Written = len(writes); f.owned == nil {
		_ = f.root.Mkdir(page.NotesDir, 0o777) // it only shows people where to write, and may well be there
	}
	f.owned = after
	return outcome, f.writeManifest(after)
}

func (f *Folder) remove(stale []*target) (removed int, err error) {
	for _, t := range stale {
		_ = f.root.Remove(scratchOf(t.file)) // only a run that was killed leaves one
		if t.state != absent {
			if err := f.root.Remove(t.file); err != nil {
				return removed, err
			}
			removed++
		}
	}
	for _, dir := range slices.Backward(directoriesOf(stale)) {
		_ = f.root.Remove(dir) // which fails, as it should, for one that is not empty
	}
	return removed, nil
}

// directoriesOf returns all that the targets are under, with each before those in it.
func directoriesOf(targets []*target) []string {
	dirs := map[string]bool{}
	for _, t := range targets {
		for dir := path.Dir(t.file); dir != "." && !dirs[dir]; dir = path.Dir(dir) {
			dirs[dir] = true
		}
	}
	return slices.Sorted(maps.Keys(dirs))
}

func inParallel(ctx context.Context, targets []*target, do func(*target) error) error {
	var group errgroup.Group
	for share := range slices.Chunk(targets, len(targets)/runtime.GOMAXPROCS(0)+1) {
		group.Go(func() error {
			for _, t := range share {
				if err := ctx.Err(); err != nil {
					return err
				} else if err := do(t); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}
