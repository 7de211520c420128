package coverage_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/squall-k8s/squall/internal/backup/coverage"
	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/declared"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/sim"
	"github.com/squall-k8s/squall/internal/sketch"
	"github.com/squall-k8s/squall/internal/source/snapshot"
)

// history draws a claim and some days of backups. It returns the day of the newest good copy, or "".
func history(t *rapid.T) (documents []string, newest string) {
	one := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
	spec := one("", files, "snapshotMoveData: true", "includedNamespaces: [web]", "resourcePolicy: {name: p}")
	documents = []string{
		node("n1"), volume(one(csi, nfs, localDisk)), claim(""), pod(one("", "annotations: {backup.velero.io/backup-volumes: store}")), schedule(spec),
		server(one("", "--features=EnableCSI", "--default-volumes-to-fs-backup")), policy(`{conditions: {nfs: {}}, action: {type: skip}}`),
		none(object.VeleroBackups, object.PodVolumeBackups, object.DataUploads),
	}
	for day := 1; day <= rapid.IntRange(0, 10).Draw(t, "days"); day++ {
		name, at := fmt.Sprint("b", day), fmt.Sprintf("2026-06-%02dT01:00:00Z", day)
		whole, own := one("Completed", "PartiallyFailed", "Failed", "InProgress", "Deleting"), one("", "Completed", "Failed", "InProgress")
		if documents = append(documents, backup(name, whole, at, spec, "")); own != "" {
			documents = append(documents, copied(name, own, at))
		}
		if own == "Completed" && (whole == "Completed" || whole == "PartiallyFailed") {
			newest = at
		}
	}
	return documents, newest
}

func TestProtectionIsTheNewestGoodRecord(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		documents, want := history(t)
		r := assess(t, read(t, new(object.Set), documents...), declared.Settings{})
		v, got := r.Volumes[0], ""
		if v.Last != nil {
			got = v.Last.At.Format(time.RFC3339)
		}
		told := slices.ContainsFunc(r.Findings(coverage.Options{}), func(f *coverage.Finding) bool { return f.Volume == v })
		if got != want || told == (want >= "2026-06-09") {
			t.Fatalf("got a copy of %q and a finding %v, want a copy of %q", got, told, want)
		}
	})
}

func TestASnapshotInAnyOrderGivesTheSameReport(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		documents, _ := history(t)
		var saved bytes.Buffer
		if err := read(t, new(snapshot.Snapshot), rapid.Permutation(documents).Draw(t, "order")...).Write(&saved); err != nil {
			t.Fatal(err)
		}
		want, got := assess(t, read(t, new(object.Set), documents...), declared.Settings{}), assess(t, read(t, new(object.Set), saved.String()), declared.Settings{})
		if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(coverage.Schedule{})); diff != "" {
			t.Fatal(diff)
		}
	})
}

// The simulation is the twin: a node's loss destroys a claim if, and only if, deleting the node loses data there.
func TestLossesAgreeWithTheSimulation(t *testing.T) {
	losses := 0
	for seed := range uint64(10) {
		var text bytes.Buffer
		if err := sketch.Random(seed, 6, 80, 0.5).Write(&text); err != nil {
			t.Fatal(err)
		}
		set := read(t, new(object.Set), text.String())
		model, err := coverage.Model(set, declared.Settings{})
		if err != nil {
			t.Fatal(err)
		}
		got, want := map[string]string{}, map[string]string{}
		for _, v := range coverage.Assess(coverage.Input{Objects: set, Cluster: model}).Volumes {
			if v.Loss != nil && v.Loss.Kind == "node" {
				got[v.Namespace+"/"+v.Name] = v.Loss.Name
			}
		}
		for n := range cluster.NodeID(model.NodeCount) {
			result, err := sim.New(model).Run(t.Context(), sim.Scenario{Mode: sim.Delete, Extent: cluster.Extent{Nodes: []cluster.NodeID{n}}})
			if err != nil {
				t.Fatal(err)
			}
			lost := result.IdleDisksLost
			for _, impact := range result.Impacts {
				for _, cause := range impact.Causes {
					if cause.Detail == sim.DiskGone && cause.Volume != cluster.None {
						lost = append(lost, cause.Volume)
					}
				}
			}
			for _, id := range lost {
				want[model.Volumes[id].Namespace+"/"+model.Volumes[id].Name] = model.Nodes[n].Name
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("seed %d (-simulation +coverage):\n%s", seed, diff)
		}
		losses += len(want)
	}
	if losses == 0 {
		t.Error("no cluster has a disk to lose")
	}
}

// fleet has claims on NFS, each with a copy in every backup. The last backup is on the day given.
func fleet(t rapid.TB, claims, backups, lastDay int) *object.Set {
	documents := []string{node("n1"), volume(nfs), schedule(files)}
	at := func(b int) string {
		return time.Date(2026, time.June, lastDay-b, 1, 0, 0, 0, time.UTC).Format(time.RFC3339)
	}
	for b := range backups {
		documents = append(documents, backup(fmt.Sprint("b", b), "Completed", at(b), files, ""))
	}
	for c := range claims {
		own := strings.NewReplacer("ame: data", fmt.Sprint("ame: data", c), "db-0", fmt.Sprint("db-", c), "u1", fmt.Sprint("u", c), "-x,", fmt.Sprint("-", c, ","))
		documents = append(documents, own.Replace(claim("")), own.Replace(pod("")))
		for b := range backups {
			documents = append(documents, own.Replace(copied(fmt.Sprint("b", b), "Completed", at(b))))
		}
	}
	return read(t, new(object.Set), documents...)
}

func TestOneScheduleIsOneFindingForManyClaims(t *testing.T) {
	r := assess(t, fleet(t, 200, 1, 1), declared.Settings{})
	if all := r.Findings(coverage.Options{}); brief(all) != "high stale daily" || len(all[0].Affects) != 200 {
		t.Errorf("got %s", brief(all))
	}
	// The schedule is in another namespace, so a report on this one must fail by its claims.
	if own := r.Findings(coverage.Options{Namespace: "shop"}); len(own) != 201 {
		t.Errorf("got %d findings", len(own))
	}
}

func TestManyClaimsWithNoRecordsAreOneFinding(t *testing.T) {
	documents := []string{node("n1"), volume(nfs), ran(files)}
	for c := range 11 {
		own := strings.NewReplacer("ame: data", fmt.Sprint("ame: data", c), "db-0", fmt.Sprint("db-", c))
		documents = append(documents, own.Replace(claim("")), own.Replace(pod("")))
	}
	r := assess(t, read(t, new(object.Set), documents...), declared.Settings{})
	if all := r.Findings(coverage.Options{}); brief(all) != "high missing backups" || len(all[0].Affects) != 11 {
		t.Errorf("got %s", brief(all))
	}
	if want := (coverage.Gap{Kind: coverage.TakenAsEmpty, Name: object.PodVolumeBackups.String()}); !slices.Contains(r.Gaps, want) {
		t.Errorf("got the gaps %v, want %v among them", r.Gaps, want)
	}
}

func BenchmarkAScheduleForEachNamespace(b *testing.B) {
	for _, namespaces := range []int{200, 2000} {
		b.Run(fmt.Sprint(namespaces), func(b *testing.B) {
			documents := []string{node("n1"), volume(nfs)}
			for n := range namespaces {
				own := strings.NewReplacer("shop", fmt.Sprint("shop", n), "daily", fmt.Sprint("daily", n), "b1", fmt.Sprint("b", n))
				documents = append(documents, own.Replace(claim("")), own.Replace(pod("")), own.Replace(ran("includedNamespaces: [shop]")))
			}
			set := read(b, new(object.Set), documents...)
			model, err := coverage.Model(set, declared.Settings{})
			if err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				coverage.Assess(coverage.Input{Objects: set, Cluster: model})
			}
		})
	}
}

func BenchmarkAssess(b *testing.B) {
	for _, claims := range []int{200, 2000} {
		const backups = 30
		b.Run(fmt.Sprint(claims*backups, " records"), func(b *testing.B) {
			set := fleet(b, claims, backups, 10)
			model, err := coverage.Model(set, declared.Settings{})
			if err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				if r := coverage.Assess(coverage.Input{Objects: set, Cluster: model}); r.Volumes[claims-1].State != coverage.Fresh {
					b.Fatal("the last claim has no fresh copy")
				}
			}
		})
	}
}
