package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/squall-k8s/squall/internal/sketch"
)

// runStep runs the first commands of a step in dir, after a prelude that stands in for the programs that they call.
func runStep(t *testing.T, dir, prelude string, steps []runbookStep, title string) (string, error) {
	t.Helper()
	for _, step := range steps {
		if strings.HasSuffix(step.title, title) {
			run := exec.Command("sh", "-c", prelude+"\n"+strings.ReplaceAll(step.commands[0], "/var/lib/rancher/k3s/server/", ""))
			run.Dir = dir
			output, err := run.CombinedOutput()
			return string(output), err
		}
	}
	t.Fatalf("there is no step %q", title)
	return "", nil
}

func TestVeleroStepsDeleteNothingWithoutTheBackup(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("there is no sh to run the commands in")
	}
	_, files := writeHandbook(t, "", "--demo", "--only", "markdown")
	steps := files.steps(t, "runbooks/restore-velero/shop/statefulset-postgres.md", "Steps")
	for backup, wantDeletes := range map[string]int{"kept": 4, "expired": 0} {
		output, _ := runStep(t, t.TempDir(), "BACKUP="+backup+`; kubectl() { echo "$@"; test "$2" != backups.velero.io/expired; }`, steps, "Take away what is to be restored")
		if got := strings.Count(output, "delete "); got != wantDeletes {
			t.Errorf("backup %s: got %d deletions, want %d:\n%s", backup, got, wantDeletes, output)
		}
	}
}

func TestSQLiteStepsKeepTheOldDataThroughMistakes(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	setUp := exec.Command("sh", "-c", "mkdir db made && echo old >db/state.db && echo new >made/state.db && mv -T made snapshot")
	if setUp.Dir = dir; setUp.Run() != nil {
		t.Skip("there is no sh, or no mv as Linux has it")
	}
	s := &sketch.Sketch{Version: "v1.34.3+k3s1", Nodes: []sketch.Node{{Name: "s1", ControlPlane: true}}, Workloads: []sketch.Workload{{Name: "web", Pods: []string{"s1"}}}}
	_, files := writeHandbook(t, dumpOf(t, s), "-f", "-", "--only", "markdown")
	steps := append(files.steps(t, "runbooks/restore-etcd.md", "Steps"), files.steps(t, "runbooks/restore-etcd.md", "The way back")...)
	const restore, back = "Put the copy in place", "Put the old data back"
	for i, try := range []struct{ snapshot, step, want string }{
		{"", back, "old"}, {"", restore, "old"}, {"typo", restore, "old"}, {"snapshot", restore, "new"}, {"", back, "old"}, {"", back, "old"},
		{"snapshot", restore, "old"}, // which would mix the copy with what the first attempt left
	} {
		output, err := runStep(t, dir, "SNAPSHOT="+try.snapshot+`; sudo() { "$@"; }`, steps, try.step)
		if got, _ := os.ReadFile(filepath.Join(dir, "db", "state.db")); string(got) != try.want+"\n" {
			t.Fatalf("try %d, %v: the database holds %q: %v: %s", i, try, got, err, output)
		}
	}
}
