package report

import (
	"fmt"
	"strings"
	"time"

	"github.com/squall-k8s/squall/internal/replica"
)

// replicaWords makes the sentences of one verdict.
type replicaWords struct {
	replica.Verdict
	result *replica.Result
}

// term picks the word of the replica's engine.
func (v replicaWords) term(mysql, postgres string) string {
	return choose(v.result.Engine == replica.MySQL, mysql, postgres)
}

func (v replicaWords) message() string {
	text := v.cause()
	switch v.State {
	case replica.CanResume, replica.Blocked:
		text += " The source has all the " + v.term("transactions", "WAL") + " that it lacks."
	case replica.Healthy, replica.Lagging:
		if v.Delay > 0 {
			text += " It is set to stay " + span(v.Delay) + " behind."
		}
	case replica.Unknown:
		if len(v.Gaps) > 0 && v.Reason != replica.StatusHidden {
			text += choose(v.Reason == replica.Following, " Whether it has all that the source has is not known.", " Whether it can catch up is not known.")
		}
	}
	return text
}

func (v replicaWords) cause() string {
	switch v.Reason {
	case replica.Following:
		switch {
		case v.State == replica.Unknown:
			return "It is connected, and applies what it receives."
		case v.Lag == nil:
			return "It follows the source."
		case *v.Lag == 0:
			return "It has applied all that the source had written."
		case *v.Lag < time.Second:
			return "It follows the source, less than 1 s behind."
		}
		return "It follows the source, " + v.behind() + "."
	case replica.Behind:
		if v.Lag == nil {
			return "It did not catch up while it was watched, and how far it is behind cannot be measured."
		}
		return "It runs, but is " + v.behind() + "."
	case replica.Delayed:
		if v.Lag == nil || *v.Lag < time.Second {
			return "It holds back changes that it has received."
		}
		return "It holds back changes that it has received, and is " + v.behind() + "."
	case replica.Stalled:
		return "It looks connected, but nothing arrived while it was watched, and the source has more or has dropped the connection."
	case replica.ArchiveOnly:
		return "It follows a WAL archive and does not stream" + choose(v.State == replica.Lagging, ", and has yet to replay segments that the source has finished.", ". squall cannot read the archive.")
	case replica.Restoring:
		return "It does not stream yet, and is replaying WAL from the archive or its own disk."
	case replica.ReplayingLocal:
		return "It is still replaying the WAL on its own disk, so what it will ask of the source is not known yet."
	case replica.OtherSource:
		return "It is connected, but not to the source that was given."
	case replica.StatusHidden:
		return "The user may not see the state of replication."
	case replica.SlotUnused:
		return "No standby has used slot " + v.Slot + ", so it holds no WAL and tells nothing."
	case replica.Stopped:
		return v.term("Replication is stopped, with no error.", "It does not stream, as primary_conninfo is empty.")
	case replica.Paused:
		return "Replay is paused."
	case replica.Disconnected:
		return "No standby is connected to slot " + v.Slot + "."
	case replica.CannotConnect:
		return v.term("The receiver keeps trying to connect"+mysqlError(v.Errno)+".", "It is not streaming, and did not begin to while it was watched.")
	case replica.ReceiverError:
		return "The receiver has stopped" + mysqlError(v.Errno) + "."
	case replica.ApplierError:
		return "The applier has stopped" + mysqlError(v.Errno) + "."
	case replica.SourceSettings:
		return "The source's log_bin or gtid_mode does not suit it."
	case replica.SameServerID:
		return "It has the same server_id as the source, so its receiver will not start."
	case replica.PositionPurged:
		return "The binary log that it would ask for is purged, but its GTIDs show that it missed nothing in it."
	case replica.SlotMissing:
		return "The source has no slot " + v.Slot + "."
	case replica.SlotLost:
		return "The source has given up slot " + v.Slot + "."
	case replica.RecoveryTarget:
		return "A recovery target keeps it from following the source."
	case replica.NeedsArchive:
		return "The source has removed WAL that it needs. It can catch up only from the WAL archive, which squall cannot read."
	case replica.Purged:
		return "The source has " + v.term("purged binary logs", "removed WAL") + " that it needs."
	case replica.Ahead:
		return "It has " + v.term("transactions", "WAL") + " from the source that the source no longer knows of. The source lost them in a crash, or was restored or reset."
	case replica.Diverged:
		return "Its history and the source's have parted: it went on along a timeline that the source has left or never had."
	case replica.Promoted:
		return "It is not in recovery, so it was promoted or is the former primary. Both servers take writes."
	}
	return string(v.Reason)
}

func (v replicaWords) behind() string { return v.term("", "up to ") + span(*v.Lag) + " behind" }

func mysqlError(errno int) string {
	if errno == 0 {
		return ""
	}
	meaning := map[int]string{
		1032: "a row to change is missing", 1045: "the source refused its user or password", 1049: "a database is missing",
		1050: "a table exists already", 1062: "a duplicate key", 1146: "a table is missing", 1205: "a lock wait timed out",
		1236: "the source refused to send its binary log", 1452: "a foreign key fails", 1594: "the relay log cannot be read",
		2003: "the source cannot be reached", 2005: "the source's name is not known", 2013: "the connection was lost", 2026: "TLS failed",
		2061: "its authentication needs TLS or the source's public key", 13117: "a fatal error, such as equal server IDs",
		13121: "the relay log cannot be read",
	}[errno]
	return fmt.Sprintf(", with error %d", errno) + choose(meaning == "", "", " ("+meaning+")")
}

func (v replicaWords) margin() string {
	m := v.Margin
	switch {
	case m.Unlimited:
		return "no limit. The source keeps its " + v.term("binary logs until someone purges them", "WAL for the slot until its disk is full") + " (" + m.Setting + ")."
	case m.Spent() && (m.CaughtUp || v.State == replica.Healthy):
		return "none. If it loses its connection, the source's next " + v.term("log rotation", "checkpoint") + " may remove what it needs (" + m.Setting + ")."
	case m.Spent():
		return "none. The source's next " + v.term("log rotation or restart", "checkpoint") + " may remove what it needs (" + m.Setting + ")."
	}
	var limits []string
	if m.Time != nil {
		limits = append(limits, span(*m.Time))
	}
	if m.Bytes != nil {
		limits = append(limits, byteSize(float64(*m.Bytes))+" more WAL")
	}
	return v.term("at least ", "") + strings.Join(limits, " or ") + " before the source may remove what it needs (" + m.Setting + ")."
}
