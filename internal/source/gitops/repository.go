package gitops

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/render"
)

// gitUse is a path in a Git repository.
type gitUse struct {
	// url is "" for the repository that Flux was bootstrapped from, which is this one.
	url, path string
}

// repositories decides which URL stands for the input, and which directory is its top. A checkout's remotes settle
// that. Without them, it is the URL and the directory for which most paths exist.
type repositories struct {
	// votes counts the paths that exist, by directory and repository.
	votes   map[string]map[string]int
	remotes map[string][]string
	tops    map[[2]string][]string
}

func newRepositories() repositories {
	return repositories{map[string]map[string]int{}, map[string][]string{}, map[[2]string][]string{}}
}

// gitUses returns the paths that an entry names, as far as they can be told without rendering it.
func (c *Catalog) gitUses(root Root, entry render.Object) (uses []gitUse) {
	switch {
	case entry.Served:
	case isKind(entry, object.FluxKustomizations), isKind(entry, object.HelmReleases):
		return c.fluxUses(root, entry)
	case entry.Is(fluxGeneratorGroup, "ArtifactGenerator"):
		return c.artifactUses(root, entry)
	case isKind(entry, object.Applications), entry.Is(argoGroup, "ApplicationSet"):
		return argoUses(entry)
	}
	return nil
}

func (r repositories) vote(root Root, use gitUse) {
	known := fixedPart(use.path)
	if known == "/" || strings.Contains(use.url, "{{") {
		return // every directory has that path, and a template is no repository
	}
	for _, top := range r.topsOf(root) {
		if at := filepath.Join(top, known); render.IsDir(at) || render.IsFile(at) {
			if r.votes[top] == nil {
				r.votes[top] = map[string]int{}
			}
			r.votes[top][normalURL(use.url)]++
		}
	}
}

// fixedPart returns a path from "/", up to the directory of its first pattern or template.
func fixedPart(pattern string) string {
	if i := strings.IndexAny(pattern, "*?[{$"); i >= 0 {
		pattern, _ = path.Split(pattern[:i])
	}
	return path.Join("/", pattern)
}

// topsOf lists the directories that could be the top of a root's repository, the likeliest first.
func (r repositories) topsOf(root Root) []string {
	key := [2]string{root.Path, root.Given}
	if tops, ok := r.tops[key]; ok {
		return tops
	}
	var checkout, above, below []string
	for dir := root.Path; checkout == nil && filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
		switch git := filepath.Join(dir, ".git"); {
		case render.IsDir(git) || render.IsFile(git):
			checkout, r.remotes[dir] = []string{dir}, remotesOf(git)
		case render.Within(root.Given, dir):
			above = append(above, dir)
		case render.IsDir(dir):
			below = slices.Insert(below, 0, dir)
		}
	}
	r.tops[key] = slices.Concat(checkout, above, below)
	return r.tops[key]
}

var (
	remoteURL = regexp.MustCompile(`(?m)^\s*url\s*=\s*(\S+)`)
	urlParts  = regexp.MustCompile(`^(?:[a-z+]+://)?(?:[^/]*@)?([^:/]*)(?::\d+/|[:/])?(.*?)(?:\.git)?/*$`)
)

func remotesOf(git string) (urls []string) {
	// In a worktree, .git is a file that names a directory, two below the one with the config.
	if link, err := render.ReadFile(git); err == nil {
		git = filepath.Join(strings.TrimSpace(strings.TrimPrefix(string(link), "gitdir:")), "..", "..")
	}
	config, _ := render.ReadFile(filepath.Join(git, "config")) // without it there are no remotes
	for _, match := range remoteURL.FindAllSubmatch(config, -1) {
		urls = append(urls, normalURL(string(match[1])))
	}
	return urls
}

// normalURL makes one of the ways to spell a repository, and drops any credentials.
func normalURL(url string) string {
	return strings.TrimSuffix(urlParts.ReplaceAllString(strings.ToLower(render.WithoutCredentials(url)), "$1/$2"), "/")
}

// top returns the directory that is the top of the repository at url.
func (r repositories) top(root Root, url string) (string, error) {
	repo, tops := normalURL(url), r.topsOf(root)
	sameName := func(other string) bool { return path.Base(other) == path.Base(repo) }
	if len(tops) == 0 {
		tops = []string{root.Given}
	}
	best := tops[0]
	if slices.Contains(r.remotes[best], repo) {
		return best, nil
	}
	for _, top := range tops {
		if r.votes[top][repo] > r.votes[best][repo] {
			best = top
		}
	}
	rivals := maps.Clone(r.votes[best])
	delete(rivals, "")
	most := slices.Max(append(slices.Collect(maps.Values(rivals)), 0))
	isOurs := most > 0 && rivals[repo] == most || most == 0 && sameName(filepath.ToSlash(strings.ToLower(best)))
	if remotes := r.remotes[best]; len(remotes) > 0 {
		isOurs = isOurs && slices.ContainsFunc(remotes, sameName) // a fork or a mirror
	}
	if repo != "" && !isOurs {
		return "", fmt.Errorf("its source is another repository, %s", repo)
	}
	return best, nil
}

// isStranger reports whether the root is in a checkout whose remotes all have other names than url.
func (r repositories) isStranger(root Root, url string) bool {
	tops := r.topsOf(root)
	if url == "" || len(tops) == 0 || len(r.remotes[tops[0]]) == 0 {
		return false
	}
	return !slices.ContainsFunc(r.remotes[tops[0]], func(remote string) bool { return path.Base(remote) == path.Base(normalURL(url)) })
}

// inRepository joins a path to the top of a repository, which it cannot climb out of, and checks that it exists.
func inRepository(top, name string) (string, error) {
	found, err := filepath.EvalSymlinks(filepath.Join(top, path.Join("/", name)))
	switch {
	case err != nil:
		return "", fmt.Errorf("the repository has no %s", name)
	case !render.Within(found, top):
		return "", fmt.Errorf("%s is a link that leads out of the repository", name)
	}
	return found, nil
}
