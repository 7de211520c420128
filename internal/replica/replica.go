// Package replica tells whether a MySQL or PostgreSQL replica can still catch up with its source. It reads both
// servers into plain values, and pure functions judge those.
package replica

import (
	"context"
	"errors"
	"time"
)

// Engine is a kind of database server.
type Engine string

// The engines.
const (
	MySQL      Engine = "mysql"
	PostgreSQL Engine = "postgresql"
)

// Options say what to judge.
type Options struct {
	// Replica and Source are URLs, and may hold passwords. Source may be empty, or Replica if there is a Slot.
	Replica, Source string
	// Slot is the PostgreSQL slot by which to judge a standby that cannot be asked.
	Slot string
	// Channel is the one MySQL channel to judge, or nil for all. The default channel's name is empty.
	Channel *string
	// MaxLag is the most that a healthy replica trails by.
	MaxLag time.Duration
	// Watch is how long a replica gets to reach the point at which its source was.
	Watch time.Duration
	// Timeout bounds each connection and each query.
	Timeout time.Duration
}

// Result is the verdict on each of a replica's channels. PostgreSQL has one.
type Result struct {
	Engine Engine
	// Replica and Source are nil if they were not read.
	Replica, Source *Server
	// OldTerms says that the replica knows START SLAVE and not START REPLICA.
	OldTerms bool
	Verdicts []Verdict
}

// Server is one that was read.
type Server struct{ Address, Version string }

// Check reads the servers that options name, and no others. No error and no result holds a password.
func Check(ctx context.Context, options Options) (*Result, error) {
	replica, err := parseTarget(replicaRole, options.Replica)
	if err != nil {
		return nil, err
	}
	source, err := parseTarget(sourceRole, options.Source)
	if err != nil {
		return nil, err
	}
	switch {
	case replica == nil && (source == nil || options.Slot == ""):
		return nil, errors.New("no replica was named\ngive its URL, or for a PostgreSQL standby that is shut down, --source and --slot")
	case source == nil && options.Slot != "":
		return nil, errors.New("--slot needs --source, as that is where the slot is")
	case replica != nil && source != nil && replica.engine != source.engine:
		return nil, errors.New("one URL is for MySQL and the other for PostgreSQL")
	case source != nil && source.engine == MySQL && options.Slot != "":
		return nil, errors.New("--slot is for PostgreSQL; MySQL keeps no record of a replica that is away")
	case replica != nil && replica.engine == MySQL:
		return checkMySQL(ctx, replica, source, options)
	case options.Channel != nil:
		return nil, errors.New("--channel is for MySQL")
	}
	return checkPostgres(ctx, replica, source, options)
}

// watch reads once, and again until what it reads is settled or the time is up. One look cannot tell a replica
// that is a moment behind from one whose connection is dead.
func watch[T any](ctx context.Context, limit time.Duration, read func() (T, error), settled func(T) bool) (T, error) {
	deadline := time.Now().Add(limit)
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, 500*time.Millisecond) {
		seen, err := read()
		if err != nil || settled(seen) || !time.Now().Before(deadline) {
			return seen, err
		}
		select {
		case <-ctx.Done():
			return seen, ctx.Err()
		case <-time.After(min(pause, time.Until(deadline))):
		}
	}
}

func seconds(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }
