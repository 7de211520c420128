package report

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/squall-k8s/squall/internal/finding"
)

func FuzzBaseline(f *testing.F) {
	f.Add([]byte(`{"schemaVersion":1,"environments":["prod"],"findings":[
		{"rule":"single-replica","severity":"medium","kind":"Deployment","namespace":"shop","name":"cart","environments":["prod"]}],
		"waived":[{"rule":"drain-blocked","severity":"high","kind":"Deployment","name":"web","reason":"it is in the baseline"}]}`))
	f.Add([]byte(`{"schemaVersion":2,"findings":[]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		known, err := ParseBaseline(text)
		if err == nil && !json.Valid(text) || err != nil && len(known) > 0 {
			t.Errorf("%d findings are accepted from a broken file: %v", len(known), err)
		}
		for _, k := range known {
			if !slices.Contains(finding.SeverityNames(), k.Severity.String()) {
				t.Errorf("%+v has no severity", k)
			}
		}
	})
}
