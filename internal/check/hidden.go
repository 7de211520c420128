package check

import (
	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/drift/hidden"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/rule"
)

// addHidden adds the drift that shows with no repository.
func (f *fold) addHidden(r *hidden.Report) {
	add := func(id object.ID, fact rule.Fact, severity finding.Severity) {
		found := f.fromFact(cluster.None, fact, severity)
		found.Kind, found.Namespace, found.Name = id.Kind, id.Namespace, id.Name
		f.findings[found.key()] = found
	}
	for _, d := range r.Drifts {
		add(d.ID, d, d.Severity())
	}
	for _, o := range r.Orphans {
		add(o.ID, o, finding.Low)
	}
}
