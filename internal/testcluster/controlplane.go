package testcluster

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

const loopback = "127.0.0.1"

func (c *Cluster) startControlPlane() {
	c.Config = &rest.Config{QPS: -1, WarningHandler: rest.NoWarnings{}}
	flags := append(c.writeCredentials(), c.startEgress())
	c.serveOnFreePorts(func() (p *process, up func() bool) {
		c.EtcdURL = "http://" + loopback + ":" + c.freePort()
		return c.startEtcd(c.EtcdURL)
	})
	c.serveOnFreePorts(func() (p *process, up func() bool) { return c.startAPIServer(c.EtcdURL, flags) })
	c.serve("kube-controller-manager", append([]string{
		"--node-monitor-period=" + NodeMonitorPeriod.String(),
		"--node-monitor-grace-period=" + NodeMonitorGracePeriod.String(),
		"--node-eviction-rate=" + fmt.Sprint(NodeEvictionRate),
		"--pvclaimbinder-sync-period=2s",
		"--flex-volume-plugin-dir=" + filepath.Join(c.dir, "flex"), // it would create one under /usr
	}, c.componentFlags()...)...)
	c.StartScheduler()
}

func (c *Cluster) componentFlags() []string {
	return []string{"--kubeconfig=" + c.Kubeconfig(Admin), "--secure-port=0", "--leader-elect=false", "--kube-api-qps=500", "--kube-api-burst=1000"}
}

// StartScheduler is for a cluster that is only an API server. Start has done it for the others.
func (c *Cluster) StartScheduler() {
	c.serve("kube-scheduler", append([]string{
		"--pod-max-in-unschedulable-pods-duration=" + UnschedulableRetry.String(),
		"-v=" + strconv.Itoa(c.options.SchedulerVerbosity),
	}, c.componentFlags()...)...)
}

// serveOnFreePorts starts a server until it comes up: another process may take a port between its being
// found free and its being bound.
func (c *Cluster) serveOnFreePorts(start func() (p *process, up func() bool)) {
	for attempt := 1; ; attempt++ {
		p, up := start()
		if eventually(func() bool { return !p.running() || up() }) && p.running() {
			return
		}
		if p.stop(); attempt == 3 || !strings.Contains(p.lastWords(), "address already in use") {
			c.t.Fatal(p.lastWords())
		}
	}
}

func (c *Cluster) freePort() string {
	listener, err := net.Listen("tcp", loopback+":0")
	c.must("find a free port", err)
	c.must("free a port", listener.Close())
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

func (c *Cluster) startEtcd(url string) (p *process, up func() bool) {
	peer, data := "http://"+loopback+":"+c.freePort(), filepath.Join(c.dir, "etcd")
	args := []string{
		"--data-dir=" + data, "--listen-client-urls=" + url, "--advertise-client-urls=" + url,
		"--listen-peer-urls=" + peer, "--initial-advertise-peer-urls=" + peer, "--initial-cluster=default=" + peer,
	}
	// Some releases have the flag but leave it out of their help.
	if run(c.command("etcd", "--unsafe-no-fsync", "--version"), func(error) {}) == nil {
		args = append(args, "--unsafe-no-fsync")
	}
	// etcd binds its ports before it makes this folder. An answer on the port could be another process's.
	return c.serve("etcd", args...), func() bool {
		_, err := os.Stat(filepath.Join(data, "member"))
		return err == nil
	}
}

func (c *Cluster) startAPIServer(etcd string, flags []string) (p *process, up func() bool) {
	port := c.freePort()
	c.Config.Host = "https://" + loopback + ":" + port
	c.writeKubeconfigs()
	c.connect()
	toleration := fmt.Sprint(c.toleration().Seconds())
	p = c.serve("kube-apiserver", append([]string{
		"--etcd-servers=" + etcd, "--secure-port=" + port,
		"--bind-address=" + loopback, "--advertise-address=" + loopback, "--endpoint-reconciler-type=none",
		"--authorization-mode=RBAC", "--service-account-issuer=" + c.Config.Host, "--service-cluster-ip-range=10.96.0.0/16",
		"--default-not-ready-toleration-seconds=" + toleration, "--default-unreachable-toleration-seconds=" + toleration,
		"--allow-privileged", "--enable-priority-and-fairness=false", "--profiling=false",
	}, flags...)...)
	c.apiServer = p
	return p, c.apiServerReady
}

func (c *Cluster) apiServerReady() bool {
	ctx, cancel := context.WithTimeout(c.ctx, 5*time.Second)
	defer cancel()
	time.Sleep(2 * pollPeriod) // each refusal costs the server a long log entry
	return c.Client.Discovery().RESTClient().Get().AbsPath("/readyz").Do(ctx).Error() == nil
}

// KillAPIServer ends it at once, and leaves the rest running.
func (c *Cluster) KillAPIServer() { c.apiServer.stop() }

// RestartAPIServer starts the one that was killed again, at the same address, and waits until it is ready.
func (c *Cluster) RestartAPIServer() {
	c.t.Helper()
	c.serveOnFreePorts(func() (p *process, up func() bool) {
		c.apiServer = c.serve("kube-apiserver", c.apiServer.cmd.Args[1:]...)
		return c.apiServer, c.apiServerReady
	})
}

func (c *Cluster) connect() {
	var err error
	c.dynamic, err = dynamic.NewForConfig(c.Config)
	c.must("make a client", err)
	c.Client, err = kubernetes.NewForConfig(c.Config)
	c.must("make a client", err)
}

// awaitControllers returns once the controller manager and the scheduler have each been seen at work.
func (c *Cluster) awaitControllers() {
	const namespace = metav1.NamespaceSystem
	c.Await("the controller manager", func() bool {
		_, err := c.Client.CoreV1().ServiceAccounts(namespace).Get(c.ctx, "default", metav1.GetOptions{})
		return err == nil
	})
	probe := Pod("probe")
	probe.Namespace = namespace
	c.Create(probe)
	c.Await("the scheduler", func() bool {
		pod, err := c.pods.Pods(namespace).Get(probe.Name)
		return err == nil && podCondition(pod, corev1.PodScheduled) != nil
	})
	c.must("delete the scheduler's probe", c.Client.CoreV1().Pods(namespace).Delete(c.ctx, probe.Name, metav1.DeleteOptions{}))
	c.Await("the scheduler's probe to go", func() bool { return len(c.Pods()) == 0 })
}
