package coverage_test

import (
	"context"
	"fmt"
	"strings"

	"pgregory.net/rapid"

	"github.com/squall-k8s/squall/internal/backup/coverage"
	"github.com/squall-k8s/squall/internal/declared"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/dump"
)

// Each fixture is one object, as a line of YAML. It is noon on 10 June, and the claim is shop/data.
const (
	today     = "2026-06-10T01:00:00Z"
	lastWeek  = "2026-06-01T01:00:00Z"
	csi       = "csi: {driver: disk.example.com, volumeHandle: h}"
	nfs       = "nfs: {server: nas, path: /x}"
	hostPath  = "hostPath: {path: /opt/data}"
	onNode    = "nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [n1]}]}]}}"
	localDisk = "local: {path: /mnt/data}, " + onNode
	files     = "defaultVolumesToFsBackup: true"
)

func node(name string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Node, metadata: {name: %s, labels: {kubernetes.io/hostname: %[1]s}},
 status: {conditions: [{type: Ready, status: "True", lastHeartbeatTime: "2026-06-10T12:00:00Z"}]}}`, name)
}

func volume(source string) string {
	return `{apiVersion: v1, kind: PersistentVolume, metadata: {name: pv}, spec: {storageClassName: fast, capacity: {storage: 10Gi}, ` + source + `}}`
}

func claim(meta string) string {
	return `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: shop, uid: u1, ` + meta + `}, spec: {volumeName: pv}}`
}

func pod(meta string) string {
	return `{apiVersion: v1, kind: Pod, metadata: {name: db-0, namespace: shop, ` + meta + `}, status: {phase: Running}, spec: {nodeName: n1,
 containers: [{name: db, image: db, volumeMounts: [{name: store, mountPath: /data}]}], volumes: [{name: store, persistentVolumeClaim: {claimName: data}}]}}`
}

func server(args string) string {
	return `{apiVersion: v1, kind: Pod, metadata: {name: velero, namespace: velero}, status: {phase: Running},
 spec: {nodeName: n1, containers: [{name: velero, image: velero/velero, args: [server, ` + args + `]}]}}`
}

func velero(kind, meta, rest string) string {
	return `{apiVersion: velero.io/v1, kind: ` + kind + `, metadata: {namespace: velero, ` + meta + `}, ` + rest + `}`
}

func schedule(template string) string {
	return velero("Schedule", "name: daily", `spec: {schedule: "0 1 * * *", template: {`+template+`}}`)
}

func backup(name, phase, at, spec, status string) string {
	return velero("Backup", "name: "+name+", labels: {velero.io/schedule-name: daily}",
		fmt.Sprintf(`spec: {%s}, status: {phase: %s, startTimestamp: %q, %s}`, spec, phase, at, status))
}

// ran is a schedule whose backup of this morning says Completed.
func ran(spec string) string {
	return schedule(spec) + "\n---\n" + backup("b1", "Completed", today, spec, "")
}

func copied(backup, phase, at string) string {
	return velero("PodVolumeBackup", "name: "+backup+"-x, labels: {velero.io/backup-name: "+backup+"}",
		fmt.Sprintf(`spec: {pod: {namespace: shop, name: db-0}, volume: store}, status: {phase: %s, startTimestamp: %q}`, phase, at))
}

func none(kinds ...object.Kind) string {
	var lists []string
	for _, kind := range kinds {
		lists = append(lists, fmt.Sprintf(`{apiVersion: %s, kind: %sList, items: []}`, kind.Info().GroupVersion(), kind.Info().Kind))
	}
	return strings.Join(lists, "\n---\n")
}

func read[S object.Sink](t rapid.TB, sink S, documents ...string) S {
	t.Helper()
	text := strings.Join(documents, "\n---\n")
	if len(documents) > 1 { // one alone is JSON
		text = "# YAML\n" + text
	}
	if err := dump.Read(context.Background(), []string{dump.Stdin}, strings.NewReader(text), sink); err != nil {
		t.Fatal(err)
	}
	if problems := sink.Coverage().Problems(); len(problems) > 0 {
		t.Fatalf("%v", problems)
	}
	return sink
}

func assess(t rapid.TB, set *object.Set, settings declared.Settings) *coverage.Report {
	t.Helper()
	model, err := coverage.Model(set, settings)
	if err != nil {
		t.Fatal(err)
	}
	return coverage.Assess(coverage.Input{Objects: set, Cluster: model})
}

func brief(findings []*coverage.Finding) string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, fmt.Sprintf("%s %s %s", f.Severity, strings.TrimPrefix(string(f.Rule()), "backup-"), f.Name))
	}
	return strings.Join(lines, "; ")
}
