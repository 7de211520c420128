package report

import (
	"strings"

	"github.com/squall-k8s/squall/internal/replica"
)

// statement writes one of MySQL's as the replica's version takes it, for the verdict's channel.
func (v replicaWords) statement(text string) string {
	if v.result.OldTerms {
		text = strings.NewReplacer("REPLICATION SOURCE", "MASTER", "REPLICA", "SLAVE", "SOURCE", "MASTER").Replace(text)
	}
	if v.Channel != "" || len(v.result.Verdicts) > 1 {
		text += " FOR CHANNEL '" + strings.NewReplacer("'", "''", `\`, `\\`).Replace(v.Channel) + "'"
	}
	return "`" + text + "`"
}

func (v replicaWords) next() string {
	start, status := v.statement("START REPLICA"), v.statement("SHOW REPLICA STATUS")
	rebuild := v.term("rebuild it from a clone or a new backup of the source", "rebuild it with pg_basebackup")
	if v.State == replica.Unknown && (v.Reason == replica.Stopped || v.Reason == replica.Paused || v.Reason == replica.Disconnected) {
		return ""
	}
	switch v.Reason {
	case replica.Behind:
		return "check again to see if it gains. If not, look on the replica for " + v.term("a lock or a long transaction", "a query that blocks replay") + ", or a slow disk or network."
	case replica.Stalled:
		return "check the network to the source and the replica's disk. To reconnect, " +
			v.term("run "+v.statement("STOP REPLICA")+" and "+start+".", "end the standby's walreceiver process.")
	case replica.OtherSource:
		return "give the server that it is connected to as --source."
	case replica.ReplayingLocal, replica.Restoring:
		return "check again when it has replayed what it has."
	case replica.Stopped:
		return v.term("run "+start+" on the replica.", "set primary_conninfo on the standby, and reload it.")
	case replica.Paused:
		return "run `SELECT pg_wal_replay_resume()` on the standby."
	case replica.Disconnected:
		return "start the standby. If it is gone for good, drop the slot."
	case replica.CannotConnect, replica.ReceiverError:
		return v.term("read Last_IO_Error in "+status+", mend its cause, and restart replication.",
			"read the standby's log for the cause, and check primary_conninfo and the source's pg_hba.conf. It retries by itself.")
	case replica.ApplierError:
		return "read Last_SQL_Error in " + status + ", which is not shown here as it can quote rows. Mend its cause and run " + start +
			". If the replica's data differs widely from the source's, rebuild it."
	case replica.SourceSettings:
		return "mend those settings, and check again. Writes that the source did not log reach the replica only by a rebuild."
	case replica.SameServerID:
		return "give the replica a server_id of its own, and run " + start + "."
	case replica.PositionPurged:
		return "stop replication, and run " + v.statement("CHANGE REPLICATION SOURCE TO SOURCE_AUTO_POSITION = 1") + " and " + start + "."
	case replica.SlotMissing, replica.SlotLost:
		if v.result.Replica == nil && v.Reason == replica.SlotMissing {
			return "check the name. If the slot was dropped, start the standby and give its URL."
		}
		return choose(v.Reason == replica.SlotLost, "drop the slot, and ", "") + "run `SELECT pg_create_physical_replication_slot('" +
			strings.ReplaceAll(v.Slot, "'", "''") + "', true)` on the source."
	case replica.RecoveryTarget:
		return "clear its recovery_target settings, and restart it. To resume replay at a target would promote it."
	case replica.NeedsArchive:
		return "see in the standby's log whether restore_command finds the segments" + choose(v.Slot == "", "", ", and make the slot anew if it is lost") + ". If not, " + rebuild + "."
	case replica.Purged:
		return rebuild + ", unless " + v.term("another server or a backup of the binary logs has what it lacks.", "an archive or another standby has the WAL.")
	case replica.Ahead:
		return "save what only the replica has, as it may be the last copy. Then " + rebuild + ", or make it the source."
	case replica.Diverged, replica.Promoted:
		return "decide which server's history to keep, and save what only the other has. Then run pg_rewind on the other, or " + rebuild + "."
	}
	return ""
}

// remark words a warning or an assumption.
func (v replicaWords) remark(note replica.Note) string {
	return map[replica.NoteKind]string{
		replica.Errant: "it has transactions that the source lacks, so their data may differ and a failover to it may fail: " + note.Detail,
		replica.RelayOnly: "the source has purged transactions that are now only in this replica's relay log (" + note.Detail + "). Resetting the replica, " +
			"changing its source, or a restart with relay_log_recovery on discards them, and it then needs a rebuild.",
		replica.SourceReplaced: "another server, " + note.Detail + ", has taken its source's address since it last connected.",
		replica.AlsoPaused:     "replay is paused too.",
		replica.SameLogs:       "the source's binary logs were not reset since it last connected. File names and positions cannot show that.",
		replica.SameUpstream:   "it will stream from the source that was given. While it is not connected, only the system identifier ties them.",
		replica.SameTimeline:   "both servers got their timeline from the same promotion. Their history files were not compared.",
		replica.SameSlot:       "the standby's data is intact, and it was the last to use this slot, which was not made anew or advanced since.",
	}[note.Kind]
}

func (v replicaWords) gap(note replica.Note) string {
	switch note.Kind {
	case replica.NoSource:
		return "what the source has written and what it still keeps. Give --source."
	case replica.SourceUnread, replica.ReplicaUnread:
		return "could not " + note.Detail
	case replica.SourceUnconfirmed:
		return "nothing shows that it replicates from the source that was given" + choose(note.Detail == "", ", which is behind it.", ". It names its source as "+note.Detail+".")
	case replica.ReplicaGrant, replica.SourceGrant:
		return "the user lacks a right on the " + choose(note.Kind == replica.SourceGrant, "source", "replica") + ". It needs `" + note.Detail + " TO` that user."
	case replica.NoPosition:
		return "it has no position yet, so it would begin at the source's oldest binary log, whatever data it holds."
	case replica.LogUnreadable:
		return "the source lists " + note.Detail + " but cannot open it, and the replica may need it."
	case replica.NoLastReceived:
		return "the margin, as the replica has no record of when its last transaction was written. MySQL keeps one from 8.0 on, until a restart."
	case replica.PastFork:
		return "it has received WAL past " + note.Detail + ", where the source left its timeline. If it replays that, it needs a rebuild."
	}
	return string(note.Kind)
}
