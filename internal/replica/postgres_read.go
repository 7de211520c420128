package replica

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
)

// postgresServer is what a primary or a standby says of itself. Times are in seconds.
type postgresServer struct {
	System, Started         string
	Standby, Paused         bool
	Flushed, Redo           lsn
	Received, Replayed      lsn
	ReplayAge               *float64
	ControlTimeline         uint32
	FlushedFile             string
	SegmentSize             lsn `json:"-"`
	SegmentBytes, KeepBytes int64
	Delay, IdleSlotTimeout  float64
	// AwaitsDelay says that replay is waiting out recovery_min_apply_delay, and so is on time.
	AwaitsDelay bool
	// AwaitsWAL says that replay has used up what was received.
	AwaitsWAL bool
	SlotName  string
	// HasUpstream says that primary_conninfo is set, and is nil if the user may not know. No command or connection
	// setting is ever fetched, as they hold passwords.
	HasUpstream                   *bool
	Restores, Archives, HasTarget bool
	TargetTimeline                string
	Receiver                      *walReceiver
	Senders                       []walSender
	Slots                         []slot
	// address is the one that the user gave.
	address string
	// segments is nil if the user may not list them, and history if it may not read that.
	segments []segment
	history  history
}

// walReceiver has an empty Status if the user may not see it.
type walReceiver struct {
	Status, Host, Name, FallbackName string
	PID, Port                        int
	Timeline                         uint32
}

func (r *walReceiver) upstream() string { return net.JoinHostPort(r.Host, strconv.Itoa(r.Port)) }

type walSender struct {
	PID         int
	Name, State string
	Replayed    lsn
	Lag         *float64
}

type slot struct {
	Name    string   `json:"slot_name"`
	Type    string   `json:"slot_type"`
	PID     int      `json:"active_pid"`
	Restart lsn      `json:"restart_lsn"`
	Status  string   `json:"wal_status"`
	Safe    *int64   `json:"safe_wal_size"`
	Idle    *float64 `json:"idle"`
}

// statusQuery runs on PostgreSQL 13 to 18, for any user. It reaches newer columns through JSON.
const statusQuery = `SELECT json_build_object(
	'System', (SELECT system_identifier::text FROM pg_control_system()),
	'Started', extract(epoch FROM pg_postmaster_start_time())::text,
	'Standby', pg_is_in_recovery(),
	'Paused', CASE WHEN pg_is_in_recovery() THEN pg_is_wal_replay_paused() END,
	'Flushed', CASE WHEN NOT pg_is_in_recovery() THEN pg_current_wal_flush_lsn() END,
	'FlushedFile', CASE WHEN NOT pg_is_in_recovery() THEN pg_walfile_name(pg_current_wal_flush_lsn()) END,
	'Redo', (SELECT redo_lsn FROM pg_control_checkpoint()),
	'Received', pg_last_wal_receive_lsn(),
	'Replayed', pg_last_wal_replay_lsn(),
	'ReplayAge', extract(epoch FROM now() - pg_last_xact_replay_timestamp()),
	'ControlTimeline', greatest((SELECT timeline_id FROM pg_control_checkpoint()), (SELECT min_recovery_end_timeline FROM pg_control_recovery())),
	'SegmentBytes', pg_size_bytes(current_setting('wal_segment_size')),
	'KeepBytes', pg_size_bytes(current_setting('wal_keep_size')),
	'Delay', (SELECT setting::float8 / 1000 FROM pg_settings WHERE name = 'recovery_min_apply_delay'),
	'IdleSlotTimeout', (SELECT setting::float8 FROM pg_settings WHERE name = 'idle_replication_slot_timeout'),
	'AwaitsDelay', EXISTS (SELECT FROM pg_stat_activity WHERE wait_event = 'RecoveryApplyDelay'),
	'AwaitsWAL', EXISTS (SELECT FROM pg_stat_activity WHERE wait_event = 'RecoveryWalStream'),
	'SlotName', current_setting('primary_slot_name'),
	'HasUpstream', (SELECT setting <> '' FROM pg_settings WHERE name = 'primary_conninfo'),
	'Restores', current_setting('restore_command') <> '',
	'Archives', current_setting('archive_mode') <> 'off',
	'HasTarget', EXISTS (SELECT FROM pg_settings WHERE name ~ '^recovery_target(_lsn|_name|_time|_xid)?$' AND setting <> ''),
	'TargetTimeline', current_setting('recovery_target_timeline'),
	'Receiver', (SELECT json_build_object('PID', pid, 'Status', status, 'Host', sender_host, 'Port', sender_port, 'Timeline', received_tli,
		'Name', substring(conninfo FROM ' application_name=''?([A-Za-z0-9_.-]*)'),
		'FallbackName', substring(conninfo FROM ' fallback_application_name=''?([A-Za-z0-9_.-]*)')) FROM pg_stat_wal_receiver),
	'Senders', (SELECT json_agg(json_build_object('PID', pid, 'Name', application_name, 'State', state, 'Replayed', replay_lsn,
		'Lag', extract(epoch FROM replay_lag))) FROM pg_stat_replication),
	'Slots', (SELECT json_agg(to_jsonb(s) || jsonb_build_object('idle', extract(epoch FROM now() - (to_jsonb(s) ->> 'inactive_since')::timestamptz))
		ORDER BY slot_name) FROM pg_replication_slots s))`

func (s *postgresSession) status(ctx context.Context) (*postgresServer, error) {
	server := &postgresServer{address: s.address}
	if err := selectJSON(ctx, s, statusQuery, server); err != nil {
		return nil, err
	}
	if server.SegmentBytes <= 0 {
		return nil, s.failed("read", errors.New("no wal_segment_size"))
	}
	server.SegmentSize = lsn(server.SegmentBytes)
	return server, nil
}

// addFiles reads what pg_wal tells, as far as the user may.
func (s *postgresSession) addFiles(ctx context.Context, server *postgresServer) error {
	var names []string
	if err := selectJSON(ctx, s, "SELECT coalesce(json_agg(name), '[]') FROM pg_ls_waldir()", &names); err != nil && !errors.Is(err, errDenied) {
		return err
	}
	for _, name := range names {
		if file, ok := parseSegment(name, server.SegmentSize); ok {
			server.segments = append(server.segments, file)
		}
	}
	if server.timeline() == 1 {
		return nil
	}
	var text string
	query := fmt.Sprintf("SELECT to_json(coalesce(pg_read_file('pg_wal/%08X.history', 0, 1048576, true), ''))", server.timeline())
	err := selectJSON(ctx, s, query, &text)
	if err != nil && !errors.Is(err, errDenied) {
		return err
	}
	if text != "" {
		if server.history, err = parseHistory(text); err != nil {
			return s.failed("read", err)
		}
	}
	return nil
}

// end is how far its WAL goes.
func (p *postgresServer) end() lsn {
	if p.Standby {
		return max(p.Received, p.Replayed)
	}
	return p.Flushed
}

// timeline asks a standby's files and receiver too, as its control file learns of a switch only later.
func (p *postgresServer) timeline() uint32 {
	if file, ok := parseSegment(p.FlushedFile, p.SegmentSize); ok {
		return file.timeline
	}
	timeline := p.ControlTimeline
	if p.Receiver != nil {
		timeline = max(timeline, p.Receiver.Timeline)
	}
	for _, file := range p.segments {
		if file.start <= p.end() {
			timeline = max(timeline, file.timeline)
		}
	}
	return timeline
}

func (p *postgresServer) streaming() bool {
	return p.Receiver != nil && p.Receiver.Status == "streaming"
}

func (p *postgresServer) slot(name string) *slot {
	if i := slices.IndexFunc(p.Slots, func(s slot) bool { return s.Name == name }); i >= 0 {
		return &p.Slots[i]
	}
	return nil
}

func (p *postgresServer) segmentStart(at lsn) lsn { return at - at%p.SegmentSize }
