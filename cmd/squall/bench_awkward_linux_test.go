package main

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

var shapeNodes = flag.Int("shape-nodes", 500, "the size of the clusters of BenchmarkAwkward")

// BenchmarkAwkward runs each command and format once on each awkward shape, and prints the seconds.
func BenchmarkAwkward(b *testing.B) {
	squall, in := buildProgram(b), newInputs(b)
	var shapes []savedShape
	for _, shape := range engineShapes() {
		shapes = append(shapes, in.save(shape))
	}
	shapes = append(shapes, in.scatter(shapes[0]))
	columns := []string{"Command"}
	for _, shape := range shapes {
		columns = append(columns, shape.name)
	}
	row := table(b, columns...)
	for _, command := range timedCommands() {
		b.Run(command, func(b *testing.B) {
			cells := []string{commandCell(command)}
			for _, shape := range shapes {
				took := median(b, 1, squall, commandArgs(b, command, shape.dump, shape.manifests)...)
				cells = append(cells, fmt.Sprintf("%.1f", took.wall.Seconds()))
			}
			row(cells...)
		})
	}
}

type savedShape struct{ name, dump, manifests string }

func (in inputs) shapePaths(name string) savedShape {
	stem := filepath.Join(in.dir, fmt.Sprintf("%d-%s", *shapeNodes, name))
	return savedShape{name, stem + ".json", stem + ".yaml"}
}

func (in inputs) save(shape engineShape) savedShape {
	saved, brief := in.shapePaths(shape.name), shape.sketch(*shapeNodes)
	var dump bytes.Buffer
	err := cmp.Or(brief.Write(&dump), os.WriteFile(saved.dump, dump.Bytes(), 0o600))
	manifests, unread := os.ReadFile(writeManifests(in.b, brief))
	if err = errors.Join(err, unread, os.WriteFile(saved.manifests, manifests, 0o600)); err != nil {
		in.b.Fatal(err)
	}
	return saved
}

// scatter gives each object a file of its own, a hundred to a directory.
func (in inputs) scatter(whole savedShape) savedShape {
	saved, files := in.shapePaths("small-files"), 0
	write := func(root string, text []byte) {
		path := filepath.Join(root, fmt.Sprint("part-", files/100), fmt.Sprint(files, filepath.Ext(root)))
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, text, 0o600)); err != nil {
			in.b.Fatal(err)
		}
		files++
	}
	eachItem(in.b, whole.dump, func(item []byte) { write(saved.dump, item) })
	manifests, err := os.ReadFile(whole.manifests)
	if err != nil {
		in.b.Fatal(err)
	}
	for _, document := range bytes.Split(manifests, []byte("---\n"))[1:] {
		write(saved.manifests, document)
	}
	return saved
}
