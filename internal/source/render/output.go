// Package render holds what kustomizations, GitOps objects and directories have in common: the objects that come
// out of them, the files that go in, and the charts that they install. Its paths are absolute.
package render

import (
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/dump"
	"github.com/squall-k8s/squall/internal/source/helm"
)

// Object is a document, with what applies it and where.
type Object struct {
	dump.Document
	// Applier has no name unless a GitOps object applies it.
	Applier object.Deployer
	// Cluster is "" for the one that the GitOps tool runs in.
	Cluster string
	// Remote marks a GitOps object that is kept in another cluster, and is listed for this one because it deploys to it.
	Remote bool
	Trail  Trail
	// Twin is nil for an object that is rendered exactly as its tool would. Otherwise it is the same object's JSON,
	// rendered again with other stand-ins for all that cannot be known: what differs is not to be compared.
	Twin []byte
	// Doubt says why the whole object cannot be compared, and why its absence means nothing. It is "" for most.
	Doubt string
}

// Trail says how an object was made, for whoever would change it.
type Trail struct {
	// File is Origin.File as it was opened.
	File string
	// Namespace and Name are as the file or the chart has them. They are set where something may have changed them since.
	Namespace, Name string
	// Kustomizations are the directories of those that it went through, the outermost first.
	Kustomizations []string
	// Install is nil unless it comes from a chart.
	Install *Install
}

// Onward returns the trail of an object that is made from o.
func (o Object) Onward() Trail {
	trail := o.Trail
	if trail.Name == "" {
		trail.Namespace, trail.Name = o.Namespace, o.Name
	}
	return trail
}

// Problem is a part of one cluster's input that could not be read or rendered.
type Problem struct {
	object.Problem
	Cluster string
	// Of is the GitOps object whose output lacks something as a result. It is zero where there is none.
	Of ID
	// Whole says that no object is missing as a result.
	Whole bool
	// Reach lists files, and whole directories, through which what was not rendered may apply more.
	Reach []string
}

// UnusedValue is a Helm value that its chart never reads.
type UnusedValue struct {
	Chart string
	// Key is written as for --set. Nearest is the most similar key that the chart reads, or "".
	Key, Nearest string
	Origin       object.Origin
}

// Unused is an UnusedValue of one cluster.
type Unused struct {
	UnusedValue
	Cluster string
}

// Output is what came of rendering something. Outputs are remembered and shared, so change only one that Add made.
type Output struct {
	Objects  []Object
	Problems []Problem
	Unused   []Unused
	// Used lists the files and charts that went into it, even if it failed, and those that it leaves out on purpose.
	Used []string
	// Varies says that a stand-in went into it, so that its twin may differ.
	Varies bool
}

// Add appends copies of all that other has.
func (o *Output) Add(other Output) {
	o.Objects = append(o.Objects, other.Objects...)
	o.Problems = append(o.Problems, other.Problems...)
	o.Unused = append(o.Unused, other.Unused...)
	o.Used = append(o.Used, other.Used...)
	o.Varies = o.Varies || other.Varies
}

// AddFile appends what a file holds.
func (o *Output) AddFile(file dump.File) { o.AddMade(file, Trail{}, "") }

// AddMade is AddFile for what was made from another object.
func (o *Output) AddMade(file dump.File, trail Trail, doubt string) {
	for _, d := range file.Documents {
		o.Objects = append(o.Objects, Object{Document: d, Trail: trail, Doubt: doubt})
	}
	for _, p := range file.Problems {
		o.Problems = append(o.Problems, Problem{Problem: p, Whole: file.Empty()})
	}
}

// Report records a gap that casts no doubt on the objects that were read.
func (o *Output) Report(at object.Origin, cause string) {
	o.Problems = append(o.Problems, Problem{Problem: object.Problem{Source: at.File, Line: at.Line, Cause: cause}, Whole: true})
}

// NotRendered records that nothing came of what is written at a place.
func (o *Output) NotRendered(at object.Origin, what string, cause error) {
	o.Report(at, fmt.Sprintf("%s was not rendered: %v", what, cause))
	last := &o.Problems[len(o.Problems)-1]
	last.Unfetched, last.Whole = errors.Is(cause, helm.ErrNotFetched), false
	if failure, ok := errors.AsType[ReachError](cause); ok {
		last.Reach = failure.Reach
	}
}

// ReachError is a failure that leaves unknown whether some files and directories are applied.
type ReachError struct {
	Cause error
	Reach []string
}

func (e ReachError) Error() string { return e.Cause.Error() }
func (e ReachError) Unwrap() error { return e.Cause }

// MayReach adds to what the last problem may reach.
func (o *Output) MayReach(paths ...string) {
	last := &o.Problems[len(o.Problems)-1]
	last.Reach = slices.Concat(last.Reach, paths)
}

// NotDeployed is NotRendered for what a GitOps object deploys.
func (o *Output) NotDeployed(entry Object, what string, cause error) {
	o.NotRendered(entry.Origin, what, cause)
	o.Problems[len(o.Problems)-1].Deployer = path.Join(entry.Namespace, entry.Name)
}

// SendTo gives all of o to a cluster.
func (o *Output) SendTo(cluster string) {
	for i := range o.Objects {
		o.Objects[i].Cluster = cluster
	}
	for i := range o.Problems {
		o.Problems[i].Cluster = cluster
	}
	for i := range o.Unused {
		o.Unused[i].Cluster = cluster
	}
}
