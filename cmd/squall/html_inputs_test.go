package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/squall-k8s/squall/internal/sketch"
	"github.com/squall-k8s/squall/internal/testbrowser"
)

// These are cases of TestHTMLInChromium.

// agreesWithSimulate opens every failure of the demo, and looks for each of its lines in the text of `simulate`.
func agreesWithSimulate(r *reader) {
	r.open(htmlOf(r.t, "", "--demo"))
	links := testbrowser.Eval[[]string](r.Tab, `[...document.querySelectorAll("#map [data-target]")].flatMap((a) =>
		a.dataset.target.startsWith("node/") ? [a.hash, a.hash.replace("=crash", "=drain")] : [a.hash])`)
	r.finds(".scope", fmt.Sprint(len(links), " failures"))
	for _, link := range links {
		target, mode, _ := strings.Cut(strings.TrimPrefix(link, "#target="), "&mode=")
		args := []string{"simulate", mode, target, "--demo", "--all"}
		if mode == "drain" {
			args = append(args, "--timeout", "0")
		}
		text, _ := squall(r.t, "", args...)
		text = strings.ToLower(strings.Join(strings.Fields(text), " "))
		testbrowser.Eval[string](r.Tab, fmt.Sprintf("location.hash = %q", link))
		r.Wait(fmt.Sprintf(`document.querySelector("#story .command")?.textContent.endsWith("%s %s")`, mode, target))
		lines := testbrowser.Eval[[]string](r.Tab, `(async () => {
			const all = (selector) => [...document.querySelectorAll("#story " + selector)], words = (e) => e.textContent.replace(/\s+/g, " ").trim();
			while (all(".more").length) { all(".more")[0].click(); await new Promise((done) => setTimeout(done)); }
			return [
				all("h3").concat(all(".headline")).map(words).join(": ").slice(0, -1),
				...all(".outages li").map((e) => words(e).replace(/ and \d+ more$/, "")), ...all(".rows .who").map((e) => words(e).replace(", blocks the drain", "")),
				...all(".causes li").map((e) => words(e).replace(" ", ": ")),
				...all(".steps li").filter((e) => !words(e).includes("left waiting")).map((e) => words(e.lastChild)),
			];
		})()`)
		if len(lines) < 3 {
			r.t.Errorf("%s shows only %q", link, lines)
		}
		for _, line := range lines {
			if !strings.Contains(text, strings.ToLower(line)) {
				r.t.Errorf("%s shows %q, and simulate does not", link, line)
			}
		}
	}
}

func meetsHostileNames(r *reader) {
	const markup = `</script></noscript></style><img src=x onerror=alert(1)>"'&amp;{{.}}$&#?=+%41`
	node, zone, name := "w1"+markup, "z"+markup, "db"+strings.ReplaceAll(markup, "/", "")
	s := &sketch.Sketch{
		Nodes: []sketch.Node{{Name: node, Zone: zone}, {Name: "w2\x1b[31m\u202e\n\x01", Zone: "b"}},
		Workloads: []sketch.Workload{
			{Name: name, Kind: "StatefulSet", Pods: []string{node}, Volume: "local"},
			{Name: "constructor", Pods: []string{"w2\x1b[31m\u202e\n\x01"}},
		},
	}
	r.open(htmlOf(r.t, dumpOf(r.t, s), "-f", "-"))
	r.sees(".place b", `w2\x1b[31m\u202e\n\x01`, node)
	r.Click(".area:last-child .head")
	r.sees("#story h3", "When zone "+zone+" goes dark")
	r.Click(".area:first-child .place")
	r.Click(".rows summary")
	r.finds(".rows .steps", `from w2\x1b[31m\u202e\n\x01`, "on "+node)

	// These links are made by Go, and followed by scripts.
	r.Click(".group .onward")
	r.sees("#story h3, .row[open] .who b", "When node "+node+" crashes", "default/statefulset/"+name)
	r.sees("#story .command", `squall simulate crash 'node/`+strings.ReplaceAll(node, "'", `'\''`)+`'`)
	r.Click(".group .object a")
	r.sees("#workload h3", "default/statefulset/"+name)
	r.finds(".facts", name+"-0 "+node, "statefulset-stuck")
	r.holds(`!document.querySelector("img") && document.querySelectorAll("script:not([id])").length === 1`)
	r.holds(`!/[\x00-\x09\x0b-\x1f\u202e]/.test(document.querySelector("main").textContent)`)
}

func opensOddClusters(r *reader) {
	const sound = "nodes: [{name: w1}, {name: w2}, {name: w3}]\nworkloads: [{name: web, pods: [w1, w2], apart: host, budget: {maxUnavailable: 1}}]\n"
	r.open(htmlOf(r.t, sketched(r.t, sound), "-f", "-"))
	r.sees("h1, #findings .empty, .head b", "The only service survives the loss of any node", "In no known zone", "There are no findings.")
	r.finds(".caveat", "loss of a zone")

	r.open(htmlOf(r.t, sketched(r.t, sound)+`{"kind": "Pod", "apiVersion": "v1", "metadata": {`, "-f", "-"))
	r.finds("#answer", "Only part of the input could be checked", "Incomplete.")
	r.finds("#limits .warning", "Could not read")
	r.sees(".place.serving")
	r.finds("#story .warning", "may not be all")

	r.open(htmlOf(r.t, sketched(r.t, sound+"absent: [nodes]\n"), "-f", "-"))
	r.sees("h1", "The only service survives the loss of any node, as far as the input tells")

	r.open(htmlOf(r.t, sketched(r.t, "nodes: [{name: solo, zone: a}, {name: old, zone: b, down: true}]\nworkloads: [{name: web, pods: [solo]}]"), "-f", "-"))
	r.sees(".area", "Zone a 1 node holds every living node solo 1 down", "Zone b 1 node holds nothing that is up old down already")

	r.open(htmlOf(r.t, sketched(r.t, "nodes: [{name: solo, controlPlane: true}]\nworkloads: [{name: web, pods: [solo]}]"), "-f", "-"))
	r.finds("#story", "When node solo crashes", "The control plane stops")

	r.open(homePage(r.t, "-n", "media"))
	r.sees("#choices a, .rows .who b", "media/deployment/films", "media/deployment/films")
	r.Click(`.graph [href$="/coredns"]`)
	r.sees("#workload .headline, .facts", "It is outside namespace media.")
}

func comparesInputs(r *reader) {
	dir := r.t.TempDir()
	write := func(name, text string) string {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			r.t.Fatal(err)
		} else if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			r.t.Fatal(err)
		}
		return path
	}
	manifest := func(kind, name string) string {
		return fmt.Sprintf("{apiVersion: apps/v1, kind: %s, metadata: {name: %s}, spec: {selector: {matchLabels: {app: a}}, "+
			"template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}}}\n", kind, name)
	}
	write("repo/prod/a.yaml", manifest("Deployment", "cart")+"---\n"+manifest("StatefulSet", "ledger"))
	write("repo/staging/a.yaml", strings.Replace(manifest("Deployment", "cart"), "image: a", "image: b", 1))
	r.open(htmlOf(r.t, "", "-f", filepath.Join(dir, "repo")))
	r.finds("#map-note", "There is no cluster")
	r.sees(".place.serving")
	r.sees("#choices a", "default/statefulset/ledger", "default/deployment/cart")
	r.Click("#environments li:last-child a")
	r.sees("#choices a", "default/deployment/cart")
	r.Click(`.group [href*="workload=default/statefulset/ledger"]`)
	r.sees("#workload h3", "default/statefulset/ledger")
	r.holds(`[...document.querySelectorAll("select.environment")].every((select) => select.selectedIndex === 0)`)

	change := write("change.yaml", "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: cart, namespace: shop}, spec: {maxUnavailable: 1, selector: {matchLabels: {app: cart}}}}\n---\n"+
		manifest("StatefulSet", "ledger"))
	r.open(homePage(r.t, "--with", change))
	r.finds(".lead", "With the change", "1 mended")
	r.finds(".group .object", "default/statefulset/ledger new")
	r.finds("#mended li", "shop/deployment/cart", "before: the drain never finishes")

	known, _ := squall(r.t, "", "check", "--demo", "-o", "json")
	r.open(htmlOf(r.t, "", "--demo", "--baseline", write("baseline.json", known)))
	r.finds("#findings", "There are no findings, beyond those that are waived.")
	r.finds("h1", "can be stopped")
}

func findsOneOfManyNodes(r *reader) {
	s := &sketch.Sketch{Workloads: []sketch.Workload{{Name: "db", Kind: "StatefulSet", Pods: []string{"n-0777"}}}}
	for i := range 900 {
		s.Nodes = append(s.Nodes, sketch.Node{Name: fmt.Sprintf("n-%04d", i), Zone: fmt.Sprint("z", i%2)})
	}
	r.open(htmlOf(r.t, dumpOf(r.t, s), "-f", "-"))
	r.sees(".area:last-child .tally li", "1 down until someone acts", "449 keeps serving")
	r.Click(".area:last-child .place")
	r.sees("#story h3", "When node n-0777 crashes")
	r.Click("#place-search")
	r.Press("0898")
	r.sees(".place", "n-0898 nothing stops")
	r.Open(r.address + "#target=node/n-0898&mode=drain")
	r.holds(`document.querySelector(".place[aria-current]").title.startsWith("n-0898")`)
}
