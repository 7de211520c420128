// Package object holds what squall reads from a cluster: the kinds it knows, each object trimmed to the
// fields that bear on failure, and a record of what could not be read.
package object

import (
	"regexp"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	nodev1 "k8s.io/api/node/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/squall-k8s/squall/internal/spelling"
)

// Object is a Kubernetes object of one of the known kinds.
type Object interface {
	metav1.Object
	GetObjectKind() schema.ObjectKind
}

// Kind is one of the kinds that squall reads.
type Kind uint8

// The kinds, in the order that snapshots list them.
const (
	Namespaces Kind = iota
	Nodes
	CSINodes
	CSIDrivers
	StorageClasses
	PriorityClasses
	Volumes
	Claims
	Attachments
	Budgets
	Services
	Deployments
	ReplicaSets
	ReplicationControllers
	StatefulSets
	DaemonSets
	Jobs
	Leases
	MutatingWebhooks
	ValidatingWebhooks
	APIServices
	Autoscalers
	Ingresses
	IngressClasses
	EndpointSlices
	ConfigMaps
	LimitRanges
	RuntimeClasses
	CronJobs
	ClusterRoles
	ClusterRoleBindings

	LonghornSettings
	LonghornReplicas
	LonghornVolumes
	ScaledObjects
	Gateways
	GatewayClasses
	HTTPRoutes
	GRPCRoutes
	OpenShiftRoutes
	NodeHealthChecks
	MachineHealthChecks
	Applications
	FluxKustomizations
	HelmReleases
	GitRepositories
	HelmRepositories
	OCIRepositories
	Kafkas
	KafkaNodePools
	StrimziPodSets
	InnoDBClusters
	XtraDBClusters
	CNPGClusters
	ZalandoClusters
	ClickHouseInstallations
	EtcdClusters
	RabbitmqClusters
	Elasticsearches
	Prometheuses
	Alertmanagers
	Redises
	RedisReplications
	RedisClusters
	RedisSentinels
	RedisFailovers
	Rollouts
	ApplicationSets
	Certificates

	VeleroLocations
	VeleroSchedules
	VeleroBackups
	PodVolumeBackups
	DataUploads
	VolumeSnapshotClasses
	VolumeSnapshots
	LonghornTargets
	LonghornJobs
	LonghornBackups
	LonghornSnapshots
	CNPGStores
	CNPGSchedules
	CNPGBackups
	K8upSchedules
	VolSyncSources
	KastenPolicies
	StashConfigurations
	KubeStashConfigurations

	Pods
	KindCount
)

// KindInfo says how the API names and serves a kind.
type KindInfo struct {
	schema.GroupVersionKind
	Resource   string
	Namespaced bool
	// Custom marks a kind that most clusters do not have. It is read only where it is served, in whichever
	// version, and is never reported as absent.
	Custom bool
	// New returns an empty object to decode into.
	New func() Object
}

func info[T any, P interface {
	*T
	Object
}](gv schema.GroupVersion, kind, resource string, namespaced bool) KindInfo {
	return KindInfo{gv.WithKind(kind), resource, namespaced, false, func() Object { return P(new(T)) }}
}

func custom[T any, P interface {
	*T
	Object
}](apiVersion, kind, resource string, namespaced bool) KindInfo {
	return KindInfo{schema.FromAPIVersionAndKind(apiVersion, kind), resource, namespaced, true, func() Object { return P(new(T)) }}
}

var kinds = [KindCount]KindInfo{
	Namespaces:             info[corev1.Namespace](corev1.SchemeGroupVersion, "Namespace", "namespaces", false),
	Nodes:                  info[corev1.Node](corev1.SchemeGroupVersion, "Node", "nodes", false),
	CSINodes:               info[storagev1.CSINode](storagev1.SchemeGroupVersion, "CSINode", "csinodes", false),
	CSIDrivers:             info[storagev1.CSIDriver](storagev1.SchemeGroupVersion, "CSIDriver", "csidrivers", false),
	StorageClasses:         info[storagev1.StorageClass](storagev1.SchemeGroupVersion, "StorageClass", "storageclasses", false),
	PriorityClasses:        info[schedulingv1.PriorityClass](schedulingv1.SchemeGroupVersion, "PriorityClass", "priorityclasses", false),
	Volumes:                info[corev1.PersistentVolume](corev1.SchemeGroupVersion, "PersistentVolume", "persistentvolumes", false),
	Claims:                 info[corev1.PersistentVolumeClaim](corev1.SchemeGroupVersion, "PersistentVolumeClaim", "persistentvolumeclaims", true),
	Attachments:            info[storagev1.VolumeAttachment](storagev1.SchemeGroupVersion, "VolumeAttachment", "volumeattachments", false),
	Budgets:                info[policyv1.PodDisruptionBudget](policyv1.SchemeGroupVersion, "PodDisruptionBudget", "poddisruptionbudgets", true),
	Services:               info[corev1.Service](corev1.SchemeGroupVersion, "Service", "services", true),
	Deployments:            info[appsv1.Deployment](appsv1.SchemeGroupVersion, "Deployment", "deployments", true),
	ReplicaSets:            info[appsv1.ReplicaSet](appsv1.SchemeGroupVersion, "ReplicaSet", "replicasets", true),
	ReplicationControllers: info[corev1.ReplicationController](corev1.SchemeGroupVersion, "ReplicationController", "replicationcontrollers", true),
	StatefulSets:           info[appsv1.StatefulSet](appsv1.SchemeGroupVersion, "StatefulSet", "statefulsets", true),
	DaemonSets:             info[appsv1.DaemonSet](appsv1.SchemeGroupVersion, "DaemonSet", "daemonsets", true),
	Jobs:                   info[batchv1.Job](batchv1.SchemeGroupVersion, "Job", "jobs", true),
	Leases:                 info[coordinationv1.Lease](coordinationv1.SchemeGroupVersion, "Lease", "leases", true),
	MutatingWebhooks:       info[admissionv1.MutatingWebhookConfiguration](admissionv1.SchemeGroupVersion, "MutatingWebhookConfiguration", "mutatingwebhookconfigurations", false),
	ValidatingWebhooks:     info[admissionv1.ValidatingWebhookConfiguration](admissionv1.SchemeGroupVersion, "ValidatingWebhookConfiguration", "validatingwebhookconfigurations", false),
	APIServices:            info[APIService](schema.GroupVersion{Group: "apiregistration.k8s.io", Version: "v1"}, "APIService", "apiservices", false),
	Autoscalers:            info[autoscalingv2.HorizontalPodAutoscaler](autoscalingv2.SchemeGroupVersion, "HorizontalPodAutoscaler", "horizontalpodautoscalers", true),
	Ingresses:              info[networkingv1.Ingress](networkingv1.SchemeGroupVersion, "Ingress", "ingresses", true),
	IngressClasses:         info[networkingv1.IngressClass](networkingv1.SchemeGroupVersion, "IngressClass", "ingressclasses", false),
	EndpointSlices:         info[discoveryv1.EndpointSlice](discoveryv1.SchemeGroupVersion, "EndpointSlice", "endpointslices", true),
	ConfigMaps:             info[corev1.ConfigMap](corev1.SchemeGroupVersion, "ConfigMap", "configmaps", true),
	LimitRanges:            info[corev1.LimitRange](corev1.SchemeGroupVersion, "LimitRange", "limitranges", true),
	RuntimeClasses:         info[nodev1.RuntimeClass](nodev1.SchemeGroupVersion, "RuntimeClass", "runtimeclasses", false),
	CronJobs:               info[batchv1.CronJob](batchv1.SchemeGroupVersion, "CronJob", "cronjobs", true),
	ClusterRoles:           info[rbacv1.ClusterRole](rbacv1.SchemeGroupVersion, "ClusterRole", "clusterroles", false),
	ClusterRoleBindings:    info[rbacv1.ClusterRoleBinding](rbacv1.SchemeGroupVersion, "ClusterRoleBinding", "clusterrolebindings", false),

	LonghornSettings:        custom[LonghornSetting]("longhorn.io/v1beta2", "Setting", "settings", true),
	LonghornReplicas:        custom[LonghornReplica]("longhorn.io/v1beta2", "Replica", "replicas", true),
	LonghornVolumes:         custom[LonghornVolume]("longhorn.io/v1beta2", "Volume", "volumes", true),
	ScaledObjects:           custom[ScaledObject]("keda.sh/v1alpha1", "ScaledObject", "scaledobjects", true),
	Gateways:                custom[Gateway]("gateway.networking.k8s.io/v1", "Gateway", "gateways", true),
	GatewayClasses:          custom[GatewayClass]("gateway.networking.k8s.io/v1", "GatewayClass", "gatewayclasses", false),
	HTTPRoutes:              custom[Route]("gateway.networking.k8s.io/v1", "HTTPRoute", "httproutes", true),
	GRPCRoutes:              custom[Route]("gateway.networking.k8s.io/v1", "GRPCRoute", "grpcroutes", true),
	OpenShiftRoutes:         custom[OpenShiftRoute]("route.openshift.io/v1", "Route", "routes", true),
	NodeHealthChecks:        custom[HealthCheck]("remediation.medik8s.io/v1alpha1", "NodeHealthCheck", "nodehealthchecks", false),
	MachineHealthChecks:     custom[HealthCheck]("machine.openshift.io/v1beta1", "MachineHealthCheck", "machinehealthchecks", true),
	Applications:            custom[Application]("argoproj.io/v1alpha1", "Application", "applications", true),
	FluxKustomizations:      custom[FluxKustomization]("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "kustomizations", true),
	HelmReleases:            custom[HelmRelease]("helm.toolkit.fluxcd.io/v2", "HelmRelease", "helmreleases", true),
	GitRepositories:         custom[Repository]("source.toolkit.fluxcd.io/v1", "GitRepository", "gitrepositories", true),
	HelmRepositories:        custom[Repository]("source.toolkit.fluxcd.io/v1", "HelmRepository", "helmrepositories", true),
	OCIRepositories:         custom[Repository]("source.toolkit.fluxcd.io/v1", "OCIRepository", "ocirepositories", true),
	Kafkas:                  custom[Kafka]("kafka.strimzi.io/v1", "Kafka", "kafkas", true),
	KafkaNodePools:          custom[OperatorResource]("kafka.strimzi.io/v1", "KafkaNodePool", "kafkanodepools", true),
	StrimziPodSets:          custom[OperatorResource]("core.strimzi.io/v1", "StrimziPodSet", "strimzipodsets", true),
	InnoDBClusters:          custom[OperatorResource]("mysql.oracle.com/v2", "InnoDBCluster", "innodbclusters", true),
	XtraDBClusters:          custom[OperatorResource]("pxc.percona.com/v1", "PerconaXtraDBCluster", "perconaxtradbclusters", true),
	CNPGClusters:            custom[OperatorResource]("postgresql.cnpg.io/v1", "Cluster", "clusters", true),
	ZalandoClusters:         custom[OperatorResource]("acid.zalan.do/v1", "postgresql", "postgresqls", true),
	ClickHouseInstallations: custom[OperatorResource]("clickhouse.altinity.com/v1", "ClickHouseInstallation", "clickhouseinstallations", true),
	EtcdClusters:            custom[OperatorResource]("etcd.database.coreos.com/v1beta2", "EtcdCluster", "etcdclusters", true),
	RabbitmqClusters:        custom[OperatorResource]("rabbitmq.com/v1beta1", "RabbitmqCluster", "rabbitmqclusters", true),
	Elasticsearches:         custom[OperatorResource]("elasticsearch.k8s.elastic.co/v1", "Elasticsearch", "elasticsearches", true),
	Prometheuses:            custom[OperatorResource]("monitoring.coreos.com/v1", "Prometheus", "prometheuses", true),
	Alertmanagers:           custom[OperatorResource]("monitoring.coreos.com/v1", "Alertmanager", "alertmanagers", true),
	Redises:                 custom[OperatorResource]("redis.redis.opstreelabs.in/v1beta2", "Redis", "redis", true),
	RedisReplications:       custom[OperatorResource]("redis.redis.opstreelabs.in/v1beta2", "RedisReplication", "redisreplications", true),
	RedisClusters:           custom[OperatorResource]("redis.redis.opstreelabs.in/v1beta2", "RedisCluster", "redisclusters", true),
	RedisSentinels:          custom[OperatorResource]("redis.redis.opstreelabs.in/v1beta2", "RedisSentinel", "redissentinels", true),
	RedisFailovers:          custom[OperatorResource]("databases.spotahome.com/v1", "RedisFailover", "redisfailovers", true),
	Rollouts:                custom[OperatorResource]("argoproj.io/v1alpha1", "Rollout", "rollouts", true),
	ApplicationSets:         custom[ApplicationSet]("argoproj.io/v1alpha1", "ApplicationSet", "applicationsets", true),
	Certificates:            custom[Certificate]("cert-manager.io/v1", "Certificate", "certificates", true),

	VeleroLocations:         custom[VeleroLocation]("velero.io/v1", "BackupStorageLocation", "backupstoragelocations", true),
	VeleroSchedules:         custom[VeleroSchedule]("velero.io/v1", "Schedule", "schedules", true),
	VeleroBackups:           custom[VeleroBackup]("velero.io/v1", "Backup", "backups", true),
	PodVolumeBackups:        custom[PodVolumeBackup]("velero.io/v1", "PodVolumeBackup", "podvolumebackups", true),
	DataUploads:             custom[DataUpload]("velero.io/v2alpha1", "DataUpload", "datauploads", true),
	VolumeSnapshotClasses:   custom[VolumeSnapshotClass]("snapshot.storage.k8s.io/v1", "VolumeSnapshotClass", "volumesnapshotclasses", false),
	VolumeSnapshots:         custom[VolumeSnapshot]("snapshot.storage.k8s.io/v1", "VolumeSnapshot", "volumesnapshots", true),
	LonghornTargets:         custom[LonghornTarget]("longhorn.io/v1beta2", "BackupTarget", "backuptargets", true),
	LonghornJobs:            custom[LonghornJob]("longhorn.io/v1beta2", "RecurringJob", "recurringjobs", true),
	LonghornBackups:         custom[LonghornBackup]("longhorn.io/v1beta2", "Backup", "backups", true),
	LonghornSnapshots:       custom[LonghornSnapshot]("longhorn.io/v1beta2", "Snapshot", "snapshots", true),
	CNPGStores:              custom[CNPGStore]("barmancloud.cnpg.io/v1", "ObjectStore", "objectstores", true),
	CNPGSchedules:           custom[CNPGSchedule]("postgresql.cnpg.io/v1", "ScheduledBackup", "scheduledbackups", true),
	CNPGBackups:             custom[CNPGBackup]("postgresql.cnpg.io/v1", "Backup", "backups", true),
	K8upSchedules:           custom[OtherBackup]("k8up.io/v1", "Schedule", "schedules", true),
	VolSyncSources:          custom[OtherBackup]("volsync.backube/v1alpha1", "ReplicationSource", "replicationsources", true),
	KastenPolicies:          custom[OtherBackup]("config.kio.kasten.io/v1alpha1", "Policy", "policies", true),
	StashConfigurations:     custom[OtherBackup]("stash.appscode.com/v1beta1", "BackupConfiguration", "backupconfigurations", true),
	KubeStashConfigurations: custom[OtherBackup]("core.kubestash.com/v1alpha1", "BackupConfiguration", "backupconfigurations", true),

	Pods: info[corev1.Pod](corev1.SchemeGroupVersion, "Pod", "pods", true),
}

// Info returns how the API names and serves k.
func (k Kind) Info() *KindInfo { return &kinds[k] }

// Optional reports whether failures can be judged without a kind, so that its absence is not worth a report.
// Pods that run show the effects of LimitRanges and RuntimeClasses. Whatever does need such a kind says so itself.
func (k Kind) Optional() bool {
	return slices.Contains([]Kind{LimitRanges, RuntimeClasses, CronJobs, ClusterRoles, ClusterRoleBindings, ApplicationSets, Certificates}, k)
}

// String returns the name that kubectl takes for k, such as "deployments.apps".
func (k Kind) String() string {
	return schema.GroupResource{Group: kinds[k].Group, Resource: kinds[k].Resource}.String()
}

// Lookup finds a kind by API group and name. The group matters: Longhorn has a kind Node too.
func Lookup(apiVersion, name string) (Kind, bool) {
	group := schema.FromAPIVersionAndKind(apiVersion, name).Group
	if group == "extensions" { // served the workload kinds until 1.16, and Ingress until 1.22
		if group = appsv1.GroupName; name == kinds[Ingresses].Kind {
			group = networkingv1.GroupName
		}
	}
	for k := range KindCount {
		if kinds[k].Kind == name && kinds[k].Group == group {
			return k, true
		}
	}
	return 0, false
}

var wellFormedKind = regexp.MustCompile(`^[A-Z][A-Za-z0-9]*$`)

// Misspelt reports whether a type that Lookup does not find is a slip, such as "v1 Deployment" or "apps/v1
// statefulset", rather than a kind that squall has no use for. The group of a custom resource has a dot in it.
// Custom kinds are left out: their names, such as Cluster, are in use all over.
func Misspelt(apiVersion, name string) bool {
	group := schema.FromAPIVersionAndKind(apiVersion, name).Group
	for k := range KindCount {
		if kinds[k].Custom || kinds[k].Group == rbacv1.GroupName { // OpenShift has those kinds with no group too
			continue
		}
		sameGroup, sameName := kinds[k].Group == group, strings.EqualFold(kinds[k].Kind, name)
		if sameGroup && (sameName || !wellFormedKind.MatchString(name)) || sameName && !strings.Contains(group, ".") {
			return true
		}
	}
	return false
}

// otherKinds has, for each API group that no longer grows, the kinds that it has had and that squall does not read.
var otherKinds = map[string]string{
	"": "Binding ComponentStatus Endpoints Event PodTemplate RangeAllocation ResourceQuota Secret ServiceAccount Status " +
		// A kubeconfig, and what OpenShift's older manifests write with no group.
		"Config BuildConfig ClusterRole ClusterRoleBinding ImageStream Project Role RoleBinding Route SecurityContextConstraints",
	"apps":        "ControllerRevision Scale",
	"autoscaling": "Scale",
	"batch":       "JobTemplate",
	"extensions":  "NetworkPolicy PodSecurityPolicy Scale ThirdPartyResource",
	"policy":      "Eviction PodSecurityPolicy",
}

// Unserved reports whether no API server has a type that Lookup does not find. In a built-in group that still
// gains kinds, only a name that is close to one which squall reads can be told from a new one.
func Unserved(apiVersion, name string) bool {
	const mostSlips = 2
	group := schema.FromAPIVersionAndKind(apiVersion, name).Group
	if others, fixed := otherKinds[group]; fixed {
		// "v2" and "1.0" have no group either, and are other programs'.
		return (group != "" || apiVersion == "v1") && !slices.Contains(strings.Fields(others), name)
	}
	return slices.ContainsFunc(kinds[:], func(k KindInfo) bool {
		return !k.Custom && k.Group == group && spelling.Distance(k.Kind, name) <= mostSlips
	})
}
