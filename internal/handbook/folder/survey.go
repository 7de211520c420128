package folder

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/handbook/page"
)

// maxPageBytes is far more than the report of the largest cluster.
const maxPageBytes = 1 << 30

// survey looks at every path that is to be written or was, and changes nothing.
func (f *Folder) survey(ctx context.Context, files map[string][]byte) ([]*target, error) {
	var targets []*target
	for _, file := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(files)), maps.Keys(f.owned))))) {
		if !mayOwn(file) {
			return nil, fmt.Errorf("%q is no name for a page", file)
		}
		targets = append(targets, &target{file: file})
	}
	// Each directory is absent, a plain one (current), or foreign, as is all that is under a foreign one.
	dirs, obstacles := map[string]state{".": current}, map[string]string{}
	for _, dir := range directoriesOf(targets) {
		if dirs[dir], obstacles[dir] = dirs[path.Dir(dir)], obstacles[path.Dir(dir)]; dirs[dir] != current {
			continue
		}
		if info, err := f.root.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
			dirs[dir] = absent
		} else if err != nil {
			return nil, err
		} else if !info.IsDir() {
			dirs[dir], obstacles[dir] = foreign, dir
		}
	}
	err := inParallel(ctx, targets, func(t *target) error {
		if content, wanted := files[t.file]; wanted {
			t.wanted = digest(content)
		}
		if t.state = dirs[path.Dir(t.file)]; t.state != current {
			return nil
		}
		return f.look(t)
	})
	if err != nil {
		return nil, err
	}
	in := &Obstructed{Notes: f.name(page.NotesDir)}
	for _, t := range targets {
		switch obstacle := obstacles[path.Dir(t.file)]; {
		case t.wanted == "":
		case obstacle != "":
			in.Foreign = append(in.Foreign, f.name(obstacle))
		case t.state == foreign:
			in.Foreign = append(in.Foreign, f.name(t.file))
		case t.state == edited:
			in.Edited = append(in.Edited, f.name(t.file))
		}
	}
	if in.Foreign = slices.Compact(in.Foreign); len(in.Edited)+len(in.Foreign) > 0 {
		return nil, in
	}
	return targets, nil
}

// look asks for the signature as well as the digest, as anyone can put a digest in the manifest.
func (f *Folder) look(t *target) error {
	content, err := f.read(t.file, maxPageBytes)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		t.state = absent
		return nil
	case errors.Is(err, errNotRegular):
		t.state = foreign
		return nil
	case err != nil:
		return fmt.Errorf("%s: %w", t.file, err)
	}
	recorded, owned := f.owned[t.file]
	switch t.found = digest(content); {
	case t.found == t.wanted:
		t.state = current
	case !owned:
		t.state = foreign
	case slices.Contains(strings.Fields(recorded), t.found) && bytes.Contains(content, []byte(page.Signature)):
		t.state = outdated
	default:
		t.state = edited
	}
	return nil
}
