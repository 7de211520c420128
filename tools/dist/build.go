package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	command         = "./cmd/squall"
	versionVariable = "github.com/squall-k8s/squall/internal/cli.stampedVersion"
)

// goEnv overrides the settings of the machine that would change the binary. An empty value would not override `go env -w`.
func (p platform) goEnv() []string {
	return []string{"CGO_ENABLED=0", "GOOS=" + p.os, "GOARCH=" + p.arch, "GOAMD64=v1", "GOARM64=v8.0", "GOFLAGS=-mod=readonly", "GOWORK=off"}
}

// build returns what goes in a platform's archive.
func (r release) build(p platform) ([]file, error) {
	scratch, err := os.MkdirTemp("", "squall-dist-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	binary := filepath.Join(scratch, p.binary())
	_, err = output(p.goEnv(), "go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w -X "+versionVariable+"="+r.version, "-o", binary, command)
	if err != nil {
		return nil, err
	}
	notices, err := notices(p)
	if err != nil {
		return nil, err
	}
	var files []file
	for _, path := range []string{binary, "LICENSE", "README.md"} {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		files = append(files, file{filepath.Base(path), data, path == binary})
	}
	return append(files, file{name: "NOTICES", data: notices}), nil
}

var noticeName = regexp.MustCompile(`^(LICEN[CS]E|[Ll]icen[cs]e(\.txt|\.md)?$|COPYING|NOTICE)`)

// notices joins the licences of the modules that are linked in, which ask to go with every copy.
func notices(p platform) ([]byte, error) {
	list, err := output(p.goEnv(), "go", "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}}{{end}}{{end}}", command)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	for _, line := range slices.Compact(slices.Sorted(strings.SplitSeq(list, "\n"))) {
		module, dir, _ := strings.Cut(line, " ")
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if entry.IsDir() || !noticeName.MatchString(entry.Name()) {
				continue
			}
			text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			if err != nil {
				return nil, err
			}
			fmt.Fprintf(&out, "==> %s: %s\n\n%s\n", module, entry.Name(), text)
		}
	}
	return out.Bytes(), nil
}
