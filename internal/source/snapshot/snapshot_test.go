package snapshot_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"io"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/dump"
	"github.com/squall-k8s/squall/internal/source/snapshot"
)

var update = flag.Bool("update", false, "rewrite testdata/kept.txt")

// model is all that a Set can tell.
type model struct {
	Pods        []*object.Pod
	Controllers []*object.Controller
	Others      []object.Object
	Listed      []object.Kind
	Problems    []object.Problem
	Version     string
	SavedAt     time.Time
}

func modelOf(set *object.Set) model {
	c := set.Coverage()
	m := model{Pods: set.Pods(), Problems: c.Problems(), Version: c.ServerVersion(), SavedAt: c.SavedAt()}
	for kind := range object.KindCount {
		m.Controllers = append(m.Controllers, set.Controllers(kind)...)
		m.Others = append(m.Others, object.All[object.Object](set, kind)...)
		if c.Listed(kind) {
			m.Listed = append(m.Listed, kind)
		}
	}
	return m
}

func read[S object.Sink](t rapid.TB, text []byte, sink S) S {
	if err := dump.Read(context.Background(), []string{dump.Stdin}, bytes.NewReader(text), sink); err != nil {
		t.Fatal(err)
	}
	return sink
}

func written(t rapid.TB, s *snapshot.Snapshot) []byte {
	var out bytes.Buffer
	if err := s.Write(&out); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestASnapshotReadsBackAsItsSource(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// Drawing each of thousands of choices from rapid would make the test slow.
		f := filler{choose: rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)).IntN}
		source := []byte(`{"apiVersion":"v1","kind":"ServiceList","items":[]}`)
		for _, kind := range rapid.SliceOfN(rapid.Uint8Max(uint8(object.KindCount-1)), 0, 30).Draw(t, "kinds") {
			encoded, err := json.Marshal(f.object(object.Kind(kind)), jsonv1.DefaultOptionsV1())
			if err != nil {
				t.Fatal(err)
			}
			source = append(source, encoded...)
		}
		cut := rapid.SampledFrom([]string{"", "{"}).Draw(t, "cut")
		source = append(source, cut...)

		want, first := modelOf(read(t, source, new(object.Set))), written(t, read(t, source, new(snapshot.Snapshot)))
		if len(want.Problems) != len(cut) {
			t.Fatalf("the source has problems: %v", want.Problems)
		}
		if diff := cmp.Diff(want, modelOf(read(t, first, new(object.Set))), cmpopts.EquateEmpty()); diff != "" {
			t.Fatalf("-source +snapshot:\n%s", diff)
		}
		if second := written(t, read(t, first, new(snapshot.Snapshot))); !bytes.Equal(first, second) {
			t.Fatalf("a snapshot of a snapshot differs:\n%s", cmp.Diff(string(first), string(second)))
		}
	})
}

// testdata/kept.txt lists every text field that reaches a snapshot. Read each new line as a possible leak.
func TestOnlyReviewedFieldsAreKept(t *testing.T) {
	s := new(snapshot.Snapshot)
	for kind := range object.KindCount {
		if err := s.Add(kind, filler{choose: func(n int) int { return n - 1 }}.object(kind)); err != nil {
			t.Fatal(err)
		}
	}
	// Every kind shares its metadata, and every controller its pod spec.
	shared := strings.NewReplacer("Pod.spec.", "PodSpec.")
	prefixes := regexp.MustCompile(`^\w+\.(?:(?:spec\.jobTemplate\.)?spec\.template\.(spec)|(metadata))\.`)
	var kept []string
	for _, match := range regexp.MustCompile(`"~([^"]+)"`).FindAllSubmatch(written(t, s), -1) {
		field := prefixes.ReplaceAllString(string(match[1]), "Pod.$1$2.")
		kept = append(kept, strings.TrimPrefix(shared.Replace(field), "Pod.")+"\n")
	}
	got := strings.Join(slices.Compact(slices.Sorted(slices.Values(kept))), "")
	// The names of ConfigMaps and of their keys are all that stays of a variable's own text.
	unreviewed := regexp.MustCompile(`(?m)^.*\.configMap(?:Key)?Ref\.(?:name|key)$`).ReplaceAllString(got, "")
	if leak := regexp.MustCompile(`(?i).*(\.env|\.args|\.command|annotations|httpHeaders|parameters|options|attributes).*`).FindString(unreviewed); leak != "" {
		t.Fatalf("%s is kept", leak)
	}
	if *update {
		if err := os.WriteFile("testdata/kept.txt", []byte(got), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(string(testdata(t, "kept.txt")), got); diff != "" {
		t.Errorf("review these fields, then run with -update:\n%s", diff)
	}
}

func testdata(t *testing.T, name string) []byte {
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestSecretsStayOut(t *testing.T) {
	s := read(t, testdata(t, "cluster.yaml"), new(snapshot.Snapshot))
	for kind := range object.KindCount {
		if !s.Coverage().Listed(kind) {
			t.Errorf("cluster.yaml has no %s", kind)
		}
	}
	got := string(written(t, s))
	if strings.Contains(got, "hunter2") || !strings.Contains(got, "--node-monitor-grace-period=20s") {
		t.Errorf("got %s", got)
	}
}

// Never write testdata/version1.json again: it stands for the files that users already have.
func TestVersion1OpensWhole(t *testing.T) {
	m := modelOf(read(t, testdata(t, "version1.json"), new(object.Set)))
	wantProblems := []object.Problem{{Source: "jobs.batch", Cause: "forbidden to list outside namespace shop", Affects: "jobs.batch", Except: "shop"}}
	if len(m.Pods) != 2 || len(m.Controllers) != 6 || len(m.Others) != 13 || len(m.Listed) != 20 || !slices.Equal(m.Problems, wantProblems) ||
		m.Version != "v1.34.3" || m.SavedAt.Format(time.RFC3339) != "2026-03-01T12:00:00Z" {
		t.Fatalf("got %+v", m)
	}
	db := m.Pods[1]
	if db.Name != "db-0" || db.Node != "n1" || !db.Ready || !db.Owner.Is(object.StatefulSets) || db.Labels.Set["app"] != "db" ||
		db.Volumes.Items[0].PersistentVolumeClaim.ClaimName != "data-db-0" || db.Spec.Containers[0].Resources.Requests.Cpu().MilliValue() != 500 {
		t.Errorf("got %+v", db)
	}
}

func TestVersion1StaysShallow(t *testing.T) {
	saved := written(t, read(t, testdata(t, "version1.json"), new(snapshot.Snapshot)))
	if !bytes.Contains(saved, []byte(`"schemaVersion":3`)) || !read(t, saved, new(object.Set)).Coverage().Shallow() {
		t.Errorf("got %.200s", saved)
	}
}

// Never write testdata/version2.json again either.
func TestVersion2OpensWhole(t *testing.T) {
	set := read(t, testdata(t, "version2.json"), new(object.Set))
	m := modelOf(set)
	if len(m.Pods) != 2 || len(m.Controllers) != 6 || len(m.Others) != 56 || len(m.Listed) != 63 || len(m.Problems) != 0 || set.Coverage().Shallow() {
		t.Fatalf("%d pods, %d controllers, %d others, %d kinds, problems %v", len(m.Pods), len(m.Controllers), len(m.Others), len(m.Listed), m.Problems)
	}
	db, web := m.Pods[1].Spec, set.Controller(object.Deployments, "shop", "web")
	main := &db.Containers[0]
	for i, c := range []struct{ got, want any }{
		{object.Mentions(db), []object.Mention{{Host: "cache", Port: 6379, Where: "CACHE_URL"}}},
		{object.ConfigMapRefs(db), []object.ConfigMapRef{{Name: "db"}}},
		{object.ConfigMapMentions(object.Get[*corev1.ConfigMap](set, object.ConfigMaps, "shop", "db")), []object.Mention{{Host: "primary", Where: "dsn"}}},
		{object.SameCheck(main.ReadinessProbe, main.LivenessProbe), true},
		{object.ProbeHosts(main.StartupProbe), []object.Mention{{Host: "primary", Where: "probe"}}},
		{web.Rollout, &object.RolloutPolicy{Recreate: true}},
		{web.Deployer, object.Deployer{Kind: object.Applications, Name: "shop"}},
		{web.Annotations, map[string]string{object.TargetAnnotation: "5m"}},
		{object.VolumeServer(object.Get[*corev1.PersistentVolume](set, object.Volumes, "", "pv1")), "nas"},
		{object.Get[*object.Application](set, object.Applications, "default", "shop").Hosts(), []string{"git.lan"}},
		{object.Get[*object.HelmRelease](set, object.HelmReleases, "default", "x").Source(), object.Reference{Kind: "OCIRepository", Namespace: "default", Name: "x"}},
		{object.Get[*object.Repository](set, object.GitRepositories, "default", "x").Spec.URL, "git.lan"},
		{object.Get[*object.OperatorResource](set, object.CNPGClusters, "default", "x").Members(), int32(3)},
		{object.Get[*object.Kafka](set, object.Kafkas, "default", "x").Spec.Kafka.Config.MinInSyncReplicas, object.Count(2)},
	} {
		if diff := cmp.Diff(c.want, c.got); diff != "" {
			t.Errorf("case %d (-want +got):\n%s", i, diff)
		}
	}
}

func TestACutSnapshotIsNoticed(t *testing.T) {
	text := bytes.TrimSpace(testdata(t, "version1.json"))
	for end := range len(text) {
		if end > 0 && !bytes.ContainsAny(text[end-1:end], "}]\n") {
			continue // the dump package's tests cut JSON at every offset
		}
		if !read(t, text[:end], new(object.Set)).Coverage().Damage(object.Pods)("shop") {
			t.Fatalf("cut at %d, pods are in no doubt", end)
		}
	}
}

func TestAFailedWriteIsAnError(t *testing.T) {
	r, w := io.Pipe()
	r.CloseWithError(io.ErrShortWrite)
	if err := new(snapshot.Snapshot).Write(w); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("got %v", err)
	}
}

// Never write testdata/version3.json again either.
func TestVersion3OpensWhole(t *testing.T) {
	set := read(t, testdata(t, "version3.json"), new(object.Set))
	m := modelOf(set)
	if len(m.Pods)+len(m.Controllers)+len(m.Others) != 90 || len(m.Problems) != 0 || set.Coverage().BeforeVolumes() {
		t.Fatalf("%d pods, %d controllers, %d others, problems %v", len(m.Pods), len(m.Controllers), len(m.Others), m.Problems)
	}
	record := object.Get[*object.PodVolumeBackup](set, object.PodVolumeBackups, "velero", "nightly-1-a")
	policies := object.ResourcePoliciesOf(object.Get[*corev1.ConfigMap](set, object.ConfigMaps, "velero", "policies"))
	database := object.Get[*object.OperatorResource](set, object.CNPGClusters, "default", "saved")
	for i, c := range []struct{ got, want any }{
		{record.Spec.Tags, object.CopyTags{Backup: "nightly-1", Claim: "data-db-0"}},
		{record.Status.Started.Time().Format(time.RFC3339), "2026-03-01T00:00:05Z"},
		{object.Get[*object.VeleroBackup](set, object.VeleroBackups, "velero", "nightly-1").Spec.ExcludedNamespaceScoped, []string{"secrets"}},
		{policies.VolumePolicies[0].Conditions.CSI.Attributes, object.Stated(true)},
		{database.Status.Archives, new(false)},
		{object.StoreHosts(set), []object.Key{{Namespace: "velero", Name: "s3.lan"}, {Namespace: "default", Name: "nas"}, {Namespace: "default", Name: "s3.lan"}, {Namespace: "default", Name: "s3.lan"}}},
	} {
		if diff := cmp.Diff(c.want, c.got); diff != "" {
			t.Errorf("case %d (-want +got):\n%s", i, diff)
		}
	}
}
