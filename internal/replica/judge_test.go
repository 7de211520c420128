package replica

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/squall-k8s/squall/internal/finding"
)

func reassures(v Verdict) bool {
	return v.State == Healthy || v.State == CanResume || v.State == Blocked
}

// Whatever its threads say, a replica is never told that all is well while a transaction is on neither server.
func TestMySQLNeverReassuresWithoutTheTransactions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		purged, naivePurged := drawSet(t)
		executed, naiveExecuted := drawSet(t)
		retrieved, naiveRetrieved := drawSet(t)
		c := channel{sourceUUID: uuidA, autoPosition: true, executed: executed, retrieved: retrieved, lag: new(time.Duration(0)),
			receiver:     rapid.SampledFrom([]string{"Yes", "No", "Connecting"}).Draw(t, "receiver"),
			applier:      rapid.SampledFrom([]string{"Yes", "No"}).Draw(t, "applier"),
			applierErrno: rapid.SampledFrom([]int{0, 1062, 13121}).Draw(t, "errno")}
		pair := mysqlPair{channel: c, first: c, sole: true}
		if v := pair.judge(); v.State != Unknown {
			t.Fatalf("with no source it is %s", v.State)
		}
		pair.source = &mysqlSource{uuid: uuidA, id: "1", logBin: true, gtidMode: "ON", purged: purged, executed: purged.Union(executed).Union(retrieved)}
		lost := false
		for gtid := range naivePurged {
			lost = lost || !naiveExecuted[gtid] && (!naiveRetrieved[gtid] || c.applierErrno == 13121)
		}
		if v := pair.judge(); lost != (v.State == NeedsRebuild) || v.State == Unknown {
			t.Fatalf("a transaction is lost: %v, and the verdict is %+v", lost, v)
		}
	})
}

func TestPostgresNeverReassuresWithoutTheWAL(t *testing.T) {
	const size, last = 1 << 20, 9
	rapid.Check(t, func(t *rapid.T) {
		source := &postgresServer{SegmentSize: size, ControlTimeline: 1, Flushed: last*size + 100, Senders: []walSender{{PID: 1}}}
		standby := &postgresServer{SegmentSize: size, ControlTimeline: 1, Standby: true, Received: lsn(rapid.Int64Range(size, last*size+100).Draw(t, "received")),
			Paused: rapid.Bool().Draw(t, "paused"), Restores: rapid.Bool().Draw(t, "restores"), HasUpstream: new(rapid.Bool().Draw(t, "upstream"))}
		standby.Replayed = standby.Received
		if rapid.Bool().Draw(t, "streaming") {
			standby.Receiver = &walReceiver{Status: "streaming"}
		}
		if rapid.Bool().Draw(t, "slot") {
			standby.SlotName, source.Slots = "one", []slot{{Name: "one", PID: 1, Status: "reserved", Restart: source.Flushed}}
		}
		lost := false
		for n := lsn(1); n <= last+3; n++ {
			if n == last || rapid.IntRange(0, 5).Draw(t, "removed") > 0 {
				source.segments = append(source.segments, segment{1, n * size})
			} else if n < last && n >= standby.Received/size {
				lost = true
			}
		}
		v := postgresPair{postgresServer: standby, first: standby, source: source}.judge()
		if lost && reassures(v) || !lost && v.State == NeedsRebuild {
			t.Fatalf("a segment is lost: %v, and the verdict is %+v", lost, v)
		}
		if v := (postgresPair{postgresServer: standby, first: standby}).judge(); reassures(v) {
			t.Fatalf("with no source it is %s", v.State)
		}
	})
}

func TestMySQLIdentity(t *testing.T) {
	source := &mysqlSource{uuid: uuidA, address: "db:3306"}
	for name, c := range map[string]struct {
		channel
		want bool
	}{
		"same UUID by another address":   {channel{sourceUUID: uuidA, sourceAddress: "vip:3306"}, true},
		"never connected":                {channel{sourceAddress: "db:3306"}, true},
		"never connected, and elsewhere": {channel{sourceAddress: "vip:3306"}, false},
		"failover, by GTID":              {channel{sourceUUID: uuidB, sourceAddress: "db:3306", autoPosition: true}, true},
		"failover, by position":          {channel{sourceUUID: uuidB, sourceAddress: "db:3306"}, false},
		"connected to another":           {channel{sourceUUID: uuidB, sourceAddress: "db:3306", autoPosition: true, receiver: "Yes"}, false},
	} {
		if source.feeds(c.channel) != c.want {
			t.Errorf("%s: want %v", name, c.want)
		}
	}
}

// The sizes are those of MySQL 8.4, whose replica was at 423 when it had all.
func TestEncryptedLogEndsBeforeItsSize(t *testing.T) {
	for _, r := range []row{{"file_size": "935", "encrypted": "Yes"}, {"file_size": "423", "encrypted": "No"}, {"file_size": "423"}} {
		if end := logEnd(r); end.offset != 423 {
			t.Errorf("%v ends at %d, want 423", r, end.offset)
		}
	}
}

func TestMySQLByPositionBeforeItsFirstConnection(t *testing.T) {
	at := position{"binlog.000005", 4}
	fresh := channel{sourceAddress: "db:3306", received: at, applied: at, executed: GTIDSet{{uuid: uuidB}: {{1, 5}}}}
	v := mysqlPair{channel: fresh, first: fresh, sole: true, gtidMode: "ON", assignsGTIDs: true, source: &mysqlSource{uuid: uuidA, id: "1",
		address: "db:3306", logBin: true, gtidMode: "OFF", logs: []position{{at.file, 687}}, retention: time.Hour}}.judge()
	if v.State != CanResume || v.Margin.Time == nil || *v.Margin.Time != time.Hour || len(v.Warnings) > 0 {
		t.Errorf("got %+v, want it to resume, with an hour's margin and no warning", v)
	}
}

func TestMySQLGTIDModesByPosition(t *testing.T) {
	at := position{"binlog.000001", 423}
	stopped := channel{sourceUUID: uuidA, receiver: "No", applier: "No", received: at, applied: at}
	for _, c := range []struct {
		replica, source string
		assigns, hidden bool
		want            State
	}{
		{"OFF", "OFF_PERMISSIVE", false, false, CanResume},
		{"OFF", "ON_PERMISSIVE", false, false, Unknown},
		{"ON", "ON_PERMISSIVE", false, true, CanResume},
		{"ON", "OFF", false, false, Blocked},
		{"ON", "OFF", true, false, CanResume},
		{"ON", "OFF_PERMISSIVE", false, true, Unknown},
	} {
		pair := mysqlPair{channel: stopped, first: stopped, gtidMode: c.replica, assignsGTIDs: c.assigns, assignsGTIDsHidden: c.hidden,
			source: &mysqlSource{uuid: uuidA, id: "1", logBin: true, gtidMode: c.source, logs: []position{at}}}
		if v := pair.judge(); v.State != c.want {
			t.Errorf("%+v: got %s", c, v.State)
		}
	}
}

// A standby that has received all needs nothing more from the source, however slowly it replays.
func TestNoMarginRaisesLagOnlyWhileThereIsMoreToReceive(t *testing.T) {
	const size = 1 << 20
	source := &postgresServer{SegmentSize: size, ControlTimeline: 1, Flushed: size + 900, Senders: []walSender{{PID: 1}}, segments: []segment{{1, size}}}
	for received, want := range map[lsn]finding.Severity{size + 900: finding.Medium, size + 500: finding.High} {
		standby := postgresServer{SegmentSize: size, ControlTimeline: 1, Standby: true, Received: received, Replayed: size + 100,
			HasUpstream: new(true), Receiver: &walReceiver{Status: "streaming"}}
		first := standby
		first.Received = size + 200
		v := postgresPair{postgresServer: &standby, first: &first, source: source}.judge()
		if got := v.Severity(finding.Medium); v.Reason != Behind || got != want {
			t.Errorf("having received %s it is %s and %s, want %s", received, v.Reason, got, want)
		}
	}
}

func TestRetention(t *testing.T) {
	for _, c := range []struct {
		variables row
		want      time.Duration
	}{
		{row{"expire_logs_days": "2"}, 48 * time.Hour},
		{row{"expire_logs_days": "2", "binlog_expire_logs_seconds": "0"}, 48 * time.Hour},
		{row{"expire_logs_days": "0", "binlog_expire_logs_seconds": "60"}, time.Minute},
		{row{"binlog_expire_logs_seconds": "60", "binlog_expire_logs_auto_purge": "OFF"}, 0},
	} {
		if got, _ := retentionOf(c.variables); got != c.want {
			t.Errorf("%v: got %s, want %s", c.variables, got, c.want)
		}
	}
}

func TestIdleSlotTimeoutLimitsTheMargin(t *testing.T) {
	source := &postgresServer{SegmentSize: 1 << 24, IdleSlotTimeout: 3600}
	margin := source.margin(5, &slot{Restart: 5, Status: "reserved", Idle: new(600.0)})
	if margin.Unlimited || *margin.Time != 50*time.Minute {
		t.Errorf("got %+v, want 50 min", margin)
	}
}

func FuzzParseHistory(f *testing.F) {
	f.Add("1\t0/3000158\tno recovery target specified\n\n2\tA/FF\treason\n")
	f.Fuzz(func(t *testing.T, text string) {
		forks, _ := parseHistory(text) // with an error there are none
		for _, fork := range forks {
			var again lsn
			if err := again.UnmarshalText([]byte(fork.String())); fork != 0 && (err != nil || again != fork) {
				t.Errorf("%s reads back as %s, %v", fork, again, err)
			}
		}
	})
}
