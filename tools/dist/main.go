// Command dist builds squall's archives, their checksums and a Krew manifest into dist/. It runs in the root of the
// repository. One commit and one release of Go give the same bytes on any machine.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

const (
	checksumsName = "checksums.txt"
	// Krew wants the file to be named after the plugin.
	manifestName = "squall.yaml"
)

// artifact is an archive that has been written.
type artifact struct {
	platform
	name, sha256 string
}

func main() {
	version := flag.String("version", "", "the version to stamp, such as v1.2.3 (default: the commit's tag, or its time and hash)")
	platforms := flag.String("platforms", "", "build only these, such as linux/amd64,darwin/arm64")
	base := flag.String("download-base", "", "the URL under which the archives will be published")
	flag.Parse()
	if err := run(*version, *platforms, *base); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

func run(version, platformList, base string) error {
	platforms, err := parsePlatforms(platformList)
	if err != nil {
		return err
	}
	r, err := describe(".", version)
	if err != nil {
		return err
	}
	r.downloadBase = base
	return r.write("dist", platforms, r.build)
}

// write goes on past a platform that fails, so that one run shows them all, and then lists none.
func (r release) write(dir string, platforms []platform, build func(platform) ([]file, error)) error {
	if err := clean(dir); err != nil {
		return err
	}
	var artifacts []artifact
	var failed error
	for _, p := range platforms {
		fmt.Fprintln(os.Stderr, "building", p)
		files, err := build(p)
		if err == nil {
			var a artifact
			a, err = r.writeArchive(dir, p, files)
			artifacts = append(artifacts, a)
		}
		if err != nil {
			failed = errors.Join(failed, fmt.Errorf("%s: %w", p, err))
		}
	}
	if failed != nil {
		return failed
	}
	var checksums strings.Builder
	for _, a := range artifacts {
		fmt.Fprintf(&checksums, "%s  %s\n", a.sha256, a.name)
	}
	fmt.Print(checksums.String())
	manifest, err := r.krewManifest(artifacts)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(filepath.Join(dir, checksumsName), []byte(checksums.String()), 0o644),
		os.WriteFile(filepath.Join(dir, manifestName), manifest, 0o644))
}

// clean removes what an earlier run wrote, which the new checksums would not cover.
func clean(dir string) error {
	entries, _ := os.ReadDir(dir) // MkdirAll reports what matters
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, "squall_v") || name == checksumsName || name == manifestName {
			if err := os.Remove(filepath.Join(dir, name)); err != nil {
				return err
			}
		}
	}
	return os.MkdirAll(dir, 0o755)
}

func (r release) writeArchive(dir string, p platform, files []file) (artifact, error) {
	extension, pack := ".tar.gz", packTar
	if p.os == "windows" {
		extension, pack = ".zip", packZip
	}
	name := fmt.Sprintf("squall_%s_%s_%s%s", r.version, p.os, p.arch, extension)
	out, err := os.Create(filepath.Join(dir, name))
	if err != nil {
		return artifact{}, err
	}
	hash := sha256.New()
	err = errors.Join(pack(io.MultiWriter(out, hash), files, r.time), out.Close())
	return artifact{p, name, fmt.Sprintf("%x", hash.Sum(nil))}, err
}
