package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/squall-k8s/squall/internal/backup/etcd"
	"github.com/squall-k8s/squall/internal/backup/store"
)

const snapshotKindsShown = 8

// EtcdVerification is what `backup etcd verify` has found.
type EtcdVerification struct {
	*etcd.Verification
	// Record is where it is noted, or "".
	Record string
	S3     store.S3Options
}

// Text writes it for people.
func (v *EtcdVerification) Text(w io.Writer, style Style) error {
	p := newPage(w, style)
	for _, t := range v.Damaged {
		p.line(piece{red, "Damaged  "}, piece{bold, t.Where})
		p.sentence(plain, "  ", snapshotDamage(t.Damage))
	}
	if t := v.Best; t != nil {
		p.line(piece{green, "Restores "}, piece{bold, t.Where})
		field := func(name, text string) { p.sentence(plain, "  "+padded(name, 10), text) }
		field("taken", fmt.Sprintf("%s, %s ago, %s", snapshotTime(t.TakenAt), span(v.Age()), snapshotBasisWords[t.Basis]))
		field("revision", fmt.Sprintf("%d, with %s in %s", t.Contents.Revision, counted(t.Contents.Keys, "key"), byteSize(float64(t.Size))))
		field("objects", snapshotObjects(p, t.Contents))
		if t.Contents.Objects() > 0 {
			field("Secrets", snapshotSecrets(t.Contents))
		}
	}
	for _, warning := range v.warnings() {
		p.sentence(yellow, "Note: ", warning)
	}
	if v.Best != nil {
		p.heading("To restore it")
		for _, step := range v.restoreSteps() {
			p.sentence(plain, "  ", step.say)
			for _, command := range step.commands {
				p.line(piece{cyan, "    " + command})
			}
		}
	}
	if v.Best != nil || len(v.Damaged)+len(v.warnings()) > 0 {
		p.line()
	}
	p.sentence(choose(v.Passed(), green, red), "", v.verdict())
	if v.Record != "" {
		p.line(piece{faint, "Recorded in " + v.Record + ", for " + p.Program + " check --etcd-backups"})
	}
	return p.flush()
}

func (v *EtcdVerification) verdict() string {
	switch {
	case v.Best == nil && len(v.Damaged) == 0:
		return "Failed: " + v.Source + " holds no snapshot. What lies below it is not searched."
	case v.Best == nil:
		return "Failed: " + choose(len(v.Damaged) == 1, "it does not restore.", fmt.Sprintf("none of the %d snapshots restores.", len(v.Damaged)))
	}
	text := "Passed: it restores and is "
	if len(v.Damaged) > 0 {
		text = "Failed: " + counted(len(v.Damaged), "newer snapshot") + choose(len(v.Damaged) == 1, " is", " are") + " damaged. The newest that restores is "
	} else if v.TooOld() {
		text = "Failed: it restores, but is "
	}
	if text += span(v.Age()) + " old"; v.RPO > 0 {
		text += choose(v.TooOld(), ", past", ", within") + " the RPO of " + span(v.RPO)
	}
	if v.Untried > 0 {
		text += ". " + counted(v.Untried, "older snapshot") + choose(v.Untried == 1, " was", " were") + " not tried"
	}
	return text + "."
}

func (v *EtcdVerification) warnings() (warnings []string) {
	if t := v.Best; t != nil {
		if t.Contents.Objects() == 0 {
			warnings = append(warnings, "it holds no Kubernetes object under /registry; is it of the right etcd?")
		}
		if t.Hash == "" {
			warnings = append(warnings, "it has no hash, so a changed byte in a value would go unnoticed")
		}
		for _, alarm := range t.Contents.Alarms {
			warnings = append(warnings, "it holds the alarm "+alarm+", so the restored etcd refuses writes until the cause is mended and `etcdctl alarm disarm` is run")
		}
		if t.Contents.Auth {
			warnings = append(warnings, "etcd's authentication is on, so the restored etcd wants the users and passwords of that time")
		}
	}
	for _, t := range v.OldDamaged {
		warnings = append(warnings, t.Name+", which seems older, is damaged: "+snapshotDamage(t.Damage))
	}
	if len(v.Ignored) > 0 {
		warnings = append(warnings, "found no snapshot in "+some(v.Ignored, 3))
	}
	if len(v.OtherClusters) > 0 {
		warnings = append(warnings, "the snapshots of "+counted(len(v.OtherClusters), "other cluster")+" were not verified; --cluster takes "+strings.Join(v.OtherClusters, " or "))
	}
	return warnings
}

func snapshotObjects(p *page, c *etcd.Contents) string {
	if len(c.Kinds) == 0 {
		return "none of Kubernetes"
	}
	var kinds []string
	shown := p.limit(len(c.Kinds), snapshotKindsShown)
	for _, kind := range c.Kinds[:shown] {
		kinds = append(kinds, fmt.Sprintf("%d %s", kind.Count, cmp.Or(kind.Name, kind.Resource)))
	}
	text := fmt.Sprintf("%d: %s", c.Objects(), strings.Join(kinds, ", "))
	if shown < len(c.Kinds) {
		text += fmt.Sprintf(" and %d more kinds (--all lists them)", len(c.Kinds)-shown)
	}
	return text
}

func snapshotSecrets(c *etcd.Contents) (text string) {
	switch count, encrypted := c.Secrets(); {
	case count == 0:
		text = "none"
	case encrypted == 0:
		text = fmt.Sprintf("%d, not encrypted, so whoever can read the file can read them", count)
	case encrypted == count:
		text = fmt.Sprintf("%d, all encrypted", count)
	default:
		text = fmt.Sprintf("%d, of which %d encrypted and %d readable by whoever can read the file", count, encrypted, count-encrypted)
	}
	var others, keys []string
	for _, kind := range c.Kinds {
		if kind.Encrypted > 0 && kind.Resource != "secrets" {
			others = append(others, kind.Resource)
		}
	}
	if len(others) > 0 {
		text += "; " + some(others, 3) + " are encrypted"
	}
	for _, key := range c.EncryptionKeys {
		keys = append(keys, key.Name+" ("+key.Provider+")")
	}
	if needsEncryptionKey(c) {
		text += fmt.Sprintf(". A restore needs the API server's encryption %s, which the snapshot does not hold",
			strings.TrimSpace(choose(len(keys) > 1, "keys ", "key ")+some(keys, 5)))
	}
	return text
}

func needsEncryptionKey(c *etcd.Contents) bool {
	for _, kind := range c.Kinds {
		if kind.Encrypted > 0 {
			return true
		}
	}
	return false
}
