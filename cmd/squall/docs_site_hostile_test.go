package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/squall-k8s/squall/internal/sketch"
)

// plantedSketch has something for every page. NAME stands wherever a name can, and SECRET wherever one is kept.
const plantedSketch = `
nodes:
- {name: cpNAME, zone: aNAME, controlPlane: true, providerID: "gce://pNAME/zNAME/iNAME", labels: {rack: rNAME}}
- {name: w1NAME, zone: aNAME, taints: [{key: kNAME, value: vNAME, effect: PreferNoSchedule}]}
- {name: w2NAME, zone: bNAME}
- {name: con, zone: bNAME}
- {name: CON.md, zone: bNAME}
workloads:
- {name: kube-system/etcd, kind: Static, pods: [cpNAME]}
- name: nsNAME/webNAME
  labels: {app: web}
  pods: [w1NAME]
  image: imageNAME
  service: plain
  budget: {minAvailable: 1, selector: {matchLabels: {app: web}}}
  annotations: {note: SECRET, meta.helm.sh/release-name: releaseNAME, meta.helm.sh/release-namespace: nsNAME}
  env: {PASSWORD: SECRET, DB_URL: "postgres://u:SECRET@db.corp.example:5432/x?password=SECRET", URL_NAME: "https://api.example/SECRET"}
  spec: {containers: [{args: ["--token=SECRET", "--url=https://u:SECRET@other.example"], envFrom: [{configMapRef: {name: settings}}]}]}
- {name: nsNAME/dbNAME, kind: StatefulSet, image: postgres, pods: [w1NAME, w2NAME], volume: local, claim: {name: dataNAME, size: 1Gi, class: otherNAME}}
- {name: nsNAME/filesNAME, pods: [w2NAME], volume: block, claim: {size: 1Gi, class: classNAME}, annotations: {squall/waive: "single-replica: reasonNAME"}}
- {name: nsNAME/bareNAME, kind: Pod, pods: [w2NAME]}
objects:
- {apiVersion: v1, kind: Secret, metadata: {name: tls, namespace: nsNAME}, stringData: {tls.key: SECRET}}
- {apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: nsNAME}, data: {URL_NAME: "amqp://u:SECRET@mq.example:5672", key: SECRET}}
- {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: classNAME}, provisioner: driverNAME, allowVolumeExpansion: true, parameters: {key: SECRET}}
- {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: otherNAME}, provisioner: driverNAME}
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: appNAME, namespace: argoNAME, ownerReferences: [{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, name: setNAME, controller: true}]}
  spec:
    source: {repoURL: "https://u:SECRET@git.example/r.git?token=SECRET", path: pathNAME, helm: {values: "password: SECRET"}}
    destination: {server: "https://u:SECRET@kubernetes.default.svc"}
    syncPolicy: {automated: {selfHeal: true}}
  status: {resources: [{group: apps, kind: StatefulSet, namespace: nsNAME, name: dbNAME}]}
- {apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: setNAME, namespace: argoNAME}, spec: {generators: [{list: {elements: [{key: SECRET}]}}]}}
- {apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: hrNAME, namespace: nsNAME}, spec: {chart: {spec: {chart: chartNAME}}, values: {password: SECRET}}}
- apiVersion: networking.k8s.io/v1
  kind: Ingress
  metadata: {name: ingressNAME, namespace: nsNAME, annotations: {auth: SECRET}}
  spec:
    tls: [{secretName: tlsNAME}]
    rules: [{host: hostNAME, http: {paths: [{path: /SECRET, backend: {service: {name: webNAME}}}]}}]
- {apiVersion: route.openshift.io/v1, kind: Route, metadata: {name: routeNAME, namespace: nsNAME}, spec: {host: hostNAME, tls: {key: SECRET, certificate: SECRET}}}
- {apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: certNAME, namespace: nsNAME}, spec: {dnsNames: [dnsNAME], issuerRef: {name: issuerNAME}, keystores: {jks: {password: SECRET}}}}
- {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: bindingNAME}, roleRef: {name: roleNAME}, subjects: [{kind: User, name: userNAME}]}
- {apiVersion: batch/v1, kind: CronJob, metadata: {name: cronNAME, namespace: nsNAME}, spec: {schedule: scheduleNAME, jobTemplate: {spec: {template: {spec: {containers: [{name: c, args: [SECRET]}]}}}}}}
- {apiVersion: velero.io/v1, kind: BackupStorageLocation, metadata: {name: storeNAME, namespace: veleroNAME}, spec: {default: true, config: {s3Url: "https://u:SECRET@s3.example"}}}
- {apiVersion: velero.io/v1, kind: Backup, metadata: {name: backupNAME, namespace: veleroNAME}, status: {phase: Completed, startTimestamp: "2026-06-01T01:00:00Z"}}
- apiVersion: velero.io/v2alpha1
  kind: DataUpload
  metadata: {name: upload, namespace: veleroNAME, ownerReferences: [{apiVersion: velero.io/v1, kind: Backup, name: backupNAME, controller: true}]}
  spec: {sourceNamespace: nsNAME, sourcePVC: filesNAME-data}
  status: {phase: Completed, startTimestamp: "2026-06-01T01:00:20Z", message: SECRET}
`

// plantedName is markup and syntax for HTML, Markdown, Mermaid, YAML, JSON, the shell and a terminal. As a command it
// would only leave a file in the test's own directory.
const plantedName = "<img src=x id=planted>\"]'$(>planted);>planted `>planted` ``` | [planted](planted.html) **planted** \\\x1b[31m\nEOF\n>planted\n# planted &lt; ../.."

func plantedDump(t *testing.T) string {
	s, err := sketch.Parse([]byte(strings.ReplaceAll(plantedSketch, "SECRET", password)))
	if err != nil {
		t.Fatal(err)
	}
	encoded, _ := json.Marshal(plantedName)
	// Selectors must be valid for the objects to be read at all.
	saved := regexp.MustCompile(`("app": ?"\w+)NAME`).ReplaceAllString(dumpOf(t, s), "$1")
	return strings.ReplaceAll(saved, "NAME", strings.Trim(string(encoded), `"`))
}

func TestHandbookShowsNoSecretAndNoMarkup(t *testing.T) {
	t.Parallel()
	repo, config := t.TempDir(), filepath.Join(t.TempDir(), "squall.yaml")
	note, _ := json.Marshal(plantedName)
	for file, text := range map[string]string{
		config:                          "domains: {rack: {label: rack}}\nconsoles: {node/con: {note: " + string(note) + "}}",
		filepath.Join(repo, "map.yaml"): "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: other}, data: {password: " + password + "}}",
	} {
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	_, files := writeHandbook(t, plantedDump(t), "-f", "-", "--config", config, "--repo", repo)
	pages := checkHandbook(t, files)
	for _, kind := range []string{"runbooks/restore-velero/", "runbooks/move-volume/", "runbooks/grow-volume/", "runbooks/rebuild-replica/", "runbooks/pause-gitops/", "machines/rack/"} {
		if !strings.Contains(files[".squall-docs.json"], `"`+kind) {
			t.Errorf("nothing is under %s, so that is not tested", kind)
		}
	}
	markup := regexp.MustCompile(`<img|href="planted|<(?:strong|b|h\d[^>]*)>planted|\x1b`)
	label := regexp.MustCompile(`(?m)^ +(?:subgraph g\d+_\d+|n\d+)\["[\pL\pN ./,#;-]*"\]$|^ +end$|^ +n\d+ [-.=]+> n\d+$|^flowchart LR$`)
	var commands strings.Builder
	for file, text := range files {
		if strings.Contains(text, password) || strings.Contains(text, `type="application/gzip"`) && strings.Contains(unpackedPage(t, text), password) {
			t.Errorf("%s holds the secret", file)
		}
		if found := markup.FindString(anyScript.ReplaceAllString(pages[file], "")); found != "" {
			t.Errorf("%s holds the markup %q", file, found)
		}
		for _, diagram := range regexp.MustCompile("(?s)```mermaid\n(.*?)```").FindAllStringSubmatch(text, -1) {
			if rest := strings.TrimSpace(label.ReplaceAllString(diagram[1], "")); rest != "" {
				t.Errorf("%s has in a diagram %q", file, rest)
			}
		}
		for _, match := range shellBlock.FindAllStringSubmatch(text, -1) {
			if path.Ext(file) == ".md" && strings.Contains(match[2], "planted") {
				commands.WriteString("(\n" + match[2] + "\nwait\n)\n")
			}
		}
	}
	if shown := `w1<img src=x id=planted>"]'$(>planted)`; !strings.Contains(wordsOf(pages["nodes.md"]), shown) || !strings.Contains(wordsOf(pages["site/nodes.html"]), shown) {
		t.Errorf("the name is not shown as it is:\n%s", pages["nodes.md"])
	}

	// With no program on the PATH, the commands can do nothing but what the shell does with their words.
	shell, err := exec.LookPath("sh")
	if err != nil {
		t.Skip("there is no sh to run the commands in")
	}
	run := exec.Command(shell)
	run.Dir, run.Env = t.TempDir(), []string{"PATH=" + t.TempDir(), "REPLICA=r", "SOURCE=s", "SNAPSHOT=s", "BACKUP=b", "NAMESPACE=n"}
	run.Stdin = strings.NewReader(`kubectl() { printf '%s\n' "$@"; }; sudo() { :; }; sleep() { :; }` + "\n" + commands.String())
	output, _ := run.Output() // it ends as the last command does
	if _, err := os.Stat(filepath.Join(run.Dir, "planted")); err == nil || !strings.Contains(string(output), "\nnode/w1<img src=x id=planted>\"]'$(>planted);>planted `") {
		t.Errorf("a name ran as a command, or did not reach kubectl as one word:\n%.2000s", output)
	}
}
