package handbook

import (
	"cmp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/squall-k8s/squall/internal/handbook/page"
	"github.com/squall-k8s/squall/internal/object"
)

// power is the most that a role allows. A lesser one is more.
type power uint8

const (
	everything power = iota
	takesEverything
	unknownPower
	readsSecrets
	runsPods
	changes
	reads
)

func (p power) words() text {
	return page.Badge([...]string{"stuck", "stuck", "unknown", "outage", "outage", "impaired", "serving"}[p], [...]string{
		"do everything", "gain any right", "not known: its role was not read", "read every Secret", "run or enter pods anywhere", "change some objects", "only read",
	}[p])
}

func allows(rule *rbacv1.PolicyRule, verbs, group, resources string) bool {
	has := func(granted []string, wanted string) bool {
		return slices.ContainsFunc(granted, func(g string) bool { return g == "*" || slices.Contains(strings.Fields(wanted), g) })
	}
	return len(rule.ResourceNames) == 0 && has(rule.Verbs, verbs) && has(rule.Resources, resources) && (slices.Contains(rule.APIGroups, "*") || slices.Contains(rule.APIGroups, group))
}

func powerOf(role *rbacv1.ClusterRole) power {
	most := reads
	for i := range role.Rules {
		switch rule := &role.Rules[i]; {
		case slices.Contains(rule.Verbs, "*") && slices.Contains(rule.Resources, "*") && slices.Contains(rule.APIGroups, "*") && len(rule.ResourceNames) == 0:
			return everything
		case allows(rule, "escalate bind", rbacv1.GroupName, "clusterroles") || allows(rule, "impersonate", "", "users groups serviceaccounts") || allows(rule, "create", "", "serviceaccounts/token"):
			most = min(most, takesEverything)
		case allows(rule, "get list watch", "", "secrets"):
			most = min(most, readsSecrets)
		case allows(rule, "create", "", "pods") || allows(rule, "create get", "", "pods/exec */exec nodes/proxy */proxy") ||
			allows(rule, "create update patch", "apps", "deployments daemonsets statefulsets replicasets") || allows(rule, "create", "batch", "jobs cronjobs"):
			most = min(most, runsPods)
		case slices.ContainsFunc(rule.Verbs, func(verb string) bool { return verb != "get" && verb != "list" && verb != "watch" }):
			most = min(most, changes)
		}
	}
	return most
}

// grant is one subject of one ClusterRoleBinding.
type grant struct {
	binding *rbacv1.ClusterRoleBinding
	// at is the subject's place in the binding.
	at    int
	power power
	// builtIn says that Kubernetes made it for its own parts.
	builtIn bool
}

func (g grant) subject() rbacv1.Subject { return g.binding.Subjects[g.at] }

func (g grant) who() text {
	s := g.subject()
	return say("%s %s", said(s.Kind), code(choose(s.Kind == rbacv1.ServiceAccountKind, s.Namespace+"/", "")+s.Name))
}

// isCrowd reports whether a subject takes in people that nobody named.
func isCrowd(s rbacv1.Subject) bool {
	return slices.Contains([]string{"system:authenticated", "system:unauthenticated", "system:anonymous", "system:serviceaccounts"}, s.Name)
}

// grants has the most powerful first.
func (b *book) grants() (grants []grant) {
	for _, binding := range object.All[*rbacv1.ClusterRoleBinding](b.Objects, object.ClusterRoleBindings) {
		most := unknownPower
		if role := object.Get[*rbacv1.ClusterRole](b.Objects, object.ClusterRoles, "", binding.RoleRef.Name); role != nil {
			most = powerOf(role)
		} else if binding.RoleRef.Name == "cluster-admin" {
			most = everything
		}
		for i, s := range binding.Subjects {
			// Anyone can call a binding "system:", so the subject must be Kubernetes' own as well.
			own := s.Kind == rbacv1.ServiceAccountKind && s.Namespace == "kube-system" || strings.HasPrefix(s.Name, "system:")
			ordinary := most != everything && (!isCrowd(s) || most >= changes)
			grants = append(grants, grant{binding, i, most, own && ordinary && strings.HasPrefix(binding.Name, "system:")})
		}
	}
	slices.SortStableFunc(grants, func(x, y grant) int {
		return cmp.Or(cmp.Compare(x.power, y.power), cmp.Compare(x.subject().Name, y.subject().Name))
	})
	return grants
}

func (w *writer) accessPage() {
	p := newPage(accessPath, "Access", accessPath)
	p.Say("Who holds rights across the whole cluster. Rights within one namespace are not listed. There is a runbook to %s.", link("grant and revoke access", at(grantPath)))
	p.Add(w.unread(object.ClusterRoleBindings, object.ClusterRoles)...)
	var people, programs, builtIn page.Table
	for _, g := range w.grants() {
		table := &people
		if g.builtIn {
			table = &builtIn
		} else if g.subject().Kind == rbacv1.ServiceAccountKind {
			table = &programs
		}
		table.Row(append(g.who(), when(isCrowd(g.subject()), " (**a whole class of callers**)")...), g.power.words(), code(g.binding.RoleRef.Name), code(g.binding.Name))
	}
	for _, section := range []struct {
		heading page.Literal
		name    string
		table   *page.Table
	}{{"People and groups", "people", &people}, {"Programs", "programs", &programs}, {"The parts of Kubernetes", "built-in", &builtIn}} {
		if section.table.Columns = page.NewTable("Who", "At most, may", "Role", "Binding").Columns; len(section.table.Rows) > 0 {
			p.Heading(section.heading)
			w.spill(p, "access-"+section.name, section.table, mostRows)
		}
	}
	p.Heading("Ways in that no binding shows")
	ways := page.List{
		say("Whoever holds the key of the cluster's authority can make a certificate for `system:masters`, which may do everything and cannot be revoked."),
		say("Whoever can read etcd or one of its snapshots can read every Secret that is not encrypted at rest."),
		say("Who is in a group is decided by whatever signs people in."),
	}
	if cloud := w.cloudAccess(); cloud != nil {
		ways = append(ways, cloud)
	}
	if len(w.deployers) > 0 {
		ways = append(ways, say("Whoever can merge into a repository that %s deploys from acts with that tool's rights.", link("GitOps", at(gitOpsPath))))
	}
	p.Add(ways)
	w.publish(p, "list", say("RBAC, cluster-admin, rights"))
}

func (b *book) cloudAccess() text {
	return say(map[platform]page.Literal{
		eks: "EKS also lets people in by access entries, and by the ConfigMap `aws-auth`.",
		gke: "GKE also lets people in by IAM roles on the project.",
		aks: "AKS also lets people in by Azure roles, and by its local admin account.",
	}[b.platform])
}
