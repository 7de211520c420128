package config

import (
	"fmt"
	"strings"
	"testing"
)

func refuses(t *testing.T, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.90q gave %v, want %q", text, err, want)
		}
	}
}

func TestRefusesBadYAML(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := range 25 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	refuses(t, map[string]string{
		"timing: {}":                              `line 1: unknown key "timing"; did you mean timings?`,
		"nonsense: {}":                            `line 1: unknown key "nonsense"; there are: version, timings, domains,`,
		"- timings":                               "line 1: want a mapping",
		"[a]: b":                                  "line 1: want a name as the key",
		"version: 2":                              "line 1: version: this squall reads version 1",
		"waivers: []\nwaivers: []":                `line 2: "waivers" is set twice, first on line 1`,
		"timings:\n\tpodStart: 1s":                "line 2: found character",
		"timings: {<<: fast}":                     "line 1: << merges only mappings",
		"timings: &a {podStart: *a}":              "line 1: it nests more than 32 deep, or an alias contains itself",
		"timings: &a {<<: *a}":                    "an alias contains itself",
		"timings: " + strings.Repeat("[", 20_000): "exceeded max depth",
		strings.Repeat("#", MaxBytes+1):           "larger than 1 MiB",
		bomb:                                      "with its aliases written out",
		"[&a " + strings.Repeat("x", MaxBytes/2) + strings.Repeat(", *a", 20) + "]": "with its aliases written out",
	})
}

func TestRefusesBadTimings(t *testing.T) {
	refuses(t, map[string]string{
		"timings:\n  podstart: 1s":                            `line 2: unknown key "podstart"; did you mean podStart?`,
		"timings:\n  podStart: 20":                            "line 2: podStart: want a duration",
		"timings:\n  podStart:":                               "line 2: podStart: want a duration",
		"timings:\n  podStart: [1s]":                          "line 2: podStart: want a duration",
		"timings:\n  podStop: 1s\n  podStop: 2s":              `line 3: "podStop" is set twice`,
		"timings: {podStop: 1s}\n---\ntimings: {podStop: 2s}": "line 3: podStop: an earlier document sets it too",
		"timings: fast":                                       "line 1: timings: want a mapping",
	})
}

func TestRefusesBadDomains(t *testing.T) {
	const rack = "domains:\n  rack:\n    members:\n      a: "
	cases := map[string]string{
		"domains: [rack]":                        "line 1: domains: want a mapping from names",
		"domains:\n  rack:":                      "line 2: rack has no domains",
		"domains:\n  My Rack: {label: a}":        `line 2: "My Rack" cannot name a kind`,
		"domains:\n  rack: {label: a=b}":         `line 2: label: "a=b" is not the key of a label`,
		"domains:\n  rack: {members: {a/b: []}}": `line 2: "a/b" cannot be a name`,
		"domains:\n  pve: {proxmox: gone.json}":  "line 2: proxmox: open gone.json",
		"domains:\n  pve: {proxmox: config.go}":  "line 2: proxmox: config.go: it is not a JSON list",

		rack + "w1":                          "line 4: a: want a list",
		rack + "[w1, node/w1]":               "line 4: this entry repeats one on line 4",
		rack + "[w1 w2]":                     "is not one member",
		rack + "[~]":                         "line 4: an entry of the list is empty",
		rack + "[7]":                         "line 4: want a string; put 7 in quotes",
		rack + `["w[1"]`:                     `line 4: "w[1" is a bad pattern`,
		rack + "[zone/]":                     "want KIND/NAME",
		rack + "[zone/eu-*]":                 "only the name of a node may hold wildcards",
		rack + "[label/pool]":                "want label/KEY=VALUE",
		rack + "[label/pool=a*]":             "want label/KEY=VALUE, with no wildcards",
		rack + "[nodes/w1]":                  `line 4: unknown kind "nodes"; did you mean node?`,
		rack + "[rack/b]":                    `line 4: unknown domain "rack/b"; did you mean rack/a?`,
		rack + "[external/nas]":              `line 4: unknown machine "external/nas"; none is declared`,
		rack + "[rack/a]":                    "line 4: rack/a contains itself: rack/a > rack/a",
		rack + "[rack/b]\n      b: [rack/a]": "line 5: rack/a contains itself: rack/a > rack/b > rack/a",
		rack + "[]\n      a: []":             `line 5: "a" is set twice`,
		rack + "[]\n---\n" + rack + "[]":     "line 7: rack is declared twice, first on line 2",
	}
	for _, kind := range []string{"node", "zone", "label", "external", "all", "workers"} {
		cases["domains:\n  "+kind+": {label: a}"] = fmt.Sprintf("line 2: %q already has a meaning", kind)
	}
	refuses(t, cases)
}

func TestRefusesBadMachinesAndRepair(t *testing.T) {
	refuses(t, map[string]string{
		"external:\n  nas: {hosts: [nas:2049]}":       "line 2: want a host's name or address alone",
		"external:\n  nas: {hosts: [https://nas/x]}":  "line 2: want a host's name or address alone",
		"external:\n  nas: {hosts: [a, A]}":           "line 2: this entry repeats",
		"external:\n  lb: {provides: [api_endpoint]}": `line 2: unknown duty "api_endpoint"; did you mean api-endpoint?`,
		"external:\n  db: {usedBy: [shop/web]}":       "line 2: want a mapping with the keys kind, namespace, name",
		"external: {nas: }\n---\nexternal: {nas: }":   "line 3: nas is declared twice",
		"repair:":                                         "line 1: repair: nodes is missing",
		"repair: {nodes: }":                               "line 1: repair: nodes is missing",
		"repair: {nodes: [rack/a]}":                       `line 1: unknown kind "rack"`,
		"repair: {nodes: [external/nas]}":                 "only nodes are repaired",
		"repair: {nodes: []}\n---\nrepair: {nodes: [w1]}": "line 3: repair: an earlier document sets it too",
	})
}

func TestRefusesBadTargetsAndWaivers(t *testing.T) {
	const waiver = "waivers:\n- {rule: single-replica, "
	refuses(t, map[string]string{
		"targets:\n- {name: a}":                    "line 2: recovery is missing",
		"targets:\n- {kind: Job.batch}":            "line 2: kind: \"Job.batch\": want one kind",
		"targets:\n- {recovery: 60}":               "line 2: recovery: want a duration",
		"targets:\n- {recovery: -1s}":              "line 2: recovery: want a duration",
		"targets:\n- {name: a/b, recovery: 1s}":    `line 2: name: "a/b" holds a slash`,
		"targets:\n- {name: '', recovery: 1s}":     "line 2: name: it is empty",
		"targets:\n- {name: 'a*[', recovery: 1s}":  `line 2: name: "a*[" is a bad pattern`,
		"waivers:\n- {rule: single-replicas}":      `line 2: rule: unknown rule "single-replicas"; did you mean single-replica?`,
		"waivers:\n- {reason: fine}":               "line 2: rule is missing",
		waiver + "name: a}":                        "line 2: reason is missing",
		waiver + "reason: ' '}":                    "line 2: reason: it is empty",
		waiver + "reason: [a]}":                    "line 2: reason: want a string",
		waiver + "reason: a, expires: 2027-02-30}": "line 2: expires: want a date",
		waiver + "reason: a, expires: 01/02/2027}": "line 2: expires: want a date",

		"targets:\n- {kind: Job, recovery: 1s}\n- {kind: job, recovery: 2s}": "line 3: this entry repeats one on line 2",
		waiver + "reason: a}\n- {rule: single-replica, reason: b}":           "line 3: this entry repeats one on line 2",
	})
}

func TestRefusesBadMakes(t *testing.T) {
	const (
		makes = "profiles:\n  operators:\n  - {group: a.example, kind: A, parts: [{}], makes: "
		pods  = makes + "{pods: [{kind: Pod, name: a, selector: {a: b}, "
	)
	refuses(t, map[string]string{
		pods + "first: 1}]}}":                               "line 3: count is missing",
		pods + "count: spec.a|1}]}}":                        "is neither a field",
		pods + "count: 1, labels: {a: {name}}}]}}":          "needs quotes",
		pods + "count: 1, for: [a]}]}}":                     `want "NAME in LIST"`,
		pods + "count: 1, fields: {afinity: a}}]}}":         `unknown field "afinity"`,
		pods + "count: 1, claims: [{name: data}]}]}}":       "must hold {pod}",
		pods + "count: 1, from: Pool}]}}":                   "from needs nameLabel",
		makes + "{budgets: [{name: a, selector: {a: b}}]}}": "a budget needs one of",
	})
}

func TestRefusesBadProfiles(t *testing.T) {
	const (
		operator = "profiles:\n  operators:\n  - "
		parts    = operator + "{group: a.example, kind: A, parts: "
		software = "profiles:\n  software:\n  - {name: a, pods: "
		driver   = "profiles:\n  drivers:\n  - "
		addon    = "profiles:\n  addons:\n  - "
	)
	refuses(t, map[string]string{
		operator + "{kind: A, parts: [{}]}":                  "line 3: group is missing",
		operator + "{group: a, parts: [{}]}":                 "line 3: kind is missing",
		operator + "{group: a, kind: A}":                     "line 3: parts is missing",
		operator + "{group: a.example/v1}":                   "want an API group with no version",
		parts + "[{}], nameLabel: a}":                        "line 3: marks and nameLabel go together",
		parts + "[{}, {name: b}]}":                           "so it must be the last",
		parts + "[{name: b}, {name: b}]}":                    "this entry repeats",
		parts + "[{replaces: soon}]}":                        `unknown replacement "soon"; there are: when-gone, with-quorum, per-node`,
		parts + "[{quorum: yes}]}":                           "line 3: quorum: want true or false",
		parts + "[{switchover: true}]}":                      "need primary",
		software + "[]}":                                     "line 3: pods is empty",
		software + "[{}]}":                                   "line 3: a match with no images or labels would find every pod",
		software + "[{labels: {}, images: []}]}":             "would find every pod",
		software + "[{images: [etcd:3]}]}":                   "with no tag",
		software + "[{images: [/etcd]}]}":                    "want the end of an image's path",
		software + "[{labels: {app: a*}}]}":                  "neither the value of a label",
		software + "[{labels: {app: }}]}":                    "line 3: app: want a single value",
		driver + "{name: a}":                                 "line 3: scope is missing",
		driver + "{name: a, scope: zonal}":                   `unknown scope "zonal"; did you mean zone?`,
		driver + "{name: a*, scope: zone}":                   "only at the start",
		addon + "{name: a, role: dns}":                       "the role dns needs pods",
		addon + "{name: a, role: repair}":                    "the role repair needs pods or nodeLabel",
		addon + "{name: a, role: pool}":                      "the role pool needs nodeLabel",
		addon + "{name: a, role: gateway, nodeLabel: label}": `unknown role "gateway"`,
	})
}
