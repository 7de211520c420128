package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"sigs.k8s.io/yaml"

	"github.com/squall-k8s/squall/internal/sketch"
)

var (
	generator = flag.String("generator", "", "a program that prints a cluster, given --nodes, --pods, --seed and --format json|yaml|manifests")
	inputDir  = flag.String("inputs", "", "keep the generated inputs in this directory, and use those that are there")
)

// form is how a generated cluster is written.
type form string

const (
	jsonDump     form = "json"
	yamlDump     form = "yaml"
	manifestFile form = "manifests"
)

type inputs struct {
	b   *testing.B
	dir string
}

func newInputs(b *testing.B) inputs { return inputs{b, cmp.Or(*inputDir, b.TempDir())} }

// path generates a cluster with 30 pods a node, unless it is there already.
func (in inputs) path(nodes int, f form) string {
	path := filepath.Join(in.dir, fmt.Sprintf("%d-nodes.%s", nodes, f))
	if _, err := os.Stat(path); err == nil {
		return path
	}
	file, err := os.Create(path + ".part")
	if err == nil {
		out := bufio.NewWriter(file)
		err = errors.Join(in.write(out, nodes, f), out.Flush(), file.Close())
	}
	if err = cmp.Or(err, os.Rename(path+".part", path)); err != nil {
		in.b.Fatal(err)
	}
	return path
}

func (in inputs) write(out io.Writer, nodes int, f form) error {
	switch {
	case *generator != "":
		cmd := exec.CommandContext(in.b.Context(), *generator, "--nodes", fmt.Sprint(nodes), "--pods", fmt.Sprint(30*nodes), "--seed", "1", "--format", string(f))
		cmd.Stdout = out
		return cmd.Run()
	case f == jsonDump:
		return sketch.Random(1, nodes, 30*nodes, 0.6).Write(out)
	case f == manifestFile:
		text, err := os.ReadFile(writeManifests(in.b, sketch.Random(1, nodes, 30*nodes, 0.6)))
		if err == nil {
			_, err = out.Write(text)
		}
		return err
	}
	fmt.Fprint(out, "apiVersion: v1\nitems:\n")
	eachItem(in.b, in.path(nodes, jsonDump), func(item []byte) {
		text, _ := yaml.JSONToYAML(item) // it is valid
		fmt.Fprintf(out, "- %s\n", bytes.ReplaceAll(bytes.TrimSpace(text), []byte("\n"), []byte("\n  ")))
	})
	_, err := fmt.Fprint(out, "kind: List\n")
	return err
}

// eachItem validates the items of a List one by one.
func eachItem(b *testing.B, path string, visit func(item []byte)) {
	file, err := os.Open(path)
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	decoder := jsontext.NewDecoder(file, jsontext.AllowDuplicateNames(true))
	for err == nil {
		if decoder.StackDepth() != 2 || decoder.PeekKind() != '{' {
			_, err = decoder.ReadToken()
			continue
		}
		var item jsontext.Value
		if item, err = decoder.ReadValue(); err == nil {
			visit(item)
		}
	}
	if !errors.Is(err, io.EOF) {
		b.Fatal(err)
	}
}
