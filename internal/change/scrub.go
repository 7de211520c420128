package change

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const (
	hidden = "(hidden)"
	// shortestSecret keeps values such as "1" and "true" from blotting out the server's own words. In quotes they go too.
	shortestSecret = 5
	longestMessage = 600
)

// scrub removes from a message of the API server or a webhook the values that manifests keep secrets in.
func scrub(message string, manifests ...*unstructured.Unstructured) string {
	var secrets []string
	for _, manifest := range manifests {
		if manifest != nil {
			secrets = collectSecrets(secrets, manifest.Object, false)
		}
	}
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, secret := range secrets {
		asJSON, _ := json.Marshal(secret) // any string can be encoded
		for _, quoted := range []string{strconv.Quote(secret), string(asJSON), "'" + secret + "'"} {
			pairs = append(pairs, quoted, hidden)
			if len(secret) >= shortestSecret {
				pairs = append(pairs, quoted[1:len(quoted)-1], hidden)
			}
		}
	}
	message = strings.Join(strings.Fields(strings.NewReplacer(pairs...).Replace(message)), " ")
	if len(message) > longestMessage {
		return strings.ToValidUTF8(message[:longestMessage], "") + "..."
	}
	return message
}

func collectSecrets(secrets []string, value any, secret bool) []string {
	switch value := value.(type) {
	case string:
		if secret && value != "" {
			secrets = append(secrets, value)
			// A policy may quote only the value of --flag=value.
			if _, after, ok := strings.Cut(value, "="); ok && len(after) >= shortestSecret {
				secrets = append(secrets, after)
			}
		}
	case []any:
		for _, item := range value {
			secrets = collectSecrets(secrets, item, secret)
		}
	case map[string]any:
		for key, member := range value {
			holds := slices.Contains([]string{"value", "args", "command", "annotations", "volumeAttributes", "options"}, key)
			secrets = collectSecrets(secrets, member, secret || holds)
		}
	}
	return secrets
}
