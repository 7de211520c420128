package testcluster

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

// Kubectl runs the real kubectl as Admin and returns its standard output.
func (c *Cluster) Kubectl(args ...string) string {
	c.t.Helper()
	output, err := c.TryKubectl(args...)
	if err != nil {
		c.t.Fatal(err)
	}
	return output
}

// TryKubectl is Kubectl for a command that may fail. The error holds its standard error.
func (c *Cluster) TryKubectl(args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := c.command("kubectl", args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := run(cmd, func(error) {}); err != nil {
		return stdout.String(), fmt.Errorf("kubectl %s: %w\n%s", strings.Join(args, " "), err, &stderr)
	}
	return stdout.String(), nil
}

// Shell runs a kubectl line as if it were pasted into a shell, quotes and all. Only the cluster's binaries are on its PATH.
func (c *Cluster) Shell(line string) {
	c.t.Helper()
	var output bytes.Buffer
	cmd := exec.Command("sh", "-c", line)
	cmd.Env = append(c.command("kubectl").Env, "PATH="+c.bin)
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := run(cmd, func(error) {}); err != nil {
		c.t.Fatalf("%s: %v\n%s", line, err, &output)
	}
}

// Program returns the path of one of the cluster's binaries.
func (c *Cluster) Program(name string) string { return filepath.Join(c.bin, name) }
