// Package tree reads whatever -f names: saved clusters, plain manifests, charts, kustomizations, and whole Flux
// and Argo CD repositories. It decides what is rendered by what, and which clusters the input describes.
package tree

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/dump"
	"github.com/squall-k8s/squall/internal/source/render"
)

// Options says how to render.
type Options struct {
	// Values and Set go to each chart that no GitOps object or kustomization installs, as they would to Helm.
	Values, Set []string
	// Namespace is where those charts are installed.
	Namespace string
	// KubeVersion is that of the cluster, or "" if there is none. Charts are told it, and the kinds that it serves.
	KubeVersion string
	// APIVersions are all that the cluster serves, each as "group/version" and "group/version/Kind", if they are known.
	// Only ReadRepository uses them.
	APIVersions []string
	// Releases are those in the cluster. A chart that one of them was made from is rendered under its name.
	Releases []Release
	// Fetch allows remote charts and bases to be downloaded into CacheDir. What is there is used without it.
	Fetch    bool
	CacheDir string
	// Stdin is read for the path "-".
	Stdin io.Reader
}

// Release is one of Helm's. Chart is the name and version that its objects are labelled with, or "".
type Release struct{ Namespace, Name, Chart string }

// Environment is one cluster's worth of the input.
type Environment[S object.Sink] struct {
	// Name is "" if there is only one.
	Name   string
	Sink   S
	Unused []UnusedValue
}

// UnusedValue is a Helm value that its chart never reads.
type UnusedValue = render.UnusedValue

// Tree is the input, rendered and whole.
type Tree struct {
	// Environments has at least one.
	Environments []Manifests
	// Streamed lists the paths that were left unread, for dump.Read. They belong to every environment.
	Streamed []string
	// Applied lists, in order, the files and charts that some GitOps object reaches. Roots lists the files,
	// kustomizations and charts that nothing else reaches.
	Applied, Roots []string
}

// Manifests is one environment's objects, each in its final form. Secrets have no values.
type Manifests struct {
	Name     string
	Objects  []render.Object
	Problems []object.Problem
	Unused   []UnusedValue
	// Gaps has each of Problems that leaves objects out, once for every GitOps object that would apply them. Only
	// ReadRepository fills it.
	Gaps []Gap
}

// Read returns at least one environment, each in a sink of its own. What cannot be read or rendered is reported to
// the sink's coverage and the rest goes on. An error means that a path or an option is wrong, or that ctx ended.
func Read[S object.Sink](ctx context.Context, paths []string, options Options, newSink func() S) ([]Environment[S], error) {
	tree, err := newReading(ctx, options).read(paths)
	if err != nil {
		return nil, err
	}
	stdin := func() io.Reader { return options.Stdin }
	if len(tree.Environments) > 1 && slices.Contains(tree.Streamed, dump.Stdin) {
		text, err := io.ReadAll(options.Stdin)
		if err != nil {
			return nil, fmt.Errorf("read standard input: %w", err)
		}
		stdin = func() io.Reader { return bytes.NewReader(text) }
	}
	var environments []Environment[S]
	for i, manifests := range tree.Environments {
		sink := newSink()
		if err := tree.Pour(ctx, i, stdin(), sink); err != nil {
			return nil, err
		}
		environments = append(environments, Environment[S]{manifests.Name, sink, manifests.Unused})
	}
	return environments, nil
}

// Pour gives a sink the objects and problems of one environment, and all that is streamed.
func (t Tree) Pour(ctx context.Context, environment int, stdin io.Reader, sink object.Sink) error {
	manifests := t.Environments[environment]
	documents := make([]dump.Document, len(manifests.Objects))
	for i, obj := range manifests.Objects {
		documents[i] = obj.Document
	}
	if err := dump.ReadWith(ctx, t.Streamed, stdin, documents, sink); err != nil {
		return err
	}
	for _, problem := range manifests.Problems {
		sink.Coverage().Report(problem)
	}
	return nil
}
