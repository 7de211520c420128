// Package metrics reads the vitals of etcd members and API servers from Prometheus text, in files or at URLs.
package metrics

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/userfile"
	"github.com/squall-k8s/squall/internal/vitals"
	"github.com/squall-k8s/squall/internal/workers"
)

// The defaults of Options.
const (
	DefaultTimeout  = 30 * time.Second
	DefaultMaxBytes = 512 << 20
)

// parallelism is enough for a whole control plane that does not answer to cost one timeout.
const parallelism = 16

// Options apply to URLs.
type Options struct {
	// CACert is a PEM file of authorities to trust in place of the system's.
	CACert string
	// Cert and Key are the PEM files of a client certificate. Give both or neither.
	Cert, Key string
	// Timeout bounds each URL, from connecting to the last byte. Zero means DefaultTimeout.
	Timeout time.Duration
	// MaxBytes bounds each answer, after decompression. Zero means DefaultMaxBytes.
	MaxBytes int64
}

// Read reads each source, which is an http or https URL, or else a path. What cannot be read is a problem, and
// the rest goes on. An error means that a path does not exist, that a URL or a TLS option is unusable, or that
// ctx ended. The order of the sources does not matter, and no userinfo or query of a URL is in any result.
func Read(ctx context.Context, sources []string, options Options) (vitals.Readings, []object.Problem, error) {
	sources = slices.Compact(slices.Sorted(slices.Values(sources)))
	located := make([]source, len(sources))
	for i, given := range sources {
		var err error
		if located[i], err = locate(given); err != nil {
			return vitals.Readings{}, nil, fmt.Errorf("read metrics from %s: %w", redact(given), err)
		}
	}
	web, err := newFetcher(options)
	if err != nil {
		return vitals.Readings{}, nil, err
	}

	texts := make([]text, len(located))
	group, _ := workers.New(ctx, parallelism)
	for i, s := range located {
		group.Go(func() error {
			if s.url != nil {
				texts[i] = web.fetch(ctx, s.url)
			} else {
				texts[i] = readFile(ctx, s.name)
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return vitals.Readings{}, nil, err
	}
	readings, problems := combine(located, texts)
	return readings, problems, nil
}

func readFile(ctx context.Context, path string) text {
	file, err := os.Open(path)
	if err != nil {
		return failed(userfile.Cause(err))
	}
	defer file.Close()
	// A file's own time is that of its last copy or checkout, so it does not date the scrape.
	return parse(ctx, file, time.Time{}, userfile.Cause)
}

// combine names what each source held.
func combine(sources []source, texts []text) (all vitals.Readings, problems []object.Problem) {
	for i, t := range texts {
		source := sources[i].name
		for _, m := range t.Etcd {
			m.Name, m.Source = cmp.Or(m.Name, source), source
			all.Etcd = append(all.Etcd, m)
		}
		for _, s := range t.APIServers {
			s.Name, s.Source = cmp.Or(s.Name, source), source
			all.APIServers = append(all.APIServers, s)
		}
		for _, p := range t.problems {
			p.Source = source
			problems = append(problems, p)
		}
	}
	numberNamesakes(all.Etcd, func(m *vitals.EtcdMember) *string { return &m.Name })
	numberNamesakes(all.APIServers, func(s *vitals.APIServer) *string { return &s.Name })
	return all, problems
}

// numberNamesakes adds #1, #2 and so on to the names that several items share.
func numberNamesakes[T any](items []T, nameOf func(*T) *string) {
	bearers, last := map[string]int{}, map[string]int{}
	for i := range items {
		bearers[*nameOf(&items[i])]++
	}
	for i := range items {
		name := nameOf(&items[i])
		for shared := *name; *name == shared && bearers[shared] > 1; {
			last[shared]++
			if numbered := shared + "#" + strconv.Itoa(last[shared]); bearers[numbered] == 0 {
				*name = numbered
			}
		}
	}
}
