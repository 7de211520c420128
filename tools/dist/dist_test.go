package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// sampleFiles stands in for the compiler, which takes minutes for each platform.
func sampleFiles(p platform) ([]file, error) {
	return []file{{p.binary(), []byte("code for " + p.String()), true}, {"LICENSE", []byte("terms"), false}}, nil
}

func unpack(name string, data []byte) (files []file) {
	add := func(name string, mode fs.FileMode, r io.Reader) {
		files = append(files, file{name, must(io.ReadAll(r)), mode == 0o755})
	}
	if strings.HasSuffix(name, ".zip") {
		for _, f := range must(zip.NewReader(bytes.NewReader(data), int64(len(data)))).File {
			add(f.Name, f.Mode(), must(f.Open()))
		}
		return files
	}
	archive := tar.NewReader(must(gzip.NewReader(bytes.NewReader(data))))
	for header, err := archive.Next(); err == nil; header, err = archive.Next() {
		add(header.Name, header.FileInfo().Mode(), archive)
	}
	return files
}

func TestManifestAndChecksumsDescribeTheArchives(t *testing.T) {
	r := release{"v1.2.3", "https://example.com/v1.2.3/", time.Unix(1700000000, 0).UTC()}
	dir, all := t.TempDir(), must(parsePlatforms(""))
	read := func(name string) []byte { return must(os.ReadFile(filepath.Join(dir, name))) }
	if err := r.write(dir, all, sampleFiles); err != nil {
		t.Fatal(err)
	}
	var plugin krewPlugin
	if err := yaml.UnmarshalStrict(read(manifestName), &plugin); err != nil || len(plugin.Spec.Platforms) != 6 {
		t.Fatalf("%v:\n%s", err, read(manifestName))
	}
	if plugin.Kind != "Plugin" || plugin.Metadata.Name+".yaml" != manifestName || plugin.Spec.Version != r.version {
		t.Errorf("Krew would refuse:\n%s", read(manifestName))
	}
	checksums := ""
	for _, entry := range plugin.Spec.Platforms {
		p := platform{entry.Selector.MatchLabels["os"], entry.Selector.MatchLabels["arch"]}
		name := strings.TrimPrefix(entry.URI, r.downloadBase)
		checksums += fmt.Sprintf("%x  %s\n", sha256.Sum256(read(name)), name)
		got, want := unpack(name, read(name)), must(sampleFiles(p))
		if fmt.Sprint(got) != fmt.Sprint(want) || got[0].name != entry.Bin || !strings.Contains(checksums, entry.SHA256+"  "+name) {
			t.Errorf("%+v holds %v", entry, got)
		}
	}
	if got := string(read(checksumsName)); got != checksums {
		t.Errorf("got\n%swant\n%s", got, checksums)
	}

	if err := r.write(dir, all[1:2], sampleFiles); err != nil || !strings.Contains(checksums, string(read(checksumsName))) {
		t.Errorf("a second run gives other bytes (%v)", err)
	}
	if left := must(os.ReadDir(dir)); len(left) != 3 {
		t.Errorf("a run for one platform leaves %v", left)
	}
	err := r.write(dir, all, func(p platform) ([]file, error) {
		if p.os == "windows" {
			return nil, errors.New("it does not compile")
		}
		return sampleFiles(p)
	})
	if _, absent := os.Stat(filepath.Join(dir, checksumsName)); err == nil || absent == nil || !strings.Contains(err.Error(), "windows/arm64") {
		t.Errorf("a failed build gives %v, and for the checksums %v", err, absent)
	}
}

func TestPlatforms(t *testing.T) {
	want := []platform{{"linux", "amd64"}, {"darwin", "arm64"}}
	for _, list := range []string{"linux/amd64,darwin/arm64", " darwin/arm64 linux/amd64, linux/amd64"} {
		if got, err := parsePlatforms(list); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gives %v, %v", list, got, err)
		}
	}
	if _, err := parsePlatforms("macos/arm64"); err == nil || !strings.Contains(err.Error(), "darwin/arm64") {
		t.Errorf("got %v", err)
	}
}

func TestVersionComesFromGit(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("SOURCE_DATE_EPOCH", "")
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_COMMITTER_DATE", "2027-01-02T03:04:05+02:00")
	git := func(args ...string) {
		must(output(nil, "git", append([]string{"-C", dir, "-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...))
	}
	expect := func(given, want string) {
		t.Helper()
		r, err := describe(dir, given)
		if err != nil {
			r.version = err.Error()
		}
		if !regexp.MustCompile(want).MatchString(r.version) {
			t.Errorf("got %q, want %s", r.version, want)
		}
	}
	git("init")
	expect("", "set VERSION and SOURCE_DATE_EPOCH")
	git("commit", "--allow-empty", "-m", "Begin")
	expect("", `^v0\.0\.0-20270102010405-[0-9a-f]{12}$`)
	git("tag", "v1.2.3")
	expect("", `^v1\.2\.3$`)
	if err := os.WriteFile(filepath.Join(dir, "new.go"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	expect("", `^v1\.2\.3-dirty$`)
	expect("v2.0.0-rc.1", `^v2\.0\.0-rc\.1$`)
	expect("2.0.0", "is not like v1.2.3")
	expect("v2.0", "is not like v1.2.3")
}

// The linker takes a name that does not exist without a word.
func TestStampedVariableExists(t *testing.T) {
	module := strings.Fields(string(must(os.ReadFile("../../go.mod"))))[1]
	name, found := strings.CutPrefix(versionVariable, module+"/internal/cli.")
	if !found || !bytes.Contains(must(os.ReadFile("../../internal/cli/version.go")), []byte("\nvar "+name+" string\n")) {
		t.Errorf("there is no %s", versionVariable)
	}
	if !bytes.Contains(must(os.ReadFile("../../Containerfile")), []byte("-X "+versionVariable+"=")) {
		t.Errorf("the Containerfile does not stamp %s", versionVariable)
	}
}
