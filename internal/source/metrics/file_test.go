package metrics

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/userfile"
	"github.com/squall-k8s/squall/internal/vitals"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func etcdText() string { return string(must(os.ReadFile("testdata/etcd.txt"))) }
func apiText() string  { return string(must(os.ReadFile("testdata/apiserver.txt"))) }

func leaderless(text string) string {
	return strings.Replace(text, "\netcd_server_has_leader 1", "\netcd_server_has_leader 0", 1)
}

func write(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "scrape")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func read(t *testing.T, options Options, sources ...string) (vitals.Readings, []object.Problem) {
	t.Helper()
	readings, problems, err := Read(t.Context(), sources, options)
	if err != nil {
		t.Fatal(err)
	}
	return readings, problems
}

func readClean(t *testing.T, options Options, sources ...string) vitals.Readings {
	t.Helper()
	readings, problems := read(t, options, sources...)
	if len(problems) > 0 {
		t.Fatalf("problems: %+v", problems)
	}
	return readings
}

func parseString(content string) text {
	return parse(context.Background(), strings.NewReader(content), time.Time{}, userfile.Cause)
}

func TestHealthyScrapes(t *testing.T) {
	r := readClean(t, Options{}, "testdata/etcd.txt", "testdata/apiserver.txt", "testdata/etcd.txt")
	if len(r.Etcd) != 1 || len(r.APIServers) != 1 || len(r.Judge()) > 0 {
		t.Fatalf("read %+v, with symptoms %+v", r, r.Judge())
	}
	m, s := r.Etcd[0], r.APIServers[0]
	if m.Name != "testdata/etcd.txt" || m.Source != m.Name || m.Uptime != 0 || m.HasLeader.Value != 1 || m.LeaderChanges.Value != 1 ||
		m.DBSize.Value != 286720 || m.DBSizeInUse.Value != 278528 || m.Quota.Value != 2<<30 ||
		m.WALFsync[14].Count != 2 || m.BackendCommit[14].Count != 17 {
		t.Errorf("member: %+v", m)
	}
	call := vitals.Call{Verb: "POST", Version: "v1", Resource: "namespaces", Scope: "resource", Component: "apiserver"}
	if s.StorageSize.Value != 286720 || s.LatencyMetric != vitals.RequestSLI || len(s.Latencies) != 1 || s.Latencies[0].Call != call {
		t.Errorf("API server: %+v", s)
	}
}

func TestRequestDurationStandsInForTheSLI(t *testing.T) {
	s := parseString(strings.ReplaceAll(apiText(), "_sli_", "_other_")).APIServers[0]
	if s.LatencyMetric != vitals.RequestDuration || !s.Latencies[0].Seconds.Valid() {
		t.Errorf("API server: %+v", s)
	}
}

func TestEverySavingReadsTheSame(t *testing.T) {
	// The text ends with a series that is read, so that the last line counts.
	plain := apiText() + strings.SplitAfter(etcdText(), "2.147483648e+09\n")[0]
	crlf := strings.ReplaceAll(plain, "\n", "\r\n")
	backwards := slices.Collect(strings.Lines(plain))
	slices.Reverse(backwards)
	for name, saved := range map[string]string{
		"CRLF":             crlf,
		"BOM":              "\ufeff" + plain,
		"BOM after a join": strings.Replace(plain, "\n# An", "\n\ufeff# An", 1),
		"UTF-16LE":         must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)),
		"UTF-16BE":         must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(plain)),
		"no final newline": strings.TrimSpace(plain),
		"padded":           strings.ReplaceAll(plain, "\n", " \n\n\t"),
		"backwards":        strings.Join(backwards, ""),
	} {
		got := parseString(saved)
		if diff := cmp.Diff(parseString(plain).Readings, got.Readings); diff != "" || len(got.problems) > 0 {
			t.Errorf("%s: problems %v, and (-want +got):\n%s", name, got.problems, diff)
		}
	}
}

func TestJoinedScrapes(t *testing.T) {
	path := write(t, apiText()+etcdText()+apiText()+leaderless(etcdText())+etcdText())
	r := readClean(t, Options{}, path)
	symptoms := r.Judge()
	if len(r.Etcd) != 3 || len(r.APIServers) != 2 || len(symptoms) != 1 || symptoms[0].Kind != vitals.IsolatedMember || symptoms[0].Member != path+"#2" {
		t.Errorf("%d members and %d API servers, with symptoms %+v", len(r.Etcd), len(r.APIServers), symptoms)
	}
}

// federate labels and dates each sample as Prometheus's /federate does.
func federate(text, job, instance string, at time.Time) (lines []string) {
	for line := range strings.Lines(text) {
		if series, value, _ := strings.Cut(strings.TrimSpace(line), " "); series != "#" {
			name, labels, _ := strings.Cut(strings.TrimSuffix(series, "}"), "{")
			lines = append(lines, fmt.Sprintf("%s{instance=%q,job=%q,%s} %s %d\n", name, instance, job, labels, value, at.UnixMilli()))
		}
	}
	return lines
}

func TestFederatedScrapes(t *testing.T) {
	const started = 1798885884
	at := time.Unix(started, 0).Add(time.Hour)
	lines := slices.Concat(
		federate(etcdText(), "etcd", "a", at), federate(leaderless(etcdText()), "etcd", "b", at),
		federate(apiText(), "apiserver", "a", at), federate(apiText(), "apiserver", "b", at),
		federate("process_start_time_seconds 1\n", "kubelet", "a", at),
	)
	slices.Sort(lines)
	r := readClean(t, Options{}, write(t, strings.Join(lines, "")))
	if len(r.Etcd) != 2 || len(r.APIServers) != 2 {
		t.Fatalf("read %+v", r)
	}
	if m := r.Etcd[1]; m.Name != "b" || m.HasLeader != (vitals.Sample{Present: true}) || m.Uptime != time.Hour || !m.WALFsync.Valid() {
		t.Errorf("member: %+v", m)
	}
	if s := r.APIServers[1]; s.Name != "b" || len(s.Latencies) != 1 || !s.Latencies[0].Seconds.Valid() {
		t.Errorf("API server: %+v", s)
	}
}

func TestNamesAreUnique(t *testing.T) {
	names := []string{"a", "a#1", "b", "a"}
	numberNamesakes(names, func(name *string) *string { return name })
	if want := []string{"a#2", "a#1", "b", "a#3"}; !slices.Equal(names, want) {
		t.Errorf("got %q, want %q", names, want)
	}
}

func TestProblemsInText(t *testing.T) {
	const leader = "etcd_server_has_leader 1\n"
	for name, c := range map[string]struct {
		content, cause string
		line, members  int
	}{
		"empty":            {"", "none of the series", 0, 0},
		"another exporter": {"node_load1 0.2\nprocess_start_time_seconds 5\n", "none of the series", 0, 0},
		"HTML":             {"\n<html>\n<body>Sign in</body>\n", "not Prometheus text", 2, 0},
		"YAML":             {"apiVersion: v1\nkind: List\n", "not Prometheus text", 1, 0},
		"a shell prompt":   {"$ curl localhost:2381/metrics\n" + leader, "this line is not", 1, 1},
		"bad values":       {leader + "etcd_server_quota_backend_bytes 2,1\nother 1,5\n", "2 lines", 2, 1},
		"cut in a label":   {leader + `other{a="b`, "this line is not", 2, 1},
		"no bound":         {leader + "etcd_disk_wal_fsync_duration_seconds_bucket 3\n", "this line is not", 2, 1},
		"endless line":     {leader + strings.Repeat("x", 2*maxLineBytes), "bytes long", 2, 1},
	} {
		t.Run(name, func(t *testing.T) {
			path := write(t, c.content)
			r, problems := read(t, Options{}, path, "testdata/apiserver.txt")
			if len(problems) != 1 || len(r.Etcd) != c.members || len(r.APIServers) != 1 {
				t.Fatalf("read %+v, with problems %+v", r, problems)
			}
			if p := problems[0]; p.Source != path || p.Line != c.line || !strings.Contains(p.Cause, c.cause) || p.Affects != "" {
				t.Errorf("problem: %+v", p)
			}
		})
	}
}

func TestNaNIsAbsent(t *testing.T) {
	if m := parseString("etcd_server_has_leader NaN\n").Etcd[0]; m.HasLeader.Present {
		t.Errorf("member: %+v", m)
	}
}

func TestPaths(t *testing.T) {
	if _, _, err := Read(t.Context(), []string{"testdata/none"}, Options{}); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), "testdata/none") {
		t.Errorf("a path that does not exist gave %v", err)
	}
	if _, problems := read(t, Options{}, "testdata"); len(problems) != 1 {
		t.Errorf("a directory gave %+v", problems)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := Read(ctx, []string{"testdata/etcd.txt"}, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("an ended context gave %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(etcdText())
	f.Add(apiText())
	f.Add(`{"etcd_server_has_leader",instance="a"} 0 17` + "\n{}\n")
	f.Add(`etcd_disk_wal_fsync_duration_seconds_bucket{le="1"} 0` + "\n" + `etcd_disk_wal_fsync_duration_seconds_bucket{le="+Inf"} 1e3`)
	f.Fuzz(func(t *testing.T, content string) {
		got := parseString(content)
		if len(got.Etcd)+len(got.APIServers)+len(got.problems) == 0 {
			t.Error("nothing was read, and nothing was reported")
		}
		again := parseString(content)
		if !slices.Equal(got.Judge(), again.Judge()) || !slices.Equal(got.Missing(), again.Missing()) {
			t.Errorf("judged %+v, and then %+v", got.Judge(), again.Judge())
		}
	})
}

// BenchmarkAPIServer reads 50 MB, of which a third is request latencies.
func BenchmarkAPIServer(b *testing.B) {
	var content strings.Builder
	one := apiText()
	unread := strings.ReplaceAll(one, "apiserver_", "other_")
	for i := 0; content.Len() < 50e6; i++ {
		content.WriteString(strings.NewReplacer("namespaces", fmt.Sprint("r", i), "etcd-0", fmt.Sprint("etcd-", i)).Replace(one) + unread + unread)
	}
	b.SetBytes(int64(content.Len()))
	for b.Loop() {
		parseString(content.String())
	}
}
