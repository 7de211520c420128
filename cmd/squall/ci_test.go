package main

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

type hook struct {
	ID, Entry, Language, Files string
	Args                       []string
	PassFilenames              *bool `yaml:"pass_filenames"`
}

func readHook(t *testing.T) hook {
	t.Helper()
	var hooks []hook
	if err := yaml.Unmarshal([]byte(readDoc(t, "../../.pre-commit-hooks.yaml")), &hooks); err != nil || len(hooks) != 1 {
		t.Fatalf("got %d hooks: %v", len(hooks), err)
	}
	return hooks[0]
}

func TestHookRunsOnceForManifests(t *testing.T) {
	h := readHook(t)
	if h.Language != "golang" || h.PassFilenames == nil || *h.PassFilenames {
		t.Errorf("the hook must be built with Go and get no file names: %+v", h)
	}
	files := regexp.MustCompile(h.Files)
	for name, want := range map[string]bool{
		"a.yaml": true, "b/c.yml": true, "chart/templates/_helpers.tpl": true, "chart/Chart.lock": true, "README.md": false, "main.go": false,
	} {
		if files.MatchString(name) != want {
			t.Errorf("a change to %s runs the hook: %v, want %v", name, !want, want)
		}
	}
}

// Each YAML example must parse, and each squall command in the examples must run.
func TestCIExamples(t *testing.T) {
	h := readHook(t)
	entry := strings.Fields(h.Entry)[1:]
	commands := [][]string{slices.Concat(entry, h.Args)}
	for _, block := range readPage(t, "../../docs/ci.md").blocks {
		if commands = append(commands, block.commandLines()...); block.language != "yaml" {
			continue
		}
		var example struct{ Repos []struct{ Hooks []hook } }
		if err := yaml.Unmarshal([]byte(block.text), &example); err != nil {
			t.Errorf("%v, in the example:\n%s", err, block.text)
		}
		for _, repo := range example.Repos {
			if repo.Hooks[0].ID != h.ID {
				t.Errorf("there is no hook %q", repo.Hooks[0].ID)
			}
			commands = append(commands, slices.Concat(entry, repo.Hooks[0].Args))
		}
	}
	if len(commands) < 6 {
		t.Errorf("found only %q", commands)
	}

	saved, _ := squall(t, "", "snapshot", "--demo")
	t.Chdir(t.TempDir())
	if err := os.Mkdir("deploy", 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile("deploy/cluster.json", []byte(saved), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, args := range commands {
		if !slices.Contains(args, "-f") {
			t.Fatalf("squall %v would read a live cluster", args)
		}
		if _, status := squall(t, "", args...); status != 1 {
			t.Errorf("squall %v lets the demo pass, with status %d", args, status)
		}
	}
}
