package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/squall-k8s/squall/internal/sketch"
)

var update = flag.Bool("update", false, "rewrite the expected output in transcripts and generated docs")

func TestMain(m *testing.M) {
	// The parallel tests mostly wait for real servers. A -parallel that is given still overrides this.
	if err := flag.Set("test.parallel", "4"); err != nil {
		panic(err)
	}
	testscript.Main(m, map[string]func(){"squall": main, "kubectl-squall": main})
}

// TestTranscripts runs testdata/*.txtar, each of which states its claim in its first line. They get an empty
// environment and no home, so none can find a kubeconfig.
func TestTranscripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           "testdata",
		UpdateScripts: *update,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"sketch": expandSketch, "status": expectStatus, "findings": printFindings, "impacts": printImpacts, "cut": cutFile,
		},
	})
}

// sketch IN OUT
func expandSketch(ts *testscript.TestScript, _ bool, args []string) {
	s, err := sketch.Parse([]byte(ts.ReadFile(args[0])))
	ts.Check(err)
	out, err := os.Create(ts.MkAbs(args[1]))
	ts.Check(err)
	ts.Check(errors.Join(s.Write(out), out.Close()))
}

// cut IN TEXT OUT keeps what comes before the last TEXT.
func cutFile(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	ts.Check(os.WriteFile(ts.MkAbs(args[2]), []byte(text[:strings.LastIndex(text, args[1])]), 0o600))
}

func run(ts *testscript.TestScript, args ...string) int {
	err := ts.Exec("squall", args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	ts.Check(err)
	return 0
}

// status N ARGS... runs squall, and wants that exit status.
func expectStatus(ts *testscript.TestScript, _ bool, args []string) {
	if got := strconv.Itoa(run(ts, args[1:]...)); got != args[0] {
		ts.Fatalf("exit status %s, want %s", got, args[0])
	}
}

type effect struct {
	Kind, Namespace, Name             string
	ReadyBefore, ReadyMin, ReadyAfter int
	RecoverySeconds                   *float64
	Outcome, Certainty, Data          string
	DataLoss                          bool
}

func (e effect) object() string {
	return e.Kind + " " + strings.TrimPrefix(e.Namespace+"/"+e.Name, "/")
}

type checkOutput struct {
	Findings []struct {
		effect
		Rule, Layer, Severity, Message, Mend string
	}
	NotChecked []struct{ Subject, Reason string }
}

// findings [only=REGEXP] ARGS... runs check, and prints its JSON in brief. With only, it prints just the rules and
// the subjects that were not checked which match.
func printFindings(ts *testscript.TestScript, _ bool, args []string) {
	only := regexp.MustCompile("")
	if len(args) > 0 && strings.HasPrefix(args[0], "only=") {
		only, args = regexp.MustCompile(strings.TrimPrefix(args[0], "only=")), args[1:]
	}
	status := run(ts, append([]string{"check", "-o", "json"}, args...)...)
	var output checkOutput
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &output))
	out := ts.Stdout()
	fmt.Fprintln(out, "exit", status)
	for _, f := range output.Findings {
		if only.MatchString(f.Rule) {
			fmt.Fprintf(out, "%s %s [%s] %s\n  %s\n  mend: %s\n", f.Severity, f.Rule, f.Layer, f.object(), f.Message, f.Mend)
		}
	}
	for _, gap := range output.NotChecked {
		if only.MatchString(gap.Subject) {
			fmt.Fprintf(out, "not checked: %s: %s\n", gap.Subject, gap.Reason)
		}
	}
}

type simulateOutput struct {
	DrainCompleted *bool
	Workloads      []struct {
		effect
		Causes []struct{ Rule, Scheduler string }
	}
}

// impacts MODE TARGET ARGS... runs simulate, and prints its JSON in brief.
func printImpacts(ts *testscript.TestScript, _ bool, args []string) {
	if status := run(ts, append([]string{"simulate", "-o", "json"}, args...)...); status != 0 {
		ts.Fatalf("exit status %d", status)
	}
	var output simulateOutput
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &output))
	output.print(ts.Stdout())
}

func (output *simulateOutput) print(out io.Writer) {
	if output.DrainCompleted != nil {
		fmt.Fprintln(out, "drain completed:", *output.DrainCompleted)
	}
	for _, w := range output.Workloads {
		fmt.Fprintf(out, "%s %d %d %d %s %s", w.object(), w.ReadyBefore, w.ReadyMin, w.ReadyAfter, w.Outcome, w.Certainty)
		if w.RecoverySeconds != nil {
			fmt.Fprintf(out, " %.0fs", *w.RecoverySeconds)
		}
		if w.Data != "kept" || w.DataLoss {
			fmt.Fprintf(out, " data=%s loss=%v", w.Data, w.DataLoss)
		}
		for _, cause := range w.Causes {
			fmt.Fprint(out, " ", cause.Rule)
			if cause.Scheduler != "" {
				fmt.Fprintf(out, " (%s)", cause.Scheduler)
			}
		}
		fmt.Fprintln(out)
	}
}
