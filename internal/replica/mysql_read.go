package replica

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// position is a place in a source's binary logs.
type position struct {
	file   string
	offset int64
}

func (p position) String() string {
	if p.file == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d", p.file, p.offset)
}

// sequence is the file's number, which outgrows its six digits.
func (p position) sequence() int64 { return number(p.file[strings.LastIndexByte(p.file, '.')+1:]) }

func (p position) before(other position) bool {
	return cmp.Or(cmp.Compare(p.sequence(), other.sequence()), cmp.Compare(p.offset, other.offset)) < 0
}

// number takes NULL for 0.
func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}

// channel is a row of SHOW REPLICA STATUS.
type channel struct {
	name, sourceUUID, sourceAddress string
	// receiver and applier are "Yes", "No", or for the receiver "Connecting".
	receiver, applier           string
	receiverErrno, applierErrno int
	// refusal is what the source's last error 1236 amounts to: Purged, Ahead or nothing.
	refusal             Reason
	autoPosition        bool
	received, applied   position
	retrieved, executed GTIDSet
	lag                 *time.Duration
	delay               time.Duration
}

// mysqlSource is what a source has.
type mysqlSource struct {
	uuid, id, address, gtidMode string
	logBin                      bool
	// committing are in the log, and may be on a replica, but are not yet in executed.
	executed, committing, purged GTIDSet
	// logs are the ends of its binary logs, oldest first, or nil if the user may not list them.
	logs []position
	// retention is 0 if logs never expire.
	retention        time.Duration
	retentionSetting string
	now              time.Time
}

// errSourceFatal is the source's refusal to send its log. Since 8.0 a replica reports it under another number.
const errSourceFatal, errSourceFatalReported = 1236, 13114

func (s *mysqlSession) channels(ctx context.Context) ([]channel, error) {
	statement := "SHOW REPLICA STATUS"
	if s.oldTerms {
		statement = "SHOW SLAVE STATUS"
	}
	rows, err := s.query(ctx, statement)
	if err != nil {
		return nil, err
	}
	var channels []channel
	for _, r := range rows {
		c, err := channelOf(r)
		if err != nil {
			return nil, s.failed("read", err)
		}
		if !strings.HasPrefix(c.name, "group_replication_") {
			channels = append(channels, c)
		}
	}
	return channels, nil
}

func channelOf(r row) (channel, error) {
	retrieved, badRetrieved := ParseGTIDSet(r["retrieved_gtid_set"])
	executed, badExecuted := ParseGTIDSet(r["executed_gtid_set"])
	c := channel{
		name: r["channel_name"], sourceUUID: r["source_uuid"], sourceAddress: net.JoinHostPort(r["source_host"], r["source_port"]),
		receiver: r["replica_io_running"], applier: r["replica_sql_running"],
		receiverErrno: int(number(r["last_io_errno"])), applierErrno: int(number(r["last_sql_errno"])),
		autoPosition: r["auto_position"] == "1",
		received:     position{r["source_log_file"], number(r["read_source_log_pos"])},
		applied:      position{r["relay_source_log_file"], number(r["exec_source_log_pos"])},
		retrieved:    retrieved, executed: executed, delay: seconds(float64(number(r["sql_delay"]))),
	}
	if lag := r["seconds_behind_source"]; lag != "" {
		c.lag = new(seconds(float64(number(lag))))
	}
	if text := r["last_io_error"]; c.receiverErrno == errSourceFatal || c.receiverErrno == errSourceFatalReported {
		c.receiverErrno = errSourceFatal
		switch {
		case strings.Contains(text, "purged"), strings.Contains(text, "Could not find first log file"):
			c.refusal = Purged
		case strings.Contains(text, "has more GTIDs than"), strings.Contains(text, "position > file size"):
			c.refusal = Ahead
		}
	}
	return c, errors.Join(badRetrieved, badExecuted)
}

// lastReceived returns when the source committed the last transaction that each channel got since the replica
// started. MySQL 5.7 does not record that.
func (s *mysqlSession) lastReceived(ctx context.Context) (map[string]time.Time, error) {
	if strings.HasPrefix(s.variables["version"], "5.") {
		return nil, nil
	}
	rows, err := s.query(ctx, `SELECT channel_name, FLOOR(UNIX_TIMESTAMP(last_queued_transaction_immediate_commit_timestamp)) AS committed
		FROM performance_schema.replication_connection_status`)
	times := map[string]time.Time{}
	for _, r := range rows {
		if committed := number(r["committed"]); committed > 0 {
			times[r["channel_name"]] = time.Unix(committed, 0)
		}
	}
	return times, err
}

// assigningGTIDs returns the channels that give a GTID to a transaction that has none, as they can since 8.0.23.
func (s *mysqlSession) assigningGTIDs(ctx context.Context) (map[string]bool, error) {
	rows, err := s.query(ctx, "SELECT * FROM performance_schema.replication_applier_configuration")
	channels := map[string]bool{}
	for _, r := range rows {
		channels[r["channel_name"]] = cmp.Or(r["assign_gtids_to_anonymous_transactions_type"], "OFF") != "OFF"
	}
	return channels, err
}

var ownerPattern = regexp.MustCompile(`#\d+`)

func (s *mysqlSession) source(ctx context.Context) (*mysqlSource, error) {
	source := &mysqlSource{uuid: s.variables["server_uuid"], id: s.variables["server_id"], address: s.address,
		logBin: s.variables["log_bin"] == "ON", gtidMode: s.variables["gtid_mode"]}
	source.retention, source.retentionSetting = retentionOf(s.variables)
	// SHOW VARIABLES would cut long sets short. A transaction goes from owned to executed, so that is the order to read in.
	for _, variable := range []struct {
		name string
		into *GTIDSet
	}{{"gtid_owned", &source.committing}, {"gtid_executed", &source.executed}, {"gtid_purged", &source.purged}} {
		rows, err := s.query(ctx, "SELECT @@GLOBAL."+variable.name+" AS gtids, UNIX_TIMESTAMP() AS now")
		if err != nil {
			return nil, err
		}
		if len(rows) != 1 {
			return nil, s.failed("read", errors.New("no value for "+variable.name))
		}
		if *variable.into, err = ParseGTIDSet(ownerPattern.ReplaceAllString(rows[0]["gtids"], "")); err != nil {
			return nil, s.failed("read", err)
		}
		source.now = time.Unix(number(rows[0]["now"]), 0)
	}
	if !source.logBin {
		return source, nil
	}
	rows, err := s.query(ctx, "SHOW BINARY LOGS")
	if err != nil && !errors.Is(err, errDenied) {
		return nil, err
	}
	for _, r := range rows {
		source.logs = append(source.logs, logEnd(r))
	}
	return source, nil
}

// logEnd reads a row of SHOW BINARY LOGS. An encrypted log has a header that its size counts and positions do not.
func logEnd(r row) position {
	const encryptionHeader = 512
	end := position{r["log_name"], number(r["file_size"])}
	if r["encrypted"] == "Yes" {
		end.offset = max(end.offset-encryptionHeader, 0)
	}
	return end
}

func retentionOf(variables row) (retention time.Duration, setting string) {
	const inSeconds, inDays, purges = "binlog_expire_logs_seconds", "expire_logs_days", "binlog_expire_logs_auto_purge"
	switch {
	case variables[purges] == "OFF":
		return 0, purges
	case number(variables[inDays]) > 0 && number(variables[inSeconds]) == 0, variables[inSeconds] == "":
		return time.Duration(number(variables[inDays])) * 24 * time.Hour, inDays
	}
	return time.Duration(number(variables[inSeconds])) * time.Second, inSeconds
}
