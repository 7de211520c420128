package replica

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-sql-driver/mysql"
)

const (
	grantClient       = "GRANT REPLICATION CLIENT ON *.*"
	grantStatusTables = "GRANT SELECT ON performance_schema.replication_connection_status"
	grantApplierTable = "GRANT SELECT ON performance_schema.replication_applier_configuration"
)

// checkMySQL reads the replica, the source, and the replica again. Both move on meanwhile, so only the first
// reading shows that the replica is ahead, and only the last that it is behind.
func checkMySQL(ctx context.Context, replicaTarget, sourceTarget *target, options Options) (*Result, error) {
	replicaConfig, err := mysqlConfig(replicaTarget)
	var sourceConfig *mysql.Config
	if err == nil && sourceTarget != nil {
		sourceConfig, err = mysqlConfig(sourceTarget)
	}
	if err != nil {
		return nil, err
	}
	replica, err := openMySQL(ctx, replicaRole, replicaConfig, options.Timeout)
	if err != nil {
		return nil, err
	}
	defer replica.close()
	result := &Result{Engine: MySQL, Replica: replica.server(), OldTerms: replica.oldTerms}
	first, err := replica.channels(ctx)
	if errors.Is(err, errDenied) {
		result.Verdicts = []Verdict{{State: Unknown, Reason: StatusHidden, Gaps: []Note{{ReplicaGrant, grantClient}}}}
		return result, nil
	} else if err != nil {
		return nil, err
	}
	common := mysqlPair{noSource: Note{Kind: NoSource}, replicaUUID: replica.variables["server_uuid"], sole: len(first) == 1,
		replicaID: replica.variables["server_id"], gtidMode: replica.variables["gtid_mode"],
		relayRecovery: replica.variables["relay_log_recovery"], maxLag: options.MaxLag}
	if first, err = chooseChannels(first, replica.address, options.Channel); err != nil {
		return nil, err
	}
	if sourceConfig != nil {
		if common.source, result.Source, err = readMySQLSource(ctx, sourceConfig, options); err != nil {
			common.noSource = Note{SourceUnread, err.Error()}
		} else if err := checkMySQLSource(common.source, common.replicaUUID, first); err != nil {
			return nil, err
		}
	}
	pairs, err := watch(ctx, options.Watch,
		func() ([]mysqlPair, error) { return replica.pairs(ctx, common, first) },
		func(pairs []mysqlPair) bool { return !slices.ContainsFunc(pairs, mysqlPair.unsettled) })
	if err != nil {
		return nil, err
	}
	received, err := replica.lastReceived(ctx)
	if err != nil && !errors.Is(err, errDenied) {
		return nil, err
	}
	receivedHidden := err != nil
	assigning, err := replica.assigningGTIDs(ctx)
	if err != nil && !errors.Is(err, errDenied) {
		return nil, err
	}
	for _, pair := range pairs {
		pair.lastReceived, pair.lastReceivedHidden = received[pair.name], receivedHidden
		pair.assignsGTIDs, pair.assignsGTIDsHidden = assigning[pair.name], err != nil
		result.Verdicts = append(result.Verdicts, pair.judge())
	}
	return result, nil
}

func (s *mysqlSession) pairs(ctx context.Context, common mysqlPair, first []channel) (pairs []mysqlPair, err error) {
	latest, err := s.channels(ctx)
	if err != nil {
		return nil, err
	}
	for _, c := range first {
		i := slices.IndexFunc(latest, func(other channel) bool { return other.name == c.name })
		if i < 0 {
			return nil, fmt.Errorf("channel %q was removed while it was read", c.name)
		}
		common.first, common.channel = c, latest[i]
		pairs = append(pairs, common)
	}
	return pairs, nil
}

func chooseChannels(channels []channel, address string, wanted *string) ([]channel, error) {
	if len(channels) == 0 {
		return nil, fmt.Errorf("%s is not a replica: it has no replication channel\nare the replica and the source swapped? Group Replication is not supported", address)
	}
	if wanted == nil {
		return channels, nil
	}
	var names []string
	for _, c := range channels {
		if strings.EqualFold(c.name, *wanted) {
			return []channel{c}, nil
		}
		names = append(names, strconv.Quote(c.name))
	}
	return nil, fmt.Errorf("the replica has no channel %q\nit has %s", *wanted, strings.Join(names, ", "))
}

func readMySQLSource(ctx context.Context, config *mysql.Config, options Options) (*mysqlSource, *Server, error) {
	session, err := openMySQL(ctx, sourceRole, config, options.Timeout)
	if err != nil {
		return nil, nil, err
	}
	defer session.close()
	source, err := session.source(ctx)
	if err != nil {
		return nil, nil, err
	}
	return source, session.server(), nil
}

// checkMySQLSource refuses a source that no channel can be following.
func checkMySQLSource(source *mysqlSource, replicaUUID string, channels []channel) error {
	if source.uuid == replicaUUID {
		return errors.New("the replica and the source have the same server UUID\nthey are one server, or one was copied from the other with its auto.cnf")
	}
	var followed []string
	for _, c := range channels {
		if c.sourceUUID == "" || source.feeds(c) {
			return nil
		}
		followed = append(followed, c.sourceUUID+" at "+c.sourceAddress)
	}
	return fmt.Errorf("%s is not this replica's source: its server UUID is %s\nthe replica follows %s", source.address, source.uuid, strings.Join(followed, ", and "))
}

// feeds says that the channel gets its changes from this server, or will when it starts.
func (s *mysqlSource) feeds(c channel) bool {
	if c.sourceUUID == s.uuid {
		return true
	}
	// The UUID is that of the last connection. After a failover, the address leads to another server, whose GTIDs
	// mean the same but whose positions do not.
	return c.sourceAddress == s.address && c.receiver != "Yes" && (c.sourceUUID == "" || c.autoPosition)
}
