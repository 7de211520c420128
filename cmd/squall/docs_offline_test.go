package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// runsOffline leaves out what needs a server, a kubeconfig or a shell, and what would reach beyond the test's directory.
func runsOffline(cmd *cobra.Command, args []string) bool {
	offline := slices.Contains([]string{"check", "simulate", "fix", "drift", "explain", "backup coverage", "docs", "snapshot", "version"}, commandName(cmd))
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		offline = offline && !flag.Hidden && !slices.Contains([]string{"context", "all-contexts", "kubeconfig", "environment"}, flag.Name)
	})
	return offline && !slices.ContainsFunc(args, func(arg string) bool {
		_, value, _ := strings.Cut(arg, "=")
		return strings.Contains(arg, "://") || strings.Contains(arg, "$") || !filepath.IsLocal(arg) || value != "" && !filepath.IsLocal(value)
	})
}

const exampleManifest = `apiVersion: apps/v1
kind: Deployment
metadata: {name: frontend}
spec:
  selector: {matchLabels: {app: frontend}}
  template:
    metadata: {labels: {app: frontend}}
    spec: {containers: [{name: app, image: frontend}]}
`

// exampleFiles holds what stands in for the files that examples name.
type exampleFiles struct{ cluster, baseline string }

func newExampleFiles(t *testing.T) (files exampleFiles) {
	files.cluster, _ = squall(t, "", "snapshot", "--demo")
	files.baseline, _ = squall(t, "", "check", "--demo", "-o", "json")
	return files
}

// run fails if the command could not do its job, or could not read all of its input.
func (f exampleFiles) run(t *testing.T, cmd *cobra.Command, args []string) {
	t.Chdir(t.TempDir())
	write := func(path, content string) {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		saveFile(t, ".", path, []byte(content))
	}
	given := cmd.Flags().Changed
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		paths := []string{flag.Value.String()}
		if several, ok := flag.Value.(pflag.SliceValue); ok {
			paths = several.GetSlice()
		}
		for _, path := range paths {
			for name, content := range f.standIn(flag.Name, path, given("values") || given("set")) {
				write(filepath.Join(path, name), content)
			}
		}
	})
	if cmd.Flag("demo") != nil && !given("demo") && !given("filename") {
		args = append(slices.Clone(args), "--demo")
	}
	if out, status := squall(t, f.cluster, args...); status == 3 {
		t.Errorf("part of the input could not be read:\n%s", out)
	}
}

// standIn returns the files to make for a flag, by their names below its path.
func (f exampleFiles) standIn(flag, path string, takesValues bool) map[string]string {
	switch extension := filepath.Ext(strings.TrimSuffix(path, ".")); {
	case flag == "baseline":
		return map[string]string{"": f.baseline}
	case flag == "values":
		return map[string]string{"": "{}\n"}
	case flag == "config":
		return map[string]string{"": "version: 1\n"}
	case flag == "metrics":
		return map[string]string{"": "etcd_server_has_leader 1\n"}
	case flag == "etcd-backups":
		return map[string]string{"notes.txt": ""}
	case flag != "filename" && flag != "with" && flag != "repo" || path == "-":
		return nil
	case extension == ".json" || extension == ".gz":
		return map[string]string{"": f.cluster}
	case extension == ".yaml":
		return map[string]string{"": exampleManifest}
	case takesValues:
		return map[string]string{"Chart.yaml": "{apiVersion: v2, name: shop, version: 1.0.0}\n", "templates/frontend.yaml": exampleManifest}
	}
	return map[string]string{"frontend.yaml": exampleManifest}
}
