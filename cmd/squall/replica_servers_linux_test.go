package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/squall-k8s/squall/internal/cli"
)

// dbPassword is that of every test user, and dbRow is in the rows. No output may hold either.
const (
	dbPassword = "pw-Never-Shown"
	dbRow      = "row-never-shown"
)

func dbMust(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func dbAwait(t *testing.T, what string, done func() bool) {
	t.Helper()
	await(t, what, 25*time.Millisecond, done)
}

func dbListen(t *testing.T) (net.Listener, int) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	dbMust(t, err)
	return listener, listener.Addr().(*net.TCPAddr).Port
}

func dbFreePort(t *testing.T) int {
	t.Helper()
	listener, port := dbListen(t)
	dbMust(t, listener.Close())
	return port
}

// dbCommand inherits no environment, and does not outlive the test.
func dbCommand(user *syscall.Credential, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = "/", []string{"PATH=/usr/bin:/bin"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Credential: user}
	return cmd
}

func dbRun(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
}

// dbServe starts a server, waits until it is ready, and returns what ends it with a signal. At the end of the test
// it gets the last signal.
func dbServe(t *testing.T, cmd *exec.Cmd, logPath string, last syscall.Signal, ready func() bool) (stop func(syscall.Signal)) {
	t.Helper()
	log, err := os.Create(logPath)
	dbMust(t, err)
	cmd.Stdout, cmd.Stderr = log, log
	started, exited := make(chan error), make(chan struct{})
	go func() {
		runtime.LockOSThread() // the parent-death signal comes when the forking thread ends
		defer runtime.UnlockOSThread()
		defer close(exited)
		defer log.Close()
		started <- cmd.Start()
		_ = cmd.Wait() // it ends by a signal
	}()
	dbMust(t, <-started)
	stop = func(signal syscall.Signal) {
		_ = cmd.Process.Signal(signal) // it fails only if the process has ended
		<-exited
	}
	t.Cleanup(func() { stop(last) })
	dbAwait(t, "the server is ready", func() bool {
		select {
		case <-exited:
			t.Fatalf("%s ended:\n%s", cmd, readDoc(t, logPath))
		default:
		}
		return ready()
	})
	return stop
}

// dbRelay passes connections on to a port. While its lock is held it passes no bytes, like a network that drops them.
type dbRelay struct {
	sync.RWMutex
	port int
}

func newDBRelay(t *testing.T, to int) *dbRelay {
	listener, port := dbListen(t)
	t.Cleanup(func() { _ = listener.Close() })
	relay := &dbRelay{port: port}
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", to))
			if err != nil {
				_ = near.Close()
				continue
			}
			go relay.pass(near, far)
			go relay.pass(far, near)
		}
	}()
	return relay
}

func (r *dbRelay) pass(to, from net.Conn) {
	defer to.Close()
	buffer := make([]byte, 1<<16)
	for {
		n, err := from.Read(buffer)
		r.RLock()
		_, broken := to.Write(buffer[:n])
		r.RUnlock()
		if err != nil || broken != nil {
			return
		}
	}
}

type replicaVerdict struct {
	Name, State, Reason, Next string
	LagSeconds                *float64
	Margin                    *struct {
		Seconds   *float64
		Bytes     *int64
		Unlimited bool
	}
	Warnings   []struct{ Kind string }
	NotChecked []struct{ Subject, Reason string }
}

// runReplica runs the command, and fails if it shows a secret.
func runReplica(t *testing.T, args ...string) (output string, status int) {
	t.Helper()
	var out bytes.Buffer
	status = cli.Run(t.Context(), append([]string{"squall", "replica"}, args...), cli.Streams{In: io.MultiReader(), Out: &out, Err: &out})
	if output = out.String(); strings.Contains(output, dbPassword) || strings.Contains(output, dbRow) {
		t.Errorf("the output shows a secret:\n%s", output)
	}
	return output, status
}

// wantReplica wants an exit status, and for each channel "STATE/REASON" with "+WARNING" and "?GAP" for any of those.
// It asks once: a test first waits until the servers themselves show the state.
func wantReplica(t *testing.T, want string, args ...string) replicaVerdict {
	t.Helper()
	watch := "200ms"
	if strings.Contains(want, "healthy") {
		watch = "1m" // it ends as soon as the replica is on time
	}
	args = append([]string{"--watch", watch, "--timeout", "1m"}, args...)
	output, status := runReplica(t, append(args, "-o", "json")...)
	var document struct{ Channels []replicaVerdict }
	if err := json.NewDecoder(strings.NewReader(output)).Decode(&document); err != nil { // warnings come after it
		t.Fatalf("want %s, got exit %d:\n%s", want, status, output)
	}
	got := fmt.Sprint(status)
	for _, c := range document.Channels {
		got += " " + c.State + "/" + c.Reason
		for _, warning := range c.Warnings {
			got += "+" + warning.Kind
		}
		for _, gap := range c.NotChecked {
			got += "?" + gap.Subject
		}
	}
	if got != want {
		t.Fatalf("got %s, want %s\n%s", got, want, output)
	}
	if testing.Verbose() {
		text, _ := runReplica(t, args...)
		t.Log("\n" + text)
	}
	return document.Channels[0]
}

func wantReplicaError(t *testing.T, want string, args ...string) {
	t.Helper()
	if output, status := runReplica(t, args...); status != 2 || !strings.Contains(output, want) {
		t.Errorf("want exit 2 and %q, got exit %d:\n%s", want, status, output)
	}
}
