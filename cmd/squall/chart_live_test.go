//go:build unix

package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/squall-k8s/squall/internal/testcluster"
)

// chartNode stands in for a kubelet. Each volume is a directory, and a container's paths are moved to those.
type chartNode struct {
	*etcdUser
	secrets map[string]string
}

func (n chartNode) mountedAt(pod corev1.PodSpec, mount corev1.VolumeMount) string {
	volume := pod.Volumes[slices.IndexFunc(pod.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })]
	if volume.HostPath != nil {
		return volume.HostPath.Path
	}
	dir := filepath.Join(n.dir, volume.Name, mount.SubPath)
	n.ok(os.MkdirAll(dir, 0o700))
	return dir
}

func (n chartNode) run(pod corev1.PodSpec, args []string, status int, texts ...string) string {
	n.t.Helper()
	container := pod.Containers[0]
	move := func(word string) string {
		flag, path := "", word
		if before, after, ok := strings.Cut(word, "="); ok {
			flag, path = before+"=", after
		}
		for _, mount := range container.VolumeMounts {
			if rest, ok := strings.CutPrefix(path, mount.MountPath); ok && (rest == "" || rest[0] == '/') {
				return flag + n.mountedAt(pod, mount) + rest
			}
		}
		if strings.HasPrefix(path, "/") {
			n.t.Fatalf("%s is on no volume of %s", word, container.Name)
		}
		return word
	}
	cmd, output := n.command("squall")
	for _, arg := range args {
		cmd.Args = append(cmd.Args, move(arg))
	}
	cmd.Env = []string{"TMPDIR=" + filepath.Join(n.dir, "read-only root")}
	for _, variable := range container.Env {
		if from := variable.ValueFrom; from != nil {
			variable.Value = n.secrets[from.SecretKeyRef.Key]
		}
		cmd.Env = append(cmd.Env, move(variable.Name+"="+variable.Value))
	}
	return n.expect(cmd, output, status, texts...)
}

// runJobs has check read the record as serve is told to, before each job and after both.
func (n chartNode) runJobs(t *testing.T, manifests string) {
	serve := servePod(t, manifests)
	check := []string{"check", "--demo", "-o", "json"}
	for _, arg := range serve.Containers[0].Args {
		if strings.HasPrefix(arg, "--etcd-backups=") {
			check = append(check, arg)
		}
	}
	jobs := renderedAs[batchv1.CronJob](t, manifests, "CronJob")
	for i, want := range [][2]string{{"no snapshot that may restore", "Its hash is right"}, {"no verification is recorded", "Restores"}} {
		n.run(serve, check, 1, `"EtcdBackup"`, want[0])
		pod := jobs[i].Spec.JobTemplate.Spec.Template.Spec
		n.run(pod, pod.Containers[0].Args, 0, want[1])
	}
	if text := n.run(serve, check, 1); strings.Contains(text, `"EtcdBackup"`) {
		t.Errorf("serve does not see what the jobs did:\n%s", text)
	}
	for _, mount := range serve.Containers[0].VolumeMounts {
		if snapshots, _ := filepath.Glob(n.mountedAt(serve, mount) + "/*.db"); len(snapshots) > 0 {
			t.Errorf("serve can read %v", snapshots)
		}
	}
}

func TestChartJobsRun(t *testing.T) {
	t.Parallel()
	n := chartNode{newEtcdUser(t), map[string]string{"AWS_ACCESS_KEY_ID": testcluster.MinIOAccessKey, "AWS_SECRET_ACCESS_KEY": testcluster.MinIOSecretKey}}
	cert, key := n.certificate("node")
	e := testcluster.StartEtcd(t, testcluster.EtcdOptions{CACert: cert, Cert: cert, Key: key})
	e.Etcdctl("--cacert", cert, "--cert", cert, "--key", key, "put", "/registry/namespaces/default", "{}")
	endpoints := "--set=etcdBackup.etcd.endpoints={" + e.URLs[0] + "}"

	n.runJobs(t, renderOwnChart(t, s3Values, endpoints, "--set=etcdBackup.s3.caConfigMap=,etcdBackup.s3.endpoint="+n.withMinIO().EndpointURL().String(),
		"--set=etcdBackup.etcd.hostFiles.ca="+cert+",etcdBackup.etcd.hostFiles.cert="+cert+",etcdBackup.etcd.hostFiles.key="+key))

	secret := filepath.Join(n.dir, "etcd")
	n.ok(os.Mkdir(secret, 0o700))
	writeVolume(t, secret, map[string]string{"ca.crt": readDoc(t, cert), "tls.crt": readDoc(t, cert), "tls.key": readDoc(t, key)})
	n.runJobs(t, renderOwnChart(t, volumeValues, endpoints))
}

// A real API server judges the pods by the restricted Pod Security Standard.
func TestChartPodsAreAdmitted(t *testing.T) {
	t.Parallel()
	c := testcluster.StartEtcd(t, testcluster.EtcdOptions{}).APIServer()
	c.Kubectl("create", "namespace", "watch")
	c.Kubectl("label", "namespace", "watch", "pod-security.kubernetes.io/enforce=restricted")
	c.Kubectl("create", "serviceaccount", "default", "--namespace=watch")
	admit := func(pod corev1.PodSpec) error {
		pod.ServiceAccountName, pod.PriorityClassName = "", ""
		_, err := c.Client.CoreV1().Pods("watch").Create(t.Context(), &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "pod"}, Spec: pod},
			metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		return err
	}
	for _, values := range []string{volumeValues, s3Values} {
		manifests := renderOwnChart(t, values)
		if err := admit(servePod(t, manifests)); err != nil {
			t.Error(err)
		}
		for _, job := range renderedAs[batchv1.CronJob](t, manifests, "CronJob") {
			readsNode := values == s3Values && strings.HasSuffix(job.Name, "-save")
			if err := admit(job.Spec.JobTemplate.Spec.Template.Spec); (err != nil) != readsNode || readsNode && !strings.Contains(err.Error(), "violates PodSecurity") {
				t.Errorf("%s with %s: %v", job.Name, values, err)
			}
		}
	}

	// A pod that required zones could never start on this node.
	if _, err := c.Client.CoreV1().Nodes().Create(t.Context(), &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "no-zone"}}, metav1.CreateOptions{}); err != nil {
		t.Fatal(err)
	}
	c.Shell(testcluster.Program(t, "helm", "kubernetes-helm=4") + " install squall " + ownChart + " --namespace=watch " + volumeValues)
	got := c.Kubectl("get", "deployment/squall", "--namespace=watch", "--output=jsonpath={.spec..topologySpreadConstraints[*].whenUnsatisfiable}")
	if got != "DoNotSchedule ScheduleAnyway" {
		t.Errorf("the spread over nodes and zones is %q", got)
	}
}
