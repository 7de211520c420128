//go:build !linux

package testcluster

import "os/exec"

// dieWithParent has no means here, so a test that ends without its cleanups leaves its servers running.
func dieWithParent(*exec.Cmd) {}
