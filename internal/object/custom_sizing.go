package object

import (
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/squall-k8s/squall/internal/redact"
)

// OperatorSpec is as much of a resource's spec as sizes its pods and volumes or tells of backups, as JSON. Decoding is its allowlist.
type OperatorSpec struct{ JSON string }

// sizingKeys are all that the built-in profiles follow to a count, a claim or a name.
var sizingKeys = strings.Fields(`
	name id type enabled pause instances size replicas count numberOfInstances clusterSize shards shardsCount replicasCount
	router readReplicas pxc haproxy proxysql configuration clusters layout pod nodeSets sentinel redis redisLeader redisFollower
	spec metadata resources requests storage class storageClass storageClassName emptyDir ephemeral enableVolumeExpansion
	datadirVolumeClaimTemplate volumeSpec persistentVolumeClaim persistentVolumeClaimSpec walStorage pvcTemplate tablespaces
	volume volumes templates volumeClaimTemplate volumeClaimTemplates persistence`)

const (
	// optionsField is an InnoDBCluster's own option file, and OptionsKey where its operator puts that in a ConfigMap.
	optionsField = "mycnf"
	OptionsKey   = "99-extra.cnf"
	// OptionsAnnotation holds, on a trimmed ConfigMap, what may be shown of OptionsKey.
	OptionsAnnotation = "squall/options"
	sizingDepth       = 12
)

var (
	nameKeys     = strings.Fields("name type class storageClass storageClassName")
	sizingName   = regexp.MustCompile(`^"[A-Za-z0-9][\w.-]{0,62}"$`)
	sizingAmount = regexp.MustCompile(`^"?(?:[\d.]{1,20}(?:[kKMGTPE]i?)?|true|false)"?$`)
)

// UnmarshalJSON never fails: the same field has other shapes in other kinds.
func (s *OperatorSpec) UnmarshalJSON(text []byte) error {
	s.JSON = ""
	if kept := keepSizing("", text, 0); kept.Kind() == '{' && len(kept) > len("{}") {
		s.JSON = string(kept)
	}
	return nil
}

// MarshalJSON writes a spec that reads back the same.
func (s OperatorSpec) MarshalJSON() ([]byte, error) {
	if s.JSON == "" {
		return []byte("{}"), nil
	}
	return []byte(s.JSON), nil
}

// keepSizing returns nil for a value of which nothing stays.
func keepSizing(under string, value jsontext.Value, depth int) (kept jsontext.Value) {
	lenient := json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	var members map[string]jsontext.Value
	var items []jsontext.Value
	switch {
	case depth > sizingDepth:
	case value.Kind() == '{' && json.Unmarshal(value, &members, lenient) == nil:
		for key, member := range members {
			var options string
			if key == optionsField && depth == 0 && json.Unmarshal(member, &options, lenient) == nil {
				members[key], _ = jsontext.AppendQuote(nil, redact.OptionFile(options)) // it is ASCII
			} else if depth == 0 && isBackupKey(key) {
				if members[key] = keepBackups(key, member); members[key] == nil {
					delete(members, key)
				}
			} else if !slices.Contains(sizingKeys, key) {
				delete(members, key)
			} else if members[key] = keepSizing(key, member, depth+1); members[key] == nil {
				delete(members, key)
			}
		}
		kept, _ = json.Marshal(members, lenient) // every member is valid
	case value.Kind() == '[' && json.Unmarshal(value, &items, lenient) == nil:
		for i, item := range items {
			if items[i] = nil; item.Kind() == '{' {
				items[i] = keepSizing(under, item, depth+1)
			}
		}
		kept, _ = json.Marshal(items, lenient) // likewise, and a nil one is null
	case sizingAmount.Match(value) || slices.Contains(nameKeys, under) && sizingName.Match(value):
		return value
	}
	return kept
}
