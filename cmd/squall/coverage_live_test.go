package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/testcluster"
)

// veleroDefinitions serves Velero's kinds with no schema. Velero itself cannot run without containers.
func veleroDefinitions() (text string) {
	for kind := range object.KindCount {
		if info := kind.Info(); info.Group == "velero.io" {
			text += fmt.Sprintf(`---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %s}
spec:
  group: velero.io
  scope: Namespaced
  names: {kind: %s, plural: %s}
  versions: [{name: %s, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
`, kind, info.Kind, info.Resource, info.Version)
		}
	}
	return text
}

const veleroHistory = `apiVersion: velero.io/v1
kind: BackupStorageLocation
metadata: {name: default}
spec: {provider: aws, default: true, objectStorage: {bucket: b}, config: {s3Url: "https://u:%[1]s@s3.example.com"}}
status: {phase: Available}
---
apiVersion: velero.io/v1
kind: Schedule
metadata: {name: daily}
spec: {schedule: "@daily", paused: true, template: {defaultVolumesToFsBackup: true}}
---
apiVersion: velero.io/v1
kind: Backup
metadata: {name: old, labels: {velero.io/schedule-name: daily}}
spec: {defaultVolumesToFsBackup: true, storageLocation: default}
status: {phase: Completed, startTimestamp: %[2]q}
---
apiVersion: velero.io/v1
kind: PodVolumeBackup
metadata: {name: old-a, labels: {velero.io/backup-name: old, velero.io/pvc-uid: %[3]q}}
spec: {node: n1, pod: {namespace: %[4]s, name: gone}, volume: data, backupStorageLocation: default, repoIdentifier: %[1]s}
status: {phase: Completed, startTimestamp: %[2]q, message: %[1]s}
`

func TestLiveBackupCoverage(t *testing.T) {
	c := testcluster.Start(t)
	c.AddNode(testcluster.Node{Name: "n1"})
	d := testcluster.Deployment("index", 1)
	testcluster.UseClaim(&d.Spec.Template.Spec, "index")
	c.Create(testcluster.Claim("index", testcluster.Local), d)
	c.WaitReady()
	admin := "--kubeconfig=" + c.Kubeconfig(testcluster.Admin)
	apply := func(text string) {
		path := filepath.Join(t.TempDir(), "objects.yaml")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		c.Kubectl("create", "-n", d.Namespace, "-f", path)
	}
	expect := func(want string) {
		t.Helper()
		if out, status := squall(t, "", "backup", "coverage", admin); status != 1 || !strings.Contains(out, want) {
			t.Errorf("status %d, and no %q in:\n%s", status, want, out)
		}
	}
	expect("no backup system was found for 1 claim")

	apply(veleroDefinitions())
	c.Kubectl("wait", "--for=condition=Established", "--timeout=120s", "crd", "--all")
	uid := c.Kubectl("get", "-n", d.Namespace, "pvc", "index", "-o", "jsonpath={.metadata.uid}")
	apply(fmt.Sprintf(veleroHistory, password, time.Now().Add(-220*time.Hour).Format(time.RFC3339), uid, d.Namespace))
	expect("losing node n1 destroys this volume, and its last copy is 9 days old (limit 2 days); schedule daily is paused")

	live, _ := squall(t, "", "check", "-o", "json", admin)
	saved, _ := squall(t, "", "snapshot", admin)
	if replayed, _ := squall(t, saved, "check", "-o", "json", "-f", "-"); replayed != live || strings.Contains(saved, password) || !strings.Contains(live, "backup-stale") {
		t.Errorf("the snapshot holds the password, or reports otherwise:\n%s", cmp.Diff(live, replayed))
	}
}
