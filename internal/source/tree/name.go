package tree

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/render"
)

// namer turns absolute paths into what the user would type, going by how they typed the inputs.
type namer struct {
	inputs  []*input
	options Options
}

func (in *input) givenDir() string {
	if in.dir == in.path {
		return filepath.Clean(in.given)
	}
	return filepath.Dir(in.given)
}

func (n namer) path(path string) string {
	if !filepath.IsAbs(path) || slices.Contains(n.options.Values, path) {
		return path
	}
	i := slices.IndexFunc(n.inputs, func(in *input) bool { return render.Within(path, in.dir) })
	if i < 0 && n.options.CacheDir != "" && render.Within(path, filepath.Clean(n.options.CacheDir)) {
		return path
	}
	in := n.inputs[max(i, 0)]
	rest, err := filepath.Rel(in.dir, path)
	if err != nil {
		return path
	}
	return filepath.Join(in.givenDir(), rest)
}

func (n namer) problem(p object.Problem) object.Problem {
	p.Source, p.Cause = n.path(p.Source), n.text(p.Cause)
	return p
}

// text renames the paths in a message that are under an input or beside it.
func (n namer) text(message string) string {
	const separator = string(filepath.Separator)
	for _, in := range n.inputs {
		for dir := in.dir; !filepath.IsAbs(in.given) && filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
			for _, before := range []string{" ", "'", `"`, "("} {
				message = strings.ReplaceAll(message, before+dir+separator, before+strings.TrimPrefix(n.path(dir)+separator, "."+separator))
			}
		}
	}
	return message
}
