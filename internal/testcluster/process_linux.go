package testcluster

import (
	"os/exec"
	"syscall"
)

// dieWithParent covers the ends of a test that run no cleanup: a timeout, a panic or a signal.
func dieWithParent(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
