package main

import (
	"go/build"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const internal = "github.com/squall-k8s/squall/internal/"

// Data flows one way, so a package imports only from the layers above its own.
func TestImportDirection(t *testing.T) {
	layers := [][]string{
		{"spelling", "memo", "userfile", "redact", "workers"},
		{"atomicfile", "object", "timing", "finding", "profile", "patch"},
		{"declared", "vitals", "yamledit", "change", "replica", "backup/store", "backup/record", "fields"},
		{"textdiff", "config", "sketch", "source/snapshot", "source/live", "source/metrics", "source/helm", "admit", "cluster", "backup/etcd"},
		{"demo", "source/dump", "sched", "backup/coverage", "drift/hidden"},
		{"source/render", "source/chartkeys", "source/whole"},
		{"source/kustomize"},
		{"source/gitops", "sim", "rule", "plan"},
		{"source/tree"},
		{"check", "source/amend"},
		{"fix", "drift"},
		{"report"},
		{"handbook/page", "serve"},
		{"handbook", "handbook/folder"},
		{"cli"},
	}
	// These must test in seconds and give the same answer anywhere.
	pure := []string{"object", "timing", "finding", "profile", "spelling", "memo", "vitals", "declared", "admit", "cluster", "sched", "sim", "rule", "plan", "check", "patch", "fix",
		"redact", "workers", "drift/hidden", "backup/coverage"}
	impure := []string{"os", "io", "net", "k8s.io/client-go", internal + "source", internal + "config", internal + "userfile"}
	testOnly := []string{"testcluster", "testbrowser", "differential"}
	layerOf := func(name string) int {
		return slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, name) })
	}

	top, _ := filepath.Glob("../../internal/*")
	nested, _ := filepath.Glob("../../internal/*/*/*.go")
	for i := range nested {
		nested[i] = filepath.Dir(nested[i])
	}
	for _, dir := range append(top, slices.Compact(nested)...) {
		name := strings.TrimPrefix(filepath.ToSlash(dir), "../../internal/")
		pkg, err := build.ImportDir(dir, 0)
		if name == "source" || name == "backup" || slices.Contains(testOnly, name) || err == nil && len(pkg.GoFiles) == 0 {
			continue
		}
		if err != nil || layerOf(name) < 0 {
			t.Errorf("%s is in no layer (%v)", name, err)
			continue
		}
		for _, imported := range pkg.Imports {
			if other, ok := strings.CutPrefix(imported, internal); ok && (layerOf(other) < 0 || layerOf(other) >= layerOf(name)) {
				t.Errorf("%s imports %s, against the flow", name, other)
			}
			if slices.Contains(pure, name) && slices.ContainsFunc(impure, func(p string) bool { return strings.HasPrefix(imported+"/", p+"/") }) {
				t.Errorf("%s imports %s, and must do no I/O", name, imported)
			}
		}
	}
}
