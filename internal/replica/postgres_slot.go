package replica

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// slotView is a source's view of a standby that was not asked.
type slotView struct {
	*postgresServer
	name string
	// goal is where the source's WAL ended when it was first read, and began how far the standby had replayed then.
	goal, began lsn
	maxLag      time.Duration
}

func checkSlot(ctx context.Context, config *pgconn.Config, options Options, gaps []Note) (*Result, error) {
	source, err := openPostgres(ctx, sourceRole, config, options.Timeout)
	if err != nil {
		return nil, err
	}
	defer source.close(ctx)
	view := slotView{name: options.Slot, maxLag: options.MaxLag}
	view, err = watch(ctx, options.Watch, func() (slotView, error) {
		latest, err := source.status(ctx)
		if view.postgresServer = latest; err == nil && view.goal == 0 {
			view.goal = latest.end()
			if sender := view.sender(); sender != nil {
				view.began = sender.Replayed
			}
		}
		return view, err
	}, slotView.settled)
	if err == nil {
		err = source.addFiles(ctx, view.postgresServer)
	}
	if err != nil {
		return nil, err
	}
	if held := view.slot(view.name); held != nil && held.Type != "physical" {
		return nil, fmt.Errorf("slot %s is %s, and only physical replication is supported", held.Name, held.Type)
	}
	verdict := view.judge()
	verdict.Gaps = append(verdict.Gaps, gaps...)
	return &Result{Engine: PostgreSQL, Source: source.server(), Verdicts: []Verdict{verdict}}, nil
}

// shutDownAdvice names the slots that a standby which does not answer may have. It picks none, as nothing on the
// source tells whose a slot is.
func shutDownAdvice(ctx context.Context, config *pgconn.Config, options Options) string {
	const general = "a standby that is shut down can be judged by its slot, with --source and --slot"
	if config == nil {
		return general
	}
	source, _, err := readPostgresSource(ctx, config, options)
	if err != nil {
		return general
	}
	var flags []string
	for _, held := range source.Slots {
		if held.Type == "physical" && held.PID == 0 {
			flags = append(flags, "--slot "+held.Name)
		}
	}
	if flags == nil {
		return "if it is shut down, start it and check again: the source has no idle slot to tell how far it got"
	}
	return "if it is shut down, judge it by its slot on the source: add " + strings.Join(flags, " or ")
}

func (s slotView) sender() *walSender {
	held := s.slot(s.name)
	if i := slices.IndexFunc(s.Senders, func(sender walSender) bool { return held != nil && sender.PID == held.PID }); i >= 0 {
		return &s.Senders[i]
	}
	return nil
}

func (s slotView) settled() bool {
	sender := s.sender()
	return sender == nil || sender.State == "" || sender.Replayed >= s.goal
}

func (s slotView) judge() Verdict {
	v := Verdict{Slot: s.name}
	held, sender := s.slot(s.name), s.sender()
	v.saw(sourceRole, "written up to", s.end().String())
	held.describe(&v)
	if held == nil {
		var names []string
		for _, other := range s.Slots {
			names = append(names, other.Name)
		}
		v.saw(sourceRole, "slots", strings.Join(names, ", "))
		v.conclude(Unknown, SlotMissing, false)
		return v
	}
	kept, known := false, false
	if held.Restart != 0 {
		kept, known = s.keeps(&v, held.Restart, held)
	}
	if kept {
		v.Margin = s.margin(held.Restart, held)
	}
	switch lost := held.Status == "lost"; {
	case lost && kept:
		v.conclude(Blocked, SlotLost, true)
	case lost && held.Restart != 0 && !known: // it was given up for being idle, and its WAL may be there
		v.lacks(SourceGrant, grantMonitor)
		v.conclude(Unknown, SlotLost, false)
	case (lost || known && !kept) && s.Archives:
		v.conclude(Unknown, NeedsArchive, false)
	case lost || known && !kept:
		v.conclude(NeedsRebuild, Purged, false)
	case held.Restart == 0:
		v.conclude(Unknown, SlotUnused, false)
	case sender == nil:
		v.assume(SameSlot)
		v.conclude(CanResume, Disconnected, kept)
	default:
		s.judgeSender(&v, sender, kept)
	}
	return v
}

// judgeSender calls healthy only a standby that was seen to move, as replay_lag stands still when replay does.
func (s slotView) judgeSender(v *Verdict, sender *walSender, proven bool) {
	v.saw(sourceRole, "replay_lsn", sender.Replayed.String())
	switch {
	case sender.State == "":
		v.lacks(SourceGrant, grantMonitor)
		v.conclude(Unknown, StatusHidden, proven)
	case sender.Replayed >= s.goal:
		v.Lag = new(time.Duration(0))
		v.conclude(Healthy, Following, proven)
	case sender.Replayed > s.began && sender.Lag != nil && seconds(*sender.Lag) <= s.maxLag:
		v.Lag = new(seconds(*sender.Lag))
		v.conclude(Healthy, Following, proven)
	default:
		if sender.Lag != nil && seconds(*sender.Lag) > s.maxLag {
			v.Lag = new(seconds(*sender.Lag))
		}
		v.conclude(Lagging, Behind, proven)
	}
}
