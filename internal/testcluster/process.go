package testcluster

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// process is a server that the cluster started.
type process struct {
	name, log string
	cmd       *exec.Cmd
	exited    chan struct{}
	stopped   bool
}

// command prepares one of the binaries. It inherits no environment, so it cannot find the machine's
// kubeconfig or a proxy.
func (c *Cluster) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(c.bin, name), args...)
	cmd.Env = []string{"HOME=" + c.dir, "TMPDIR=" + c.dir, "KUBECONFIG=" + c.Kubeconfig(Admin)}
	dieWithParent(cmd)
	return cmd
}

// run runs cmd to its end, and tells started how starting it went.
func run(cmd *exec.Cmd, started func(error)) error {
	// Linux sends the parent-death signal when the thread that forked ends, which a locked one cannot.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	err := cmd.Start()
	if started(err); err != nil {
		return err
	}
	return cmd.Wait()
}

func (c *Cluster) serve(name string, args ...string) *process {
	c.t.Helper()
	p := &process{name: name, log: c.LogFile(name), cmd: c.command(name, args...), exited: make(chan struct{})}
	log, err := os.Create(p.log)
	c.must("create a log", err)
	p.cmd.Stdout, p.cmd.Stderr = log, log
	started := make(chan error)
	go func() {
		defer close(p.exited)
		_ = run(p.cmd, func(err error) { started <- err }) // a server's exit is never welcome, whatever its status
		_ = log.Close()
	}()
	c.must("start "+name, <-started)
	c.t.Cleanup(func() {
		if !p.stopped && !p.running() {
			c.t.Error(p.lastWords())
		}
		p.stop()
	})
	return p
}

// LogFile returns the path of the log of a server, such as "kube-scheduler". It is removed with the cluster.
func (c *Cluster) LogFile(server string) string { return filepath.Join(c.dir, server+".log") }

func (p *process) running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// stop does not ask nicely, since the data is about to be thrown away.
func (p *process) stop() {
	p.stopped = true
	_ = p.cmd.Process.Kill() // it fails only if the process has ended
	<-p.exited
}

func (p *process) lastWords() string {
	log, _ := os.ReadFile(p.log)
	return p.name + " did not keep serving; its log ends:\n" + string(bytes.TrimSpace(log[max(0, len(log)-2000):]))
}
