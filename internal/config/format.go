package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/squall-k8s/squall/internal/declared"
	"github.com/squall-k8s/squall/internal/timing"
)

// parser gathers the documents of one file.
type parser struct {
	declared.Settings
	files fileReader
}

func (p *parser) root() shape {
	return record(
		optional("version", version(), "The version of this format."),
		optional("timings", p.timings(), "Delays and thresholds, where they are not the defaults and no flag shows them."),
		optional("domains", p.domains(), "The ways in which machines fail together, by kind, such as hypervisor, rack or site."),
		optional("external", p.machines(), "Machines outside the cluster that it relies on, by name."),
		optional("consoles", p.consoles(), "How to reach machines when the cluster cannot help, by target, for the handbook."),
		optional("repair", p.repair(), "Which dead nodes are replaced with no one's help. Without this key, squall tells it from the cluster."),
		optional("targets", p.targets(), "How long workloads may be down after one failure."),
		optional("backups", p.backups(), "How old the last copy of a claim may be."),
		optional("etcdBackups", p.etcdBackups(), "How long ago etcd may last have been saved, and restored, for check --etcd-backups."),
		optional("waivers", p.waivers(), "Findings that have been accepted."),
		optional("topology", p.topology(), "The nodes that manifests are judged on when there is no cluster, such as 3x2 or 3x4,cpu=8,memory=32Gi."),
		optional("profiles", profiles(&p.Profiles), "Profiles that come before the built-in ones."),
	)
}

// finish does what needs the whole file, since a name may be used before it is declared.
func (p *parser) finish() error {
	slices.SortFunc(p.Domains, func(a, b declared.DomainKind) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortFunc(p.Machines, func(a, b declared.Machine) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortFunc(p.Consoles, func(a, b declared.Console) int { return cmp.Compare(a.Target, b.Target) })
	return checkMembers(&p.Settings)
}

func (p *parser) topology() shape {
	return scalar(func(text string) (err error) {
		p.Topology, err = declared.ParseTopology(text)
		return err
	})
}

func version() shape {
	s := scalar(func(text string) error {
		if text != strconv.Itoa(Version) {
			return fmt.Errorf("this squall reads version %d of the format", Version)
		}
		return nil
	})
	s.schema.Type = []string{"integer", "string"}
	return s
}

func (p *parser) timings() shape {
	var fields []field
	for _, setting := range timing.Settings() {
		description := "No flag shows this. The configuration page gives its meaning and default."
		if setting.Flag != "" {
			description = "The control plane's --" + setting.Flag + ", which wins where squall can see it."
		}
		fields = append(fields, optional(setting.Key, scalar(func(value string) error {
			if err := setting.Check(value); err != nil {
				return err
			}
			if _, twice := p.Timings[setting.Key]; twice {
				return errors.New("an earlier document sets it too")
			}
			put(&p.Timings, setting.Key, value)
			return nil
		}), description))
	}
	return record(fields...)
}

func put(m *map[string]string, key, value string) {
	if *m == nil {
		*m = map[string]string{}
	}
	(*m)[key] = value
}
