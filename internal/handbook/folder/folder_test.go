package folder

import (
	"context"
	"errors"
	"flag"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/squall-k8s/squall/internal/handbook/page"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func signed(text string) string { return page.Banner + "\n" + text + "\n" }

func write(ctx context.Context, dir string, pages map[string]string) error {
	f, err := Open(dir)
	if err != nil {
		return err
	}
	defer f.Close()
	files := map[string][]byte{}
	for file, text := range pages {
		files[file] = []byte(text)
	}
	_, err = f.Write(ctx, files)
	return err
}

func save(t rapid.TB, dir, file, text string) {
	path := filepath.Join(dir, file)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

// contents leaves out the manifest.
func contents(t rapid.TB, dir string) map[string]string {
	all := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || file == ManifestFile {
			return err
		}
		text, err := os.ReadFile(filepath.Join(dir, file))
		all[file] = string(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// interrupted ends once it has been asked so many times whether it has.
type interrupted struct {
	context.Context
	left *atomic.Int64
}

func (c interrupted) Err() error {
	if c.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

// Whatever runs, interruptions and edits come in whatever order, no word of a person's is lost, and a run that
// nothing is in the way of leaves exactly its own pages.
func TestPeoplesFilesSurvive(t *testing.T) {
	newDir := t.TempDir
	names := rapid.SampledFrom([]string{"README.md", "a.md", "nodes/a.md", "nodes/b.md", "site/deep/a.html"})
	rapid.Check(t, func(t *rapid.T) {
		dir, people := newDir(), map[string]string{}
		t.Repeat(map[string]func(*rapid.T){
			"edit": func(t *rapid.T) {
				file := names.Draw(t, "file")
				people[file] = contents(t, dir)[file] + "mine\n"
				save(t, dir, file, people[file])
			},
			"delete": func(t *rapid.T) {
				file := names.Draw(t, "file")
				delete(people, file)
				_ = os.Remove(filepath.Join(dir, file)) // it may not be there
			},
			"run": func(t *rapid.T) {
				pages := rapid.MapOf(names, rapid.Map(rapid.SampledFrom([]string{"1", "2", "3"}), signed)).Draw(t, "pages")
				ctx, obstructed, before := interrupted{t.Context(), new(atomic.Int64)}, false, contents(t, dir)
				ctx.left.Store(rapid.SampledFrom([]int64{2, 4, 5, 6, 7, 99, 99}).Draw(t, "patience"))
				for file := range pages {
					obstructed = obstructed || people[file] != ""
				}
				err := write(ctx, dir, pages)
				want := maps.Clone(pages)
				maps.Copy(want, people)
				switch _, refused := errors.AsType[*Obstructed](err); {
				case errors.Is(err, context.Canceled):
				case refused != obstructed || err != nil && !refused:
					t.Fatalf("got %v", err)
				case refused && !maps.Equal(before, contents(t, dir)):
					t.Fatal("a refusal changed something")
				case !refused && !maps.Equal(want, contents(t, dir)):
					t.Fatal(cmp.Diff(want, contents(t, dir)))
				}
			},
			"": func(t *rapid.T) {
				now := contents(t, dir)
				for file, text := range people {
					if now[file] != text {
						t.Fatalf("%s was %q, and is %q", file, text, now[file])
					}
				}
			},
		})
	})
}

func TestWhatAKillLeavesIsCleared(t *testing.T) {
	dir := t.TempDir()
	save(t, dir, ManifestFile, `{"schemaVersion": 1, "files": {"a.md": "`+digest([]byte(signed("old")))+` 00", "gone.md": "00"}}`)
	save(t, dir, "a.md", strings.ReplaceAll(signed("old"), "\n", "\r\n")) // as Git on Windows checks it out
	for _, file := range []string{"a.md", "gone.md", ManifestFile} {
		save(t, dir, scratchOf(file), "half")
	}
	want := map[string]string{"a.md": signed("new")}
	if err := write(t.Context(), dir, want); err != nil || !maps.Equal(want, contents(t, dir)) {
		t.Errorf("got %v, %v", contents(t, dir), err)
	}
}

func TestAChangedManifestClaimsNothing(t *testing.T) {
	for _, file := range []string{"../outside.md", "/outside.md", "a/../../outside.md", `..\\outside.md`, "notes/a.md", ".git/config.md", "Makefile", "mine.md"} {
		parent := t.TempDir()
		dir, mine := filepath.Join(parent, "out"), map[string]string{"outside.md": signed("x"), "out/notes/a.md": signed("x"), "out/mine.md": "x"}
		for name, text := range mine {
			save(t, parent, name, text)
		}
		save(t, dir, ManifestFile, `{"schemaVersion": 1, "files": {"`+file+`": "`+digest([]byte(signed("x")))+" "+digest([]byte("x"))+`"}}`)
		err := write(t.Context(), dir, nil)
		left := contents(t, parent)
		if delete(left, "out/"+ManifestFile); (err == nil) != (file == "mine.md") || !maps.Equal(mine, left) {
			t.Errorf("%s: got %v, and %v", file, err, left)
		}
	}
}

func TestNoLinkIsFollowed(t *testing.T) {
	for _, link := range []string{"nodes", "a.md", ManifestFile, page.NotesDir, "notes/a.md", scratchOf("a.md")} {
		outside, dir := t.TempDir(), t.TempDir()
		save(t, outside, "a.md", signed("outside"))
		target := filepath.Join(outside, "a.md")
		if !strings.Contains(link, ".") {
			target = outside
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(filepath.Join(dir, link)), 0o777), os.Symlink(target, filepath.Join(dir, link))); err != nil {
			t.Skip("links cannot be made here:", err)
		}
		if f, err := Open(dir); err == nil {
			notes, skipped := f.Notes()
			if f.Close(); len(notes) > 0 || (len(skipped) > 0) != strings.HasPrefix(link, page.NotesDir) {
				t.Errorf("%s: got the notes %v, and %v", link, notes, skipped)
			}
		}
		err := write(t.Context(), dir, map[string]string{"a.md": signed("new"), "nodes/a.md": signed("new")})
		if refused := link == "nodes" || link == "a.md" || link == ManifestFile; refused != (err != nil) || !maps.Equal(contents(t, outside), map[string]string{"a.md": signed("outside")}) {
			t.Errorf("%s: got %v, and outside %v", link, err, contents(t, outside))
		}
	}
}

func FuzzManifest(f *testing.F) {
	f.Add(`{"schemaVersion": 1, "files": {"nodes/a.md": "00"}}`)
	f.Add(`{"schemaVersion": 2, "files": []}`)
	f.Fuzz(func(t *testing.T, text string) {
		files, _ := parseManifest([]byte(text))
		for file := range files {
			if !filepath.IsLocal(file) || !fs.ValidPath(file) || strings.HasPrefix(file, "notes/") || strings.Contains("/"+file, "/.") {
				t.Errorf("it may own %q", file)
			}
		}
	})
}
