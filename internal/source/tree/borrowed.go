package tree

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/source/render"
)

// borrowedEnvironments returns the kustomizations that others build on and that are deployed themselves too, as prod
// is where staging has "resources: [../prod]". Nothing but its name tells one from a base.
func (l *listing) borrowedEnvironments(top string) (dirs []string) {
	stageAt := func(dir string) string { return stageOf(strings.TrimPrefix(dir, top)) }
	for _, dir := range l.kustomizations {
		if !l.referenced[dir] || l.components[dir] {
			continue
		}
		if stageAt(dir) == "" {
			if l.isCopiedByPeer(dir) {
				dirs = append(dirs, dir)
			}
			continue
		}
		// clusters/prod is all that apps/prod is deployed as, and so is a kustomization that gathers several.
		deploys := func(user string) bool {
			isPeer := filepath.Dir(user) == filepath.Dir(dir) && stageOf(filepath.Base(dir)) != ""
			return slices.Contains(l.references[user], dir) && !isPeer && (stageAt(user) == "" || stageAt(user) == stageAt(dir))
		}
		if !slices.ContainsFunc(l.kustomizations, deploys) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// isCopiedByPeer knows an environment with no telling name, as eu is where us has "resources: [../eu]". All that use
// it must stand beside it and build on nothing else.
func (l *listing) isCopiedByPeer(dir string) bool {
	basesOf := func(user string) []string {
		return slices.DeleteFunc(slices.Clone(l.references[user]), func(path string) bool {
			_, isKustomization := l.references[path]
			return !isKustomization || l.components[path] || render.Within(path, user)
		})
	}
	if slices.ContainsFunc(strings.FieldsFunc(filepath.Base(dir), isSeparator), isBaseWord) {
		return false
	}
	isOverlay := len(basesOf(dir)) > 0
	return !slices.ContainsFunc(l.kustomizations, func(user string) bool {
		// Beside prod, a plain directory with another sort of name is its base.
		isPeer := filepath.Dir(user) == filepath.Dir(dir) && (isOverlay || stageOf(filepath.Base(user)) == "")
		return slices.Contains(l.references[user], dir) && (!isPeer || len(basesOf(user)) > 1 || slices.Contains(l.references[dir], user))
	})
}

func isSeparator(c rune) bool { return strings.ContainsRune("/-_.", c) }

func isBaseWord(part string) bool {
	return slices.Contains([]string{"app", "base", "bases", "common", "core", "default", "defaults", "generic", "manifests", "resources", "shared", "template", "upstream"}, part)
}

func isStage(name string) bool {
	return slices.Contains([]string{"prod", "preprod", "staging", "dev", "test", "qa", "uat"}, word(name))
}

// stageOf returns the last word of a path that names an environment, or "".
func stageOf(path string) string {
	for _, part := range slices.Backward(strings.FieldsFunc(filepath.ToSlash(path), isSeparator)) {
		switch {
		case part == "base", part == "common":
			return ""
		case isStage(part):
			return word(part)
		}
	}
	return ""
}
