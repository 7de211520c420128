// Package etcd saves snapshots of etcd, and proves that stored ones restore.
package etcd

import (
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const nameTimeLayout = "20060102T150405.000Z"

var (
	ownName = regexp.MustCompile(`^squall-etcd-(\d{8}T\d{6}\.\d{3}Z)-([0-9a-f]{12})\.db$`)
	// k3s and RKE2 end a name with Unix seconds. OpenShift, RKE, talos-backup and most scripts write a date and a time.
	unixInName = regexp.MustCompile(`[-_.](1[4-9]\d{8})(\.[a-z]|$)`)
	dateInName = regexp.MustCompile(`(?:^|\D)(20\d\d)[-_.]?(\d\d)[-_.]?(\d\d)(?:[-_T. ]?(\d\d)[-_:.h]?(\d\d)(?:[-_:.m]?(\d\d))?)?(?:\D|$)`)
	number     = regexp.MustCompile(`\d+`)
)

// clusterTag tells clusters apart. etcd's ID alone does not: it follows from the peer URLs, which two clusters on
// private networks can share. The UID of kube-system alone does not either: a restored copy has it too.
func clusterTag(etcdID uint64, uid string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%x %s", etcdID, uid))
	return fmt.Sprintf("%x", sum[:6])
}

func snapshotName(taken time.Time, cluster string) string {
	return "squall-etcd-" + taken.UTC().Format(nameTimeLayout) + "-" + cluster + ".db"
}

func parseOwnName(name string) (taken time.Time, cluster string, ok bool) {
	match := ownName.FindStringSubmatch(name)
	if match == nil {
		return time.Time{}, "", false
	}
	if taken, err := time.Parse(nameTimeLayout, match[1]); err == nil {
		return taken, match[2], true
	}
	return time.Time{}, "", false
}

// timeInName reads another tool's name, as UTC. exact is false for a date with no time of day.
func timeInName(name string) (taken time.Time, exact bool) {
	if match := unixInName.FindStringSubmatch(name); match != nil {
		seconds, _ := strconv.ParseInt(match[1], 10, 64)
		return time.Unix(seconds, 0).UTC(), true
	}
	match := dateInName.FindStringSubmatch(name)
	if match == nil {
		return time.Time{}, false
	}
	taken, _ = time.Parse("20060102150405", (strings.Join(match[1:], "") + "000000")[:14])
	return taken, !taken.IsZero() && match[4] != ""
}

// unpackedName drops the endings that packing adds.
func unpackedName(name string) string {
	for slices.Contains([]string{".gz", ".tgz", ".zst", ".zstd", ".bz2", ".xz", ".zip", ".tar"}, strings.ToLower(path.Ext(name))) {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	return name
}

// namedAsEncrypted covers the formats that begin with no sign of what they are.
func namedAsEncrypted(name string) bool {
	return slices.Contains([]string{".age", ".gpg", ".pgp", ".asc", ".enc"}, strings.ToLower(path.Ext(name)))
}

// namedAsSnapshot reports whether a file counts as damaged if it holds no snapshot, rather than as something else.
func namedAsSnapshot(name string) bool {
	if namedAsEncrypted(name) {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	name = strings.ToLower(unpackedName(name))
	ending := path.Ext(name)
	return ending == ".db" || ending == ".snap" || ending == ".snapshot" || strings.HasPrefix(name, "etcd-snapshot-") || strings.HasPrefix(name, "on-demand-")
}

// namedAlike reports whether two names differ only in their numbers, as those that one script gives do.
func namedAlike(a, b string) bool {
	return number.ReplaceAllString(a, "0") == number.ReplaceAllString(b, "0")
}

// passedOver reports whether a file in a directory is unfinished, or only accompanies a snapshot.
func passedOver(name string) bool {
	endings := []string{".part", ".partial", ".tmp", ".json", ".yaml", ".yml", ".txt", ".md", ".log", ".sh", ".sha256", ".sha256sum", ".md5", ".sig", ".lock", ".crt", ".key", ".pem"}
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "static_kuberesources") || slices.Contains(endings, strings.ToLower(path.Ext(unpackedName(name))))
}
