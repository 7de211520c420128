package config

import (
	"maps"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/squall-k8s/squall/internal/timing"
)

const sample = "version: 1\ntimings:\n  podStart: 20s\n  podStop: 20s\n"

func TestEverySpellingGivesTheSameConfig(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]string{"podStart": "20s", "podStop": "20s"}
	for name, text := range map[string]string{
		"plain":           sample,
		"CRLF":            strings.ReplaceAll(sample, "\n", "\r\n"),
		"BOM":             "\ufeff" + sample,
		"UTF-16":          utf16,
		"empty documents": "# ours\n---\n---\n" + sample + "---\n",
		"two documents":   "timings: {podStart: 20s}\n---\ntimings: {podStop: 20s}",
		"anchors":         "timings:\n  podStart: &slow 20s\n  podStop: *slow\n",
		"JSON":            `{"version": "1", "timings": {"podStart": "20s", "podStop": "20s"}}`,
	} {
		if got, err := Parse([]byte(text)); err != nil || !maps.Equal(got.Timings, want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"timing: {}":                              `line 1: unknown key "timing"; the keys here are version, timings`,
		"timings:\n  podstart: 1s":                `line 2: unknown key "podstart"`,
		"timings:\n  podStart: 20":                "line 2: podStart: want a duration",
		"timings:\n  podStart:":                   "line 2: podStart: want a duration",
		"timings:\n  podStart: [1s]":              "line 2: podStart: want a duration",
		"timings:\n  podStop: 1s\n  podStop: 2s":  "line 3: podStop is set twice",
		"timings: &a {podStart: *a}":              "line 1: podStart: want a duration",
		"timings: fast":                           "line 1: want a mapping",
		"- timings":                               "line 1: want a mapping",
		"version: 2":                              "line 1: this squall reads version 1",
		"timings:\n\tpodStart: 1s":                "line 2: found character",
		"timings: " + strings.Repeat("[", 20_000): "exceeded max depth",
		strings.Repeat("#", MaxBytes+1):           "larger than 1 MiB",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gave %v, want %q", text, err, want)
		}
	}
}

func TestLoad(t *testing.T) {
	t.Chdir(t.TempDir())
	if got, err := Load(""); err != nil || len(got.Timings) > 0 {
		t.Errorf("with no file: %v, %v", got, err)
	}
	if _, err := Load(DefaultPath); err == nil {
		t.Error("a named file may be missing")
	}
	for name, text := range map[string]string{DefaultPath: sample, "bad.yaml": "version: 2"} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := Load(""); err != nil || got.Timings["podStart"] != "20s" {
		t.Errorf("with the default file: %v, %v", got, err)
	}
	if _, err := Load("bad.yaml"); err == nil || !strings.HasPrefix(err.Error(), "config bad.yaml: line 1: ") {
		t.Errorf("with a bad file: %v", err)
	}
}

// Whatever is accepted takes effect: Resolve passes over a bad value in silence.
func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	f.Add([]byte("---\ntimings: &a {nodeEvictionRate: &b 1, disableForceDetachOnTimeout: *b}\n---\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		config, err := Parse(text)
		if changed := timing.Resolve(34, nil, config.Timings).Changed; len(changed) != len(config.Timings) || err != nil && len(changed) > 0 {
			t.Errorf("parsed %v, %v, and applied %v", config, err, changed)
		}
	})
}
