package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/version"
)

type release struct {
	version, downloadBase string
	// time is that of every file in the archives.
	time time.Time
}

// describe asks Git for the time, and for the version unless one is given.
func describe(dir, given string) (release, error) {
	git := func(args ...string) (string, error) {
		return output(nil, "git", append([]string{"-C", dir}, args...)...)
	}
	r, epoch := release{version: given}, os.Getenv("SOURCE_DATE_EPOCH")
	var commit string
	if given == "" || epoch == "" {
		head, err := git("log", "-1", "--no-show-signature", "--format=%H %ct")
		if err != nil {
			return r, fmt.Errorf("%w\noutside a clone, set VERSION and SOURCE_DATE_EPOCH", err)
		}
		var committed string
		if commit, committed, _ = strings.Cut(head, " "); epoch == "" {
			epoch = committed
		}
	}
	seconds, err := strconv.ParseInt(epoch, 10, 64)
	if err != nil {
		return r, fmt.Errorf("SOURCE_DATE_EPOCH: %w", err)
	}
	r.time = time.Unix(seconds, 0).UTC()
	if given == "" {
		if r.version, err = git("describe", "--tags", "--exact-match", "--match=v[0-9]*"); err != nil {
			r.version = fmt.Sprintf("v0.0.0-%s-%.12s", r.time.Format("20060102150405"), commit)
		}
		changes, err := git("status", "--porcelain")
		if err != nil {
			return r, err
		} else if changes != "" {
			r.version += "-dirty"
		}
	}
	// This is Krew's own test.
	if _, err := version.ParseSemantic(r.version); err != nil || !strings.HasPrefix(r.version, "v") {
		return r, fmt.Errorf("version %q is not like v1.2.3 or v1.2.3-rc.1, which Krew needs", r.version)
	}
	return r, nil
}

func output(env []string, program string, args ...string) (string, error) {
	var complaint bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), &complaint
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", program, err, bytes.TrimSpace(complaint.Bytes()))
	}
	return strings.TrimSpace(string(out)), nil
}
