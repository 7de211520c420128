package handbook

import (
	"path"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/profile"
)

// role is what an application is for, as far as its image, its operator and its Services tell.
type role struct {
	// software may be "".
	software, job string
}

const (
	database     = "database"
	cache        = "key-value store"
	broker       = "message broker"
	searchIndex  = "search index"
	objectStore  = "object store"
	metricsStore = "metrics store"
	monitoring   = "monitoring"

	postgres = "PostgreSQL"
	mysql    = "MySQL"
)

func (r role) String() string { return strings.TrimSpace(r.software + " " + r.job) }

// keepsData reports whether people would look for it among the databases.
func (r role) keepsData() bool {
	return slices.Contains([]string{database, cache, broker, searchIndex, objectStore, metricsStore}, r.job)
}

// knownRoles finds a role by the last segment of an image's path, or by the kind of an operator's resource.
func knownRoles() map[string]role {
	roles := map[string]role{}
	for r, names := range map[role]string{
		{postgres, database}:           "postgres postgresql postgresql-repmgr postgis timescaledb timescaledb-ha crunchy-postgres pgvector Cluster",
		{mysql, database}:              "mysql mysql-server community-server percona percona-server InnoDBCluster",
		{"MariaDB", database}:          "mariadb",
		{"Galera", database}:           "mariadb-galera percona-xtradb-cluster PerconaXtraDBCluster",
		{"MongoDB", database}:          "mongo mongodb mongodb-community-server percona-server-mongodb",
		{"ClickHouse", database}:       "clickhouse clickhouse-server ClickHouseInstallation",
		{"Cassandra", database}:        "cassandra",
		{"CouchDB", database}:          "couchdb",
		{"InfluxDB", database}:         "influxdb",
		{"Neo4j", database}:            "neo4j",
		{"rqlite", database}:           "rqlite",
		{"etcd", cache}:                "etcd EtcdCluster",
		{"Redis", cache}:               "redis redis-stack-server Redis RedisCluster RedisReplication RedisFailover",
		{"Valkey", cache}:              "valkey",
		{"Memcached", cache}:           "memcached",
		{"RabbitMQ", broker}:           "rabbitmq RabbitmqCluster",
		{"Kafka", broker}:              "kafka cp-kafka Kafka",
		{"NATS", broker}:               "nats",
		{"Elasticsearch", searchIndex}: "elasticsearch Elasticsearch",
		{"OpenSearch", searchIndex}:    "opensearch",
		{"Solr", searchIndex}:          "solr",
		{"MinIO", objectStore}:         "minio",
		{"Prometheus", metricsStore}:   "prometheus Prometheus",
		{"Alertmanager", monitoring}:   "alertmanager Alertmanager",
		{"Grafana", monitoring}:        "grafana",
		{"Velero", "backups"}:          "velero",
		{"Argo CD", "GitOps"}:          "argocd",
		{"Flux", "GitOps"}:             "kustomize-controller helm-controller source-controller",
		{"", "image registry"}:         "registry",
		{"", "Git server"}:             "gitea forgejo gitlab-ce",
	} {
		for name := range strings.FieldsSeq(names) {
			roles[name] = r
		}
	}
	return roles
}

func (b *book) giveRoles() {
	known := knownRoles()
	for _, a := range b.appOf {
		a.role = b.roleOf(a, known)
	}
}

func (b *book) roleOf(a *app, known map[string]role) role {
	software, image := b.Survey.Software[a.id], ""
	if spec := b.spec(a); spec != nil && len(spec.Containers) > 0 { // the others are sidecars
		image = path.Base(profile.ImagePath(spec.Containers[0].Image))
	}
	switch byKind, byImage := known[a.Kind], known[image]; {
	case a.Style == cluster.Static && len(a.nodes) > 0 && b.c.Nodes[a.nodes[0]].ControlPlane:
		return role{job: "control plane"}
	case a.operator != nil && byKind.job != "" && (len(a.claims) > 0 || a.Profile.HoldsData || a.Part == ""):
		return byKind
	case a.operator != nil && byKind.job != "":
		return role{byKind.software, a.Part}
	case byImage.job != "" && a.Style != cluster.Daemon:
		return byImage
	case a.Profile.HoldsData:
		return role{software, database}
	}
	jobs := map[cluster.ProviderKind]string{
		cluster.DNS: "cluster DNS", cluster.Ingress: "ingress controller", cluster.Attacher: "storage driver", cluster.Storage: "storage server",
		cluster.Operator: "operator", cluster.Webhook: "admission webhook", cluster.APIService: "API extension", cluster.Registry: "image registry",
	}
	for _, id := range a.Provides {
		if job := jobs[b.c.Providers[id].Kind]; job != "" {
			return role{job: job}
		}
	}
	switch {
	case software != "":
		return role{software: software}
	case a.Style == cluster.Daemon || a.Style == cluster.Static:
		return role{job: "node agent"}
	case strings.HasSuffix(a.Name, "-operator"):
		return role{job: "operator"}
	case len(a.routes) > 0:
		return role{job: "published service"}
	case len(a.claims) > 0:
		return role{job: "keeps data"}
	case a.Service != "" || len(a.Provides) > 0:
		return role{job: "internal service"}
	case b.read(object.Services):
		return role{job: "background process"}
	}
	return role{}
}
