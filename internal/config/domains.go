package config

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/squall-k8s/squall/internal/declared"
)

var (
	kindName = regexp.MustCompile(`^[a-z][a-z0-9-]{0,62}$`)
	// A name is typed as an argument, and printed as it is.
	plainName = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN._-]*$`)
)

func checkKind(kind string) error {
	if slices.Contains([]string{"node", "zone", "label", "external", "all", "workers"}, kind) {
		return fmt.Errorf("%q already has a meaning in targets; give this kind of domain another name", kind)
	}
	if !kindName.MatchString(kind) {
		return fmt.Errorf("%.60q cannot name a kind of domain; use lower-case letters, digits and dashes, as in power-feed", kind)
	}
	return nil
}

func checkName(name string) error {
	if !plainName.MatchString(name) || utf8.RuneCountInString(name) > validation.DNS1123SubdomainMaxLength {
		return fmt.Errorf("%.60q cannot be a name; use letters and digits, with dots, dashes or underscores between them", name)
	}
	return nil
}

// declareOnce finds a name that two documents declare. Within one, it would be a repeated key.
type declareOnce map[string]int

func (seen declareOnce) add(name string, line int) error {
	if first, twice := seen[name]; twice {
		return errorAt(line, "%s is declared twice, first on line %d", name, first)
	}
	seen[name] = line
	return nil
}

func (p *parser) domains() shape {
	seen := declareOnce{}
	return table(checkKind, func(name string, line int) shape {
		kind := declared.DomainKind{Name: name, Line: line}
		domains := map[string]declared.Domain{}
		return record(
			optional("label", text(&kind.Label, checkLabelKey), "A node label. Each of its values is a domain."),
			optional("proxmox", p.proxmox(domains),
				"A file saved from `pvesh get /cluster/resources --output-format json`, relative to this one. Each host in it is a domain."),
			optional("members", domainMembers(domains), "The members of each domain, by its name."),
		).then(func(int) error {
			if kind.Label == "" && len(domains) == 0 {
				return errorAt(line, "%s has no domains; give it label, proxmox or members", name)
			}
			for _, name := range slices.Sorted(maps.Keys(domains)) {
				domain := domains[name]
				domain.Name = name
				kind.Domains = append(kind.Domains, domain)
			}
			p.Domains = append(p.Domains, kind)
			return seen.add(name, line)
		})
	})
}

func domainMembers(domains map[string]declared.Domain) shape {
	return table(checkName, func(name string, _ int) shape {
		domain := domains[name]
		return members(&domain.Members).then(func(int) error {
			domains[name] = domain
			return nil
		})
	})
}

func (p *parser) proxmox(domains map[string]declared.Domain) shape {
	var file string
	return text(&file).then(func(int) error {
		saved, err := p.files(file, maxProxmoxBytes)
		if err != nil {
			return err
		}
		hosts, err := parseProxmox(saved)
		if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		for host, guests := range hosts {
			domains[host] = declared.Domain{Members: domains[host].Members, Guests: guests}
		}
		return nil
	})
}

func (p *parser) repair() shape {
	var repair declared.Repair
	return record(
		required("nodes", members(&repair.Nodes), "The nodes that are replaced, written as the members of a domain are, or [] for none."),
	).then(func(int) error {
		if p.Repair != nil {
			return errors.New("an earlier document sets it too")
		}
		for _, member := range repair.Nodes {
			if strings.HasPrefix(member.Target, "external/") {
				return errorAt(member.Line, "%s is not a node, and only nodes are repaired", member.Target)
			}
		}
		p.Repair = &repair
		return nil
	})
}
