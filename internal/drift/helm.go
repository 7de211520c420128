package drift

import (
	"cmp"
	"slices"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/tree"
	"github.com/squall-k8s/squall/internal/source/whole"
)

func releaseOf(meta *whole.Meta) object.Key {
	return object.Key{Namespace: meta.Annotations["meta.helm.sh/release-namespace"], Name: meta.Annotations["meta.helm.sh/release-name"]}
}

// Releases returns those that the marks on the cluster's objects tell of.
func Releases(cluster *whole.Cluster) (releases []tree.Release) {
	seen := map[tree.Release]bool{}
	for _, o := range cluster.Objects() {
		key := releaseOf(&o.Meta)
		if r := (tree.Release{Namespace: key.Namespace, Name: key.Name, Chart: cmp.Or(o.Meta.Labels["helm.sh/chart"], o.Meta.Labels["chart"])}); r.Name != "" && !seen[r] {
			seen[r], releases = true, append(releases, r)
		}
	}
	return releases
}

// helmRelease is what is known of a release without its record. inGit says that the repository has its chart.
type helmRelease struct{ inGit, inCluster, serverSide bool }

func helmReleasesOf(live []*whole.Object) map[object.Key]helmRelease {
	releases := map[object.Key]helmRelease{}
	for _, o := range live {
		if key := releaseOf(&o.Meta); key.Name != "" {
			applied := slices.ContainsFunc(o.Meta.ManagedFields, func(m whole.Manager) bool { return m.Name == "helm" && m.Operation == "Apply" })
			releases[key] = helmRelease{inCluster: true, serverSide: applied || releases[key].serverSide}
		}
	}
	return releases
}
