package main

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/squall-k8s/squall/internal/sketch"
)

// checkHandbook holds a handbook to what is true of every one, and returns its pages as they are shown.
func checkHandbook(t *testing.T, files handbookFiles) map[string]string {
	t.Helper()
	portable := regexp.MustCompile(`^(?:README\.md|\.squall-docs\.json|(?:[a-z0-9][a-z0-9._-]{0,63}/)*[a-z0-9][a-z0-9._-]{0,63}\.(?:md|html|css|js))$`)
	device := regexp.MustCompile(`(?:^|/)(?:con|prn|aux|nul|com\d|lpt\d)[./]|\./`)
	pages, reached := map[string]string{}, map[string]bool{}
	var commands strings.Builder
	for file := range files {
		if !portable.MatchString(file) || device.MatchString(file) {
			t.Errorf("%q is no name for Windows or macOS", file)
		}
		if path.Ext(file) == ".md" || path.Ext(file) == ".html" {
			pages[file] = files.shown(t, file)
		}
	}
	for file, markup := range pages {
		for _, link := range linksOf(file, markup) {
			_, exists := files[link.file]
			scripted := link.file == "index.html" && strings.Contains(link.fragment, "=")
			if !exists || link.fragment != "" && !scripted && !strings.Contains(pages[link.file], ` id="`+link.fragment+`"`) {
				t.Errorf("%s links to %s#%s, which is not there", file, link.file, link.fragment)
			}
			reached[link.file] = reached[link.file] || link.file != file
		}
		for _, match := range shellBlock.FindAllStringSubmatch(files[file], -1) {
			commands.WriteString(match[2] + "\n")
		}
		steps := regexp.MustCompile(`(?m)^### (?:Step|Back|The way back,) \d+: `).Split(files[file], -1)
		for _, step := range steps[1:] {
			if step, _, _ = strings.Cut(step, "\n#"); !strings.Contains(step, "\n**Check:** ") {
				t.Errorf("%s has a step with no check: %s", file, step)
			}
		}
		if starts := strings.Count(files[file], "### Step 1: "); strings.Count(files[file], "## Before you start\n") != starts ||
			strings.Count(files[file], "### Back 1: ")+strings.Count(files[file], "### The way back, 1: ") != starts {
			t.Errorf("%s has a runbook with no preconditions or no way back", file)
		}
	}
	for file := range pages {
		if !reached[file] {
			t.Errorf("nothing links to %s", file)
		}
	}
	if shell, err := exec.LookPath("sh"); err == nil {
		parse := exec.Command(shell, "-n")
		parse.Stdin = strings.NewReader(commands.String())
		if output, err := parse.CombinedOutput(); err != nil || len(output) > 0 {
			t.Errorf("the commands do not parse: %v: %s", err, output)
		}
	}
	return pages
}

// withinTwoClicks wants a page that near to each front page, with some words that match a pattern.
func withinTwoClicks(t *testing.T, pages map[string]string, question, pattern string) {
	t.Helper()
	for _, front := range []string{"index.html", "README.md"} {
		near := map[string]bool{front: true}
		for range 2 {
			for _, file := range slices.Collect(maps.Keys(near)) {
				for _, link := range linksOf(file, pages[file]) {
					near[link.file] = near[link.file] || path.Ext(link.file) == path.Ext(front)
				}
			}
		}
		answers := func(file string) bool {
			return near[file] && file != "index.html" && regexp.MustCompile(pattern).MatchString(strings.Join(strings.Fields(wordsOf(strings.ReplaceAll(pages[file], "</t", " </t"))), " "))
		}
		if !slices.ContainsFunc(slices.Collect(maps.Keys(near)), answers) {
			t.Errorf("%s: no page within two clicks of %s matches %s", question, front, pattern)
		}
	}
}

func TestHandbookOfTheDemoAnswers(t *testing.T) {
	t.Parallel()
	_, files := writeHandbook(t, "", "--demo")
	pages := checkHandbook(t, files)
	withinTwoClicks(t, pages, "what runs where", `shop/payments internal service 3 of 3 w1, w4, w5 Argo CD shop`)
	withinTwoClicks(t, pages, "what needs this database", `shop/postgres PostgreSQL database w2, w4, w6 shop/catalog`)
	withinTwoClicks(t, pages, "what if this node dies", `Node w1 .* kubectl taint node w1 node.kubernetes.io/out-of-service.* statefulset/argocd-application-controller`)
	withinTwoClicks(t, pages, "what to mend first", `Critical: mend now critical [^:]* kube-system/deployment/coredns: .* Mend: `)
	withinTwoClicks(t, pages, "what crosses sites", `ledger.office.example.com site office PostgreSQL shop/payments \(LEDGER_URL, through Service shop/ledger\) site datacentre`)
	for rule, want := range map[string]int{"drift-hidden": 1, "volume-orphan": 1, "drift-field": 1, "backup-stale": 1} {
		if got := strings.Count(files["work-plan.md"], "explain "+rule+"`"); got < want || rule == "volume-orphan" && got != want {
			t.Errorf("the work plan has %s %d times", rule, got)
		}
	}
}

func TestHandbookOfTheCorpus(t *testing.T) {
	const corpus = "../../../shared/corpus/"
	if _, err := os.Stat(corpus); err != nil {
		t.Skip("the corpus is not beside this repository")
	}
	t.Parallel()
	_, files := writeHandbook(t, "", "-f", corpus+"dump-support-bundle")
	checkHandbook(t, files)
	_, files = writeHandbook(t, "", "-f", corpus+"dump-must-gather")
	pages := checkHandbook(t, files)
	withinTwoClicks(t, pages, "what runs where", `openshift-console/console internal service 2 of 2 ip-10-0-189-142.ec2.internal, ip-10-0-195-177.ec2.internal`)
	withinTwoClicks(t, pages, "what needs this database", `openshift-monitoring/k8s Prometheus metrics store [^/]* openshift-monitoring/prometheus-adapter`)
	withinTwoClicks(t, pages, "what if this node dies", `Node ip-10-0-151-183.ec2.internal .* kubectl delete pods --all-namespaces --field-selector spec.nodeName=ip-10-0-151-183.ec2.internal --force`)
	withinTwoClicks(t, pages, "what to mend first", `Critical: mend now critical .* the control plane stops when zone us-east-1b goes dark`)
}

func TestHandbookHasTheSameBytes(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	saved := dumpOf(t, sketch.Random(3, 20, 160, 0.7))
	_, want := writeHandbook(t, saved, "-f", "-")
	checkHandbook(t, want)

	var list struct{ Items []json.RawMessage }
	decoder := json.NewDecoder(strings.NewReader(saved))
	if err := decoder.Decode(&list); err != nil {
		t.Fatal(err)
	}
	objects := []string{saved[decoder.InputOffset():]} // the empty list of each kind
	for _, item := range list.Items {
		objects = append(objects, string(item))
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(objects), func(i, j int) { objects[i], objects[j] = objects[j], objects[i] })
	snapshot, _ := squall(t, saved, "snapshot", "-f", "-")
	_, ofShuffled := writeHandbook(t, strings.Join(objects, ""), "-f", "-")
	runtime.GOMAXPROCS(7)
	_, ofSnapshot := writeHandbook(t, snapshot, "-f", "-")
	if diff := cmp.Diff(want, ofShuffled) + cmp.Diff(want, ofSnapshot); diff != "" || len(objects) < 160 {
		t.Errorf("the order of %d objects, a snapshot or the cores change it:\n%.3000s", len(objects), diff)
	}
}

// An hour later, with every pod of a Deployment or a DaemonSet made anew, Git has nothing to show.
func TestHandbookDoesNotChurn(t *testing.T) {
	t.Parallel()
	snapshot, _ := squall(t, "", "snapshot", "--demo")
	later := regexp.MustCompile(`("kind":"Pod".*?"name":"[a-z-]+-(?:[a-z0-9]{8,10}-)?)([b-z2-9]{5})"`).ReplaceAllString(snapshot, `${1}x$2"`)
	later = strings.Replace(later, `"savedAt":"2026-06-01T09:`, `"savedAt":"2026-06-01T10:`, 1)
	if len(later) < len(snapshot)+30 || !strings.Contains(later, "T10:") {
		t.Fatalf("too little was changed: %.200s", snapshot)
	}
	_, before := writeHandbook(t, snapshot, "-f", "-", "--only", "markdown")
	_, after := writeHandbook(t, later, "-f", "-", "--only", "markdown")
	checkHandbook(t, after)
	if diff := cmp.Diff(before, after); diff != "" {
		t.Errorf("%.3000s", diff)
	}
}

func TestHandbookDeclaresTheHostsThatItLists(t *testing.T) {
	t.Parallel()
	s, err := sketch.Parse([]byte(`
nodes: [{name: n1}, {name: n2}]
workloads:
- name: shop/web
  pods: [n1, n2]
  image: registry.lan:5000/web:1
  env: {DB_URL: "mysql://[2001:db8::5]:3306/x", LDAP_HOST: _ldap._tcp.corp.example, CACHE_URL: "redis://cache", MAIL_URL: "smtp://mail:25", GIT_URL: "https://git.lan"}
  spec: {volumes: [{name: files, nfs: {server: 10.0.0.5, path: /}}]}
objects:
- {apiVersion: v1, kind: Service, metadata: {name: cache, namespace: shop}}
- {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: cache, namespace: shop, labels: {kubernetes.io/service-name: cache}}, addressType: IPv4, endpoints: [{addresses: [10.0.0.9]}]}
- {apiVersion: v1, kind: Service, metadata: {name: mail, namespace: shop}, spec: {type: ExternalName, externalName: Mail.Corp.Example.}}
`))
	if err != nil {
		t.Fatal(err)
	}
	config, declared := filepath.Join(t.TempDir(), "squall.yaml"), "external:\n  git: {hosts: [git.lan]}\n"
	read := func() (page, lines string) {
		if err := os.WriteFile(config, []byte(declared), 0o600); err != nil {
			t.Fatal(err)
		}
		_, files := writeHandbook(t, dumpOf(t, s), "-f", "-", "--config", config)
		checkHandbook(t, files)
		_, lines, _ = strings.Cut(files["dependencies.md"], "```yaml\n")
		lines, _, _ = strings.Cut(lines, "```")
		return files["dependencies.md"], lines
	}
	hosts := []string{"2001:db8::5", "10.0.0.5", "10.0.0.9", "mail.corp.example", "registry.lan"}
	_, lines := read()
	for _, host := range hosts {
		if !strings.Contains(lines, `["`+host+`"]`) || strings.Contains(lines, "git.lan") {
			t.Errorf("want %s, and not what is declared, in:\n%s", host, lines)
		}
	}
	declared += lines
	page, lines := read()
	for _, host := range hosts {
		if !strings.Contains(page, "[`"+host+"`](machines/external/") || lines != "" || strings.Contains(page, "undeclared") {
			t.Fatalf("%s is not declared by those lines:\n%s", host, page)
		}
	}
}

func TestHandbookOfALargeClusterIsBounded(t *testing.T) {
	if testing.Short() {
		t.Skip("it writes thousands of pages")
	}
	t.Parallel()
	s := new(sketch.Sketch)
	for i := range 1050 {
		s.Nodes = append(s.Nodes, sketch.Node{Name: "n" + strings.Repeat("x", i%2) + string(rune('a'+i/26/26)) + string(rune('a'+i/26%26)) + string(rune('a'+i%26))})
	}
	last := s.Nodes[len(s.Nodes)-1].Name
	s.Workloads = []sketch.Workload{{Name: "db", Kind: "StatefulSet", Pods: []string{last}, Volume: "local"}}
	_, files := writeHandbook(t, dumpOf(t, s), "-f", "-", "--only", "markdown")
	if len(files) > 1050 || files["nodes/"+last+".md"] == "" || !strings.Contains(files["more/nodes-2.md"], last) || !strings.Contains(files["nodes.md"], "docs --all") {
		t.Errorf("got %d files; want fewer than there are nodes, with a page and a row for the one that holds data", len(files))
	}
}
