package replica

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	grantMonitor  = "GRANT pg_monitor"
	grantReadFile = "GRANT EXECUTE ON FUNCTION pg_read_file(text, bigint, bigint, boolean)"
)

// checkPostgres reads the standby, the source, and the standby again, for the reason that checkMySQL does.
func checkPostgres(ctx context.Context, replicaTarget, sourceTarget *target, options Options) (result *Result, err error) {
	var sourceConfig *pgconn.Config
	if sourceTarget != nil {
		if sourceConfig, err = postgresConfig(sourceTarget); err != nil {
			return nil, err
		}
	}
	if replicaTarget == nil {
		return checkSlot(ctx, sourceConfig, options, nil)
	}
	replicaConfig, err := postgresConfig(replicaTarget)
	if err != nil {
		return nil, err
	}
	replica, err := openPostgres(ctx, replicaRole, replicaConfig, options.Timeout)
	switch {
	case err != nil && options.Slot != "":
		return checkSlot(ctx, sourceConfig, options, []Note{{ReplicaUnread, err.Error()}})
	case errors.As(err, &unreachableError{}):
		return nil, fmt.Errorf("%w\n%s", err, shutDownAdvice(ctx, sourceConfig, options))
	case err != nil:
		return nil, err
	}
	defer replica.close(ctx)
	result = &Result{Engine: PostgreSQL, Replica: replica.server()}
	pair := postgresPair{noSource: Note{Kind: NoSource}, maxLag: options.MaxLag}
	if pair.first, err = replica.status(ctx); err != nil {
		return nil, err
	}
	if sourceConfig != nil {
		if pair.source, result.Source, err = readPostgresSource(ctx, sourceConfig, options); err != nil {
			pair.noSource = Note{SourceUnread, err.Error()}
		}
	}
	if err := pair.checkRoles(result, options.Slot); err != nil {
		return nil, err
	}
	pair, err = watch(ctx, options.Watch, func() (postgresPair, error) {
		latest, err := replica.status(ctx)
		pair.postgresServer = latest
		return pair, err
	}, postgresPair.settled)
	if err != nil {
		return nil, err
	}
	if err := replica.addFiles(ctx, pair.postgresServer); err != nil {
		return nil, err
	}
	if pair.source != nil && pair.streaming() && !pair.attached() {
		if err := pair.recheckReceiver(ctx, replica, sourceConfig, options); err != nil {
			return nil, err
		}
	}
	result.Verdicts = []Verdict{pair.judge()}
	return result, nil
}

// recheckReceiver looks again at one that the source did not show. It may have connected since. Or it is one that the
// source turns away, which says "streaming" for a moment at each try.
func (p postgresPair) recheckReceiver(ctx context.Context, replica *postgresSession, sourceConfig *pgconn.Config, options Options) error {
	if again, _, err := readPostgresSource(ctx, sourceConfig, options); err == nil { // else it stays unconfirmed
		p.source.Senders, p.source.Slots = again.Senders, again.Slots
	}
	if p.attached() {
		return nil
	}
	ended := func(latest *postgresServer) bool { return !latest.streaming() || latest.Receiver.PID != p.Receiver.PID }
	latest, err := watch(ctx, options.Watch, func() (*postgresServer, error) { return replica.status(ctx) }, ended)
	if err == nil && ended(latest) {
		p.Receiver = nil
	}
	return err
}

func readPostgresSource(ctx context.Context, config *pgconn.Config, options Options) (*postgresServer, *Server, error) {
	session, err := openPostgres(ctx, sourceRole, config, options.Timeout)
	if err != nil {
		return nil, nil, err
	}
	defer session.close(ctx)
	source, err := session.status(ctx)
	if err == nil {
		err = session.addFiles(ctx, source)
	}
	if err != nil {
		return nil, nil, err
	}
	return source, session.server(), nil
}

// checkRoles refuses servers that are not a standby and its source, and never were.
func (p postgresPair) checkRoles(result *Result, slotName string) error {
	replica, source := p.first, p.source
	switch {
	case source != nil && source.System != replica.System:
		return fmt.Errorf("%s is not this replica's source: its system identifier is %s, and the replica's is %s\nlogical replication is not supported",
			result.Source.Address, source.System, replica.System)
	case source != nil && source.Started == replica.Started:
		return errors.New("the replica and the source are the same server")
	case !replica.Standby && source == nil:
		return fmt.Errorf("%s is not a replica: it is not in recovery\nit is a primary, or a standby that was promoted; logical replication is not supported", result.Replica.Address)
	case !replica.Standby && source.Standby:
		return fmt.Errorf("%s is not a replica: it is a primary, and %s is a standby\nare the replica and the source swapped?", result.Replica.Address, result.Source.Address)
	case slotName != "" && slotName != replica.SlotName:
		return fmt.Errorf("the standby's primary_slot_name is %q, not %q\nleave out --slot to judge it by its own settings", replica.SlotName, slotName)
	}
	return nil
}
