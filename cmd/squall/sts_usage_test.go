package main

import (
	"bytes"
	"strings"
	"testing"

	"github.com/squall-k8s/squall/internal/cli"
)

func TestStsNamesBadInput(t *testing.T) {
	const set = "apiVersion: apps/v1\nkind: StatefulSet\nmetadata: {name: db, namespace: shop}\n"
	noCluster := saveFile(t, t.TempDir(), "kubeconfig", []byte("{}"))
	for _, c := range []struct{ args, stdin, want string }{
		{"resiez db", "", `unknown command "resiez"`},
		{"resize db", "", "needs --size"},
		{"resize db --size 20GB", "", `"20GB" is not a size`},
		{"resize db --size=-1Gi", "", "is not a size"},
		{"resize --size 1Gi", "", "the name of one StatefulSet"},
		{"resize deploy/db --size 1Gi", "", "not the name of a StatefulSet"},
		{"resize sts/db --size 1Gi", "", "no current kubeconfig context"},
		{"resume db --timeout 0", "", "--timeout"},
		{"recreate", "", "needs -f"},
		{"recreate -f -", "apiVersion: v1\nkind: Service\nmetadata: {name: db}\n", "holds no StatefulSet"},
		{"recreate -f -", set + "---\n" + strings.Replace(set, "db", "cache", 1), "say which"},
		{"recreate -f - -n other", set, "only StatefulSet shop/db"},
		{"recreate -f -", set + "spec: {replicas: " + password + "}\n", "standard input:1: StatefulSet shop/db"},
		{"recreate -f -", set + "spec: [\n", "standard input:"},
		{"recreate db -f -", "\ufeff" + strings.ReplaceAll(set+"---\n"+strings.Replace(set, "db", "cache", 1), "\n", "\r\n"), "no current kubeconfig context"},
	} {
		args := append([]string{"squall", "sts"}, strings.Fields(c.args)...)
		if !strings.HasPrefix(c.args, "resiez") {
			args = append(args, "--kubeconfig", noCluster)
		}
		var out bytes.Buffer
		status := cli.Run(t.Context(), args, cli.Streams{In: strings.NewReader(c.stdin), Out: &out, Err: &out})
		if status != 2 || !strings.Contains(out.String(), c.want) || strings.Contains(out.String(), password) {
			t.Errorf("sts %s: status %d and %q, want 2 and %q", c.args, status, &out, c.want)
		}
	}
}
