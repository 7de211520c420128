package handbook

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"

	"github.com/squall-k8s/squall/internal/backup/coverage"
	"github.com/squall-k8s/squall/internal/handbook/page"
	"github.com/squall-k8s/squall/internal/object"
)

const (
	databasesHeading page.Literal = "Databases and what needs them"
	classesHeading   page.Literal = "Storage classes"
	backupsHeading   page.Literal = "Backup systems"
)

func (w *writer) dataPage() {
	p := newPage(dataPath, "Data", dataPath)
	p.Heading(databasesHeading)
	table := page.NewTable("Database", "Role", "Where", "Needed by", "Backup")
	for _, a := range w.apps {
		if a.role.keepsData() {
			table.Row(a.link(), said(a.role.String()), w.placement(a, 5), w.neededBy(a, 8).Or(choose[page.Literal](w.read(object.Services), "no caller found", "not known")), w.backupSummary(a))
		}
	}
	for _, h := range w.hosts {
		if job := h.databaseKind(); job != "" && !h.dangling {
			table.Row(w.hostLink(h), say("%s, by its port", say(job)), say("outside the cluster"), w.hostUsers(h.uses, 8), say("not checked"))
		}
	}
	w.spill(p, "databases", table, mostRows)
	p.Add(page.Paragraph{Text: when(len(table.Rows) == 0, "No database was recognised by its image, its operator or its port. The volumes below show what else keeps data.")}, w.secretsCaveat())

	p.Heading("Volumes")
	p.Add(w.unread(object.Claims, object.Volumes)...)
	claims := slices.DeleteFunc(slices.Clone(w.claims), func(c *claim) bool { return !w.Report.Covers(c.Namespace) })
	w.spill(p, "volumes", w.claimTable(claims, true), mostRows)
	p.Add(page.Paragraph{Text: when(len(claims) == 0 && w.read(object.Claims), "There are no claims.")})
	w.classesSection(p, claims)
	w.backupsSection(p)
	w.publish(p, "list", say("databases, volumes, storage classes, backups"))
}

func (b *book) backupSummary(a *app) text {
	var states [coverage.Exempt + 1]int
	snapshots := 0
	for _, c := range a.claims {
		switch {
		case c.backup == nil:
			states[coverage.Unchecked]++
		case c.backup.State == coverage.Fresh && c.backup.Protection != coverage.Offsite:
			snapshots++
		default:
			states[c.backup.State]++
		}
	}
	part := func(n int, tone, words string) text {
		return when(n > 0, "%s%s", page.Badge(tone, words), when(n < len(a.claims), " (%s of %s)", page.Number(n), page.Number(len(a.claims))))
	}
	return page.Join(", ", part(states[coverage.Missing]+states[coverage.Awaited], "stuck", "no copy"), part(states[coverage.Stale], "outage", "stale"),
		part(snapshots, "impaired", "snapshot only"), part(states[coverage.Unchecked], "unknown", "not checked"), part(states[coverage.Fresh], "serving", "copied"),
		part(states[coverage.Exempt], "unknown", "needs none")).Or("it has no volume")
}

func (b *book) classesSection(p *page.Page, claims []*claim) {
	p.Heading(classesHeading)
	p.Add(b.unread(object.StorageClasses)...)
	counts := map[string]int{}
	for _, c := range claims {
		counts[c.className()]++
	}
	table := page.NewTable("Class", "Driver", "Keeps data on", "Can grow", "When a claim is deleted", "Claims")
	for _, class := range object.All[*storagev1.StorageClass](b.Objects, object.StorageClasses) {
		retains := ptr.Deref(class.ReclaimPolicy, corev1.PersistentVolumeReclaimDelete) == corev1.PersistentVolumeReclaimRetain
		table.Row(append(said(class.Name), when(class.Annotations[object.DefaultClassAnnotation] == "true", " (default)")...), code(class.Provisioner), say(b.classKind(class)),
			say(choose[page.Literal](ptr.Deref(class.AllowVolumeExpansion, false), "yes", "no")),
			say(choose[page.Literal](retains, "its data is kept", "its data is deleted")), page.Number(counts[class.Name]))
	}
	p.Add(table, page.Paragraph{Text: when(len(table.Rows) == 0 && b.read(object.StorageClasses), "There are none.")})
}

func (b *book) backupsSection(p *page.Page) {
	p.Heading(backupsHeading)
	assessed := b.Report.Coverage
	if assessed == nil || len(assessed.Schedules)+len(assessed.Locations) == 0 {
		p.Say("No schedule or store of Velero, Longhorn or CloudNativePG was read. Copies that are made from outside the cluster do not show here.")
		return
	}
	name := func(id coverage.ID) text { return said(id.Kind.Info().Kind + " " + id.Namespace + "/" + id.Name) }
	fault := func(f coverage.Fault) text {
		return page.Badge(choose(f == coverage.Sound, "serving", "stuck"), f.String())
	}
	schedules, stores := page.NewTable("Schedule", "When", "Writes to", "State"), page.NewTable("Store", "Host", "Bucket", "State")
	for _, s := range assessed.Schedules {
		var store text
		if s.Location != nil {
			store = name(s.Location.ID)
		}
		schedules.Row(name(s.ID), code(s.Cron), store, fault(s.Fault))
	}
	for _, l := range assessed.Locations {
		host := code(l.Host).Or("the cloud's own service")
		if l.Host == object.UnknownHost {
			host = say("not known")
		}
		stores.Row(name(l.ID), page.Join(", ", host, when(l.Inside != nil, "**inside this cluster**")), code(l.Bucket), fault(l.Fault))
	}
	b.spill(p, "schedules", schedules, mostRows)
	b.spill(p, "stores", stores, mostRows)
}
