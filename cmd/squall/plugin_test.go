package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/squall-k8s/squall/internal/cli"
)

func TestFileNameDecidesTheRole(t *testing.T) {
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	const contexts = "{apiVersion: v1, kind: Config, contexts: [{name: staging, context: {cluster: a}}, {name: prod, context: {cluster: b}}]}"
	if err := os.WriteFile(kubeconfig, []byte(contexts), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		argv []string
		want string
	}{
		{[]string{"squall.exe", "--help"}, "\n  squall check --demo\n"},
		{[]string{"/opt/kubectl-plugins/squall", "--help"}, "\n  squall check --demo\n"},
		{[]string{"kubectl-squall.exe", "--help"}, "\n  kubectl squall check --demo\n"},
		{[]string{"KUBECTL-SQUALL.EXE"}, "\n  kubectl squall check --demo\n"},
		// kubectl passes the words after `kubectl squall`, and the last is the one to complete.
		{[]string{"/usr/local/bin/kubectl_complete-squall", "sim"}, "simulate\t"},
		{[]string{"kubectl_complete-squall.exe", "simulate", "--demo", "crash", ""}, "\nzone/b\n"},
		{[]string{"kubectl_complete-squall", "completion", "z"}, "zsh\t"},
		{[]string{"kubectl_complete-squall", "check", "--kubeconfig", kubeconfig, "--context", ""}, "prod\nstaging\n:4\n"},
		{[]string{"kubectl_complete-squall", "sts", "resize", "--kubeconfig", kubeconfig + ".absent", "--context", ""}, ":4\n"},
	} {
		var out strings.Builder
		if status := cli.Run(t.Context(), test.argv, cli.Streams{Out: &out, Err: io.Discard}); status != 0 || !strings.Contains(out.String(), test.want) {
			t.Errorf("%q: want %q, got status %d:\n%s", test.argv, test.want, status, &out)
		}
	}
}
