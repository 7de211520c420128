package main

import (
	"compress/gzip"
	"encoding/base64"
	"io"
	"math/rand/v2"
	"os"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/squall-k8s/squall/internal/sketch"
)

func htmlOf(t testing.TB, stdin string, args ...string) string {
	t.Helper()
	page, _ := squall(t, stdin, append([]string{"check", "-o", "html"}, args...)...)
	return page
}

// homePage is the report on testdata/html/home.yaml.
func homePage(t testing.TB, args ...string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/html/home.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return htmlOf(t, sketched(t, string(text)), append(args, "-f", "-", "--config", "testdata/html/home-config.yaml")...)
}

// unpackedPage returns a page with its packs in plain text, as a search of the file would miss what is in them.
func unpackedPage(t testing.TB, page string) string {
	t.Helper()
	packs := regexp.MustCompile(`<script type="application/gzip"[^>]*>([^<]*)`).FindAllStringSubmatch(page, -1)
	if len(packs) == 0 {
		t.Fatal("the page has no packs")
	}
	var plain strings.Builder
	for _, pack := range packs {
		unzipped, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(pack[1])))
		if err == nil {
			_, err = io.Copy(&plain, unzipped)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return page + plain.String()
}

func TestHTMLHoldsNoSecret(t *testing.T) {
	page := unpackedPage(t, htmlOf(t, sketched(t, `
nodes: [{name: w1}, {name: w2}]
workloads:
- {name: db, kind: StatefulSet, pods: [w1], service: headless, annotations: {token: hunter2-note}}
- {name: by-env, pods: [w2], env: {PASSWORD: hunter2-env, DATABASE_URL: "postgres://shop:hunter2-url@db.default.svc:5432/shop?key=hunter2-query"}}
- {name: by-arg, pods: [w2], spec: {containers: [{args: [--password=hunter2-arg, "--db=mysql://root:hunter2-dsn@db:3306/hunter2-path"]}]}}
- {name: by-file, pods: [w2], spec: {volumes: [{name: config, configMap: {name: app}}]}}
objects:
- {apiVersion: v1, kind: ConfigMap, metadata: {namespace: default, name: app}, data: {app.conf: "token = hunter2-map\nurl = http://me:hunter2-conf@db/\n"}}
- {apiVersion: v1, kind: Secret, metadata: {namespace: default, name: s}, data: {password: aHVudGVyMg==}}
`), "-f", "-"))
	if at := regexp.MustCompile(`.{0,40}(hunter2|aHVudGVyMg).{0,10}`).FindString(page); at != "" {
		t.Errorf("the page holds %q", at)
	}
	for _, via := range []string{"DATABASE_URL", "--db", "ConfigMap app"} {
		if !strings.Contains(page, "to serve, inferred from "+via) {
			t.Errorf("the graph has no edge by %s, so the test proves little", via)
		}
	}
}

func TestHTMLIsTheSameBytesWhateverTheOrderOrCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	s := sketch.Random(4, 60, 1500, 0.5)
	runtime.GOMAXPROCS(1)
	want := htmlOf(t, dumpOf(t, s), "-f", "-")
	if !strings.Contains(want, `id="pack-0-stories-1"`) {
		t.Fatal("the cluster is too small for its stories to be divided")
	}
	random := rand.New(rand.NewPCG(1, 1))
	random.Shuffle(len(s.Nodes), func(i, j int) { s.Nodes[i], s.Nodes[j] = s.Nodes[j], s.Nodes[i] })
	random.Shuffle(len(s.Workloads), func(i, j int) { s.Workloads[i], s.Workloads[j] = s.Workloads[j], s.Workloads[i] })
	runtime.GOMAXPROCS(5)
	if htmlOf(t, dumpOf(t, s), "-f", "-") != want {
		t.Error("the page differs")
	}
}
