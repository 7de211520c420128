package report

import (
	"fmt"

	"github.com/squall-k8s/squall/internal/rule"
)

func tellEtcdStale(fact rule.EtcdStale) (string, account) {
	a := account{
		general: "a restore would lose all that has changed since the last snapshot",
		mend:    "find why `squall backup etcd save` has stopped, and run it now; another tool's snapshot counts once it is verified",
	}
	if fact.Last == nil {
		a.why = "no snapshot that may restore is known in " + fact.Source
		return "has no snapshot", a
	}
	a.why = fmt.Sprintf("the newest snapshot that may restore, %s, is %s old (limit %s)", fact.Last.Name, span(fact.Age), span(fact.Limit))
	return "has no recent snapshot", a
}

func tellEtcdUnverified(fact rule.EtcdUnverified) (string, account) {
	a := account{general: "nothing shows that the snapshots restore", mend: "run `squall backup etcd verify` on the stored snapshots, now and on a schedule"}
	switch last := fact.Last; {
	case last == nil:
		a.why = "no verification is recorded in " + fact.Source
		return "has never been restored", a
	case last.Damage != "":
		a.why = fmt.Sprintf("%s failed its verification at %s", last.Name, snapshotTime(last.VerifiedAt))
		if cause := snapshotDamageWords[last.Damage]; cause != "" {
			a.why += ": " + cause
		}
		a.mend = "find what damaged it, take a new snapshot, and run `squall backup etcd verify` again"
		return "has a snapshot that does not restore", a
	}
	a.why = fmt.Sprintf("the last verification, of %s, was %s ago (limit %s)", fact.Last.Name, span(fact.Age), span(fact.Limit))
	return "has not been restored lately", a
}
