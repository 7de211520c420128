package record

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func hour(n int) time.Time { return time.Date(2026, 1, 1, n, 0, 0, 0, time.UTC) }

func brief(r *Record) (text string) {
	name := func(s *Snapshot) string {
		if s == nil {
			return "-"
		}
		return s.Name
	}
	for _, s := range r.Standings() {
		text += fmt.Sprintf("[%s %s %s]", name(s.Newest), name(s.Restored), name(s.Failed))
	}
	return text
}

func TestStandings(t *testing.T) {
	var r Record
	step := func(what, want string, snapshots ...Snapshot) {
		t.Helper()
		for _, s := range snapshots {
			r.Add(s)
		}
		if r.Trim(); brief(&r) != want {
			t.Fatalf("after %s, newest, restored and failed are %s, want %s", what, brief(&r), want)
		}
	}
	saved := func(name string, taken int) Snapshot {
		return Snapshot{Name: name, Cluster: "x", ClusterUID: "uid", TakenAt: hour(taken), Hash: name, Saved: true}
	}
	verified := func(s Snapshot, at int, damage Damage) Snapshot {
		if s.VerifiedAt, s.Damage = hour(at), damage; damage != "" {
			s.Hash, s.ClusterUID = "", ""
		}
		return s
	}
	a, b, c := saved("a", 0), saved("b", 6), saved("c", 12)
	step("nothing", "[- - -]")
	step("a save", "[a - -]", a)
	step("its verification", "[a a -]", verified(a, 1, ""))
	step("another save", "[b a -]", b)
	step("a verification that falls back", "[a a b]", verified(b, 7, Cut), verified(a, 7, ""))
	step("a verification of the older one", "[a a b]", verified(a, 8, ""))
	step("a save, which proves nothing", "[c a b]", c)
	step("its verification", "[c c -]", verified(c, 13, ""))
	moved := saved("moved", 14)
	moved.Cluster = "y"
	step("a save of the restored cluster", "[moved c -]", moved)
	step("another cluster's save", "[other - -][moved c -]", Snapshot{Name: "other", Cluster: "z", TakenAt: hour(15)})
	r.Reconcile("", func(name string) bool { return name == "a" })
	step("removing files", "[a c -]")
	r.Reconcile("", func(string) bool { return false })
	step("removing all", "[- c -]")
}

func TestReplacedFileKeepsItsVerification(t *testing.T) {
	var r Record
	r.Add(Snapshot{Name: "f", Hash: "1", TakenAt: hour(0), VerifiedAt: hour(1)})
	r.Add(Snapshot{Name: "f", Hash: "2", TakenAt: hour(6), Saved: true})
	r.Trim()
	if s := r.Standings()[0]; s.Newest.Hash != "2" || s.Newest.Restored() || s.Restored.Hash != "1" {
		t.Errorf("got %+v", r.Snapshots)
	}
}

// Trimming may forget that a failure was made up for only if it forgets the failure too.
func TestTrimAndStorageChangeNoStanding(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var r Record
		for i := range rapid.IntRange(1, 12).Draw(t, "steps") {
			n := rapid.IntRange(0, i).Draw(t, "file")
			s := Snapshot{Name: fmt.Sprint(n), Cluster: "x", Hash: fmt.Sprint(n), TakenAt: hour(n), VerifiedAt: hour(i + 1)}
			switch rapid.IntRange(0, 3).Draw(t, "step") {
			case 0:
				r.Reconcile("", func(name string) bool { return name != s.Name })
				continue
			case 1:
				s = Snapshot{Name: fmt.Sprint(i), Cluster: "x", Hash: fmt.Sprint(i), TakenAt: hour(i)}
			case 2:
				s.Damage = Cut
			}
			r.Add(s)
		}
		before := r.Standings()[0]
		failed, newest, restored := before.Failed != nil, before.Newest != nil, before.Restored != nil
		r.Trim()
		text, _ := r.Marshal()
		read, err := Parse(text)
		if err != nil || len(r.Snapshots) > 0 && !cmp.Equal(read.Snapshots, r.Snapshots) {
			t.Fatalf("%v in %s", err, text)
		}
		if after := read.Standings()[0]; after.Failed != nil != failed || after.Newest != nil != newest || after.Restored != nil != restored {
			t.Fatalf("got %s of %s", brief(read), text)
		}
	})
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		``:                "line 1: it is cut short",
		"{\n\"kind\": \"": "line 2: it is cut short",
		`{"findings":[]}`: "no record",
		`[]`:              "no record",
		`{"kind":"EtcdBackupRecord","version":2,"snapshots":7}`:    "format version 2",
		`{"kind":"EtcdBackupRecord","version":1,"snapshots":[{}]}`: "snapshot 1 lacks",
		strings.Repeat(" ", MaxBytes+1):                            "larger than",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(`{"kind":"EtcdBackupRecord","version":1,"snapshots":[{"name":"a","cluster":"x","takenAt":"2026-01-01T00:00:00Z","damage":"empty"}]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		if r, err := Parse(text); err == nil && len(r.Standings()) == 0 {
			t.Error("a record with no standing would pass unjudged")
		}
	})
}
