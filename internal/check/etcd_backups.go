package check

import (
	"strings"

	"github.com/squall-k8s/squall/internal/declared"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/rule"
)

// etcdBackupsUnseen reports whether a waiver is for a finding that only a record of snapshots gives, and none was read.
func (r *Report) etcdBackupsUnseen(w declared.Waiver) bool {
	return !r.etcdBackupsRead && (w.Rule == finding.RestoreUnverified || strings.EqualFold(w.Kind, rule.EtcdBackupKind))
}
