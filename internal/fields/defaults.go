package fields

import (
	"slices"
	"strings"
)

// The API's schemas leave out what its Go code fills in, and a saved cluster seldom has the managed fields that
// would tell. So these tables follow pkg/apis/*/v1/defaults.go of Kubernetes 1.34, and a test holds them to the
// real API server.

// presets holds the defaults of scalars, and of lists of them with commas between. Several have a | between.
var presets = map[string]string{
	"DeploymentSpec.replicas": "1", "DeploymentSpec.revisionHistoryLimit": "10", "DeploymentSpec.progressDeadlineSeconds": "600",
	"DeploymentStrategy.type": "RollingUpdate", "RollingUpdateDeployment.maxSurge": "25%", "RollingUpdateDeployment.maxUnavailable": "25%",
	"ReplicaSetSpec.replicas": "1", "ReplicationControllerSpec.replicas": "1",
	"StatefulSetSpec.replicas": "1", "StatefulSetSpec.revisionHistoryLimit": "10", "StatefulSetSpec.podManagementPolicy": "OrderedReady",
	"StatefulSetUpdateStrategy.type": "RollingUpdate", "RollingUpdateStatefulSetStrategy.partition": "0", "RollingUpdateStatefulSetStrategy.maxUnavailable": "1",
	"StatefulSetPersistentVolumeClaimRetentionPolicy.whenDeleted": "Retain", "StatefulSetPersistentVolumeClaimRetentionPolicy.whenScaled": "Retain",
	"DaemonSetSpec.revisionHistoryLimit": "10", "DaemonSetUpdateStrategy.type": "RollingUpdate",
	"RollingUpdateDaemonSet.maxSurge": "0", "RollingUpdateDaemonSet.maxUnavailable": "1",
	"JobSpec.parallelism": "1", "JobSpec.completions": "1", "JobSpec.backoffLimit": "6|2147483647", "JobSpec.completionMode": "NonIndexed",
	"JobSpec.suspend": "false", "JobSpec.manualSelector": "false", "JobSpec.podReplacementPolicy": "TerminatingOrFailed|Failed",
	"PodFailurePolicyOnPodConditionsPattern.status": "True",
	"CronJobSpec.concurrencyPolicy":                 "Allow", "CronJobSpec.suspend": "false",
	"CronJobSpec.successfulJobsHistoryLimit": "3", "CronJobSpec.failedJobsHistoryLimit": "1",

	"PodSpec.dnsPolicy": "ClusterFirst", "PodSpec.restartPolicy": "Always", "PodSpec.schedulerName": "default-scheduler",
	"PodSpec.terminationGracePeriodSeconds": "30", "PodSpec.enableServiceLinks": "true", "PodSpec.preemptionPolicy": "PreemptLowerPriority",
	"Container.terminationMessagePath": "/dev/termination-log", "Container.terminationMessagePolicy": "File",
	"ContainerPort.protocol": "TCP", "Toleration.operator": "Equal", "SecurityContext.procMount": "Default",
	"Probe.timeoutSeconds": "1", "Probe.periodSeconds": "10", "Probe.successThreshold": "1", "Probe.failureThreshold": "3",
	"HTTPGetAction.path": "/", "HTTPGetAction.scheme": "HTTP", "GRPCAction.service": "",
	"ObjectFieldSelector.apiVersion": "v1", "ResourceFieldSelector.divisor": "0", "FileKeySelector.optional": "false",
	"SecretVolumeSource.defaultMode": "420", "ConfigMapVolumeSource.defaultMode": "420", "DownwardAPIVolumeSource.defaultMode": "420",
	"ProjectedVolumeSource.defaultMode": "420", "ServiceAccountTokenProjection.expirationSeconds": "3600", "HostPathVolumeSource.type": "",
	"ImageVolumeSource.pullPolicy":     "Always|IfNotPresent",
	"ISCSIVolumeSource.iscsiInterface": "default", "ISCSIPersistentVolumeSource.iscsiInterface": "default",
	"RBDVolumeSource.pool": "rbd", "RBDVolumeSource.user": "admin", "RBDVolumeSource.keyring": "/etc/ceph/keyring",
	"RBDPersistentVolumeSource.pool": "rbd", "RBDPersistentVolumeSource.user": "admin", "RBDPersistentVolumeSource.keyring": "/etc/ceph/keyring",
	"AzureDiskVolumeSource.cachingMode": "ReadWrite", "AzureDiskVolumeSource.fsType": "ext4", "AzureDiskVolumeSource.readOnly": "false",
	"AzureDiskVolumeSource.kind": "Shared",

	"ServiceSpec.type": "ClusterIP", "ServiceSpec.sessionAffinity": "None", "ServiceSpec.externalTrafficPolicy": "Cluster",
	"ServiceSpec.internalTrafficPolicy": "Cluster", "ServiceSpec.allocateLoadBalancerNodePorts": "true",
	"ServiceSpec.ipFamilyPolicy": "SingleStack|RequireDualStack", "ClientIPConfig.timeoutSeconds": "10800",
	"ServicePort.protocol": "TCP", "EndpointPort.protocol": "TCP", "EndpointPort.name": "", "NetworkPolicyPort.protocol": "TCP",
	"IngressClassParametersReference.scope": "Cluster",

	"PersistentVolumeClaimSpec.volumeMode": "Filesystem", "PersistentVolumeSpec.volumeMode": "Filesystem",
	"PersistentVolumeSpec.persistentVolumeReclaimPolicy": "Retain",
	"StorageClass.reclaimPolicy":                         "Delete", "StorageClass.volumeBindingMode": "Immediate",
	"CSIDriverSpec.attachRequired": "true", "CSIDriverSpec.podInfoOnMount": "false", "CSIDriverSpec.storageCapacity": "false",
	"CSIDriverSpec.fsGroupPolicy": "ReadWriteOnceWithFSType", "CSIDriverSpec.volumeLifecycleModes": "Persistent",
	"CSIDriverSpec.requiresRepublish": "false", "CSIDriverSpec.seLinuxMount": "false", "CSIDriverSpec.preventPodSchedulingIfMissing": "false",

	"HorizontalPodAutoscalerSpec.minReplicas": "1", "HorizontalPodAutoscalerSpec.targetCPUUtilizationPercentage": "80",
	"HPAScalingRules.selectPolicy": "Max", "HPAScalingRules.stabilizationWindowSeconds": "0",
	"PriorityClass.preemptionPolicy": "PreemptLowerPriority", "RoleRef.apiGroup": rbacGroup, "Subject.apiGroup": rbacGroup,

	"ValidatingWebhook.failurePolicy": "Fail", "ValidatingWebhook.matchPolicy": "Equivalent", "ValidatingWebhook.timeoutSeconds": "10",
	"MutatingWebhook.failurePolicy": "Fail", "MutatingWebhook.matchPolicy": "Equivalent", "MutatingWebhook.timeoutSeconds": "10",
	"MutatingWebhook.reinvocationPolicy": "Never", "RuleWithOperations.scope": "*", "NamedRuleWithOperations.scope": "*", "ServiceReference.port": "443",
	"ValidatingAdmissionPolicySpec.failurePolicy": "Fail", "MutatingAdmissionPolicySpec.failurePolicy": "Fail", "MatchResources.matchPolicy": "Equivalent",
	"FlowSchemaSpec.matchingPrecedence": "1000", "LimitedPriorityLevelConfiguration.nominalConcurrencyShares": "30",
	"LimitedPriorityLevelConfiguration.lendablePercent": "0", "QueuingConfiguration.queues": "64", "QueuingConfiguration.handSize": "8",
	"QueuingConfiguration.queueLengthLimit": "50", "ExactDeviceRequest.allocationMode": "ExactCount", "ExactDeviceRequest.count": "1",
	"CustomResourceConversion.strategy": "None",
}

const rbacGroup = "rbac.authorization.k8s.io"

// assigned holds the fields whose values the API server or a controller chooses, where a manifest leaves them out.
var assigned = strings.Fields(`
	ServiceSpec.clusterIP ServiceSpec.clusterIPs ServiceSpec.ipFamilies ServiceSpec.healthCheckNodePort ServicePort.nodePort
	PersistentVolumeClaimSpec.volumeName PersistentVolumeClaimSpec.storageClassName PersistentVolumeClaimSpec.dataSource
	PersistentVolumeClaimSpec.dataSourceRef PersistentVolumeSpec.claimRef ObjectReference.uid ObjectReference.resourceVersion
	ObjectReference.kind ObjectReference.apiVersion NamespaceSpec.finalizers
	JobSpec.selector ReplicationControllerSpec.selector IngressSpec.ingressClassName WebhookClientConfig.caBundle APIServiceSpec.caBundle
	CustomResourceDefinitionNames.listKind CustomResourceDefinitionNames.singular LimitRangeItem.default LimitRangeItem.defaultRequest
	HPAScalingRules.policies`)

func (c *comparison) isAssigned(p *place) bool {
	if p.isItem {
		// Older clusters give each account a token, and OpenShift a login to its registry.
		return p.parent.holder() == "ServiceAccount" && (strings.Contains(nameOf(p.live), "-token-") || strings.Contains(nameOf(p.live), "-dockercfg-"))
	}
	// A claim template is never bound, and gets no default class.
	return slices.Contains(assigned, p.holder()+"."+p.key) && (p.holder() != "PersistentVolumeClaimSpec" || p.parent.parent == c.root)
}

// isPreset reports whether a value is what a field gets when it is left out. holder is the object that it is in.
func isPreset(typeName, key string, value, holder *node) bool {
	text := value.String()
	if value.is(listKind) {
		words := make([]string, len(value.items))
		for i, item := range value.items {
			words[i] = item.String()
		}
		text = strings.Join(words, ",")
	}
	switch name := typeName + "." + key; name {
	case "Container.imagePullPolicy":
		image := holder.get("image").String()
		tagged, _, pinned := strings.Cut(image[strings.LastIndexByte(image, '/')+1:], "@")
		latest := strings.HasSuffix(tagged, ":latest") || !pinned && !strings.Contains(tagged, ":")
		return text == "Always" && latest || text == "IfNotPresent" && !latest
	case "ServicePort.targetPort":
		return text == holder.get("port").String()
	case "PodSpec.serviceAccountName":
		return text == "default"
	case "NetworkPolicySpec.policyTypes":
		return text == "Ingress" && len(holder.get("egress").list()) == 0 || text == "Ingress,Egress" && len(holder.get("egress").list()) > 0
	case "HorizontalPodAutoscalerSpec.metrics":
		target := value.item(0).get("resource")
		return len(value.list()) == 1 && target.get("name").String() == "cpu" && target.get("target", "averageUtilization").String() == "80"
	case "ClusterRole.rules":
		return holder.get("aggregationRule") != nil
	default:
		preset, has := presets[name]
		return has && !value.is(objectKind) && slices.Contains(strings.Split(preset, "|"), text)
	}
}

// marks holds the labels and annotations by which tools know what they have applied, and traces those that
// controllers leave on what they handle. Each stands for all keys that start with it.
var (
	marks = strings.Fields(`
		kubectl.kubernetes.io/last-applied-configuration deployment.kubernetes.io/ deprecated.daemonset.template.generation
		applyset.kubernetes.io/ config.kubernetes.io/ internal.config.kubernetes.io/ config.k8s.io/owning-inventory meta.helm.sh/
		helm.toolkit.fluxcd.io/name kustomize.toolkit.fluxcd.io/name kustomize.toolkit.fluxcd.io/checksum reconcile.fluxcd.io/
		argocd.argoproj.io/tracking-id argocd.argoproj.io/instance argocd.argoproj.io/installation-id argocd.argoproj.io/refresh
		kapp.k14s.io/app kapp.k14s.io/association kapp.k14s.io/identity kapp.k14s.io/original objectset.rio.cattle.io/`)
	traces = strings.Fields(`
		kubernetes.io/metadata.name controller-uid job-name batch.kubernetes.io/ autoscaling.alpha.kubernetes.io/
		pv.kubernetes.io/ volume.kubernetes.io/ volume.beta.kubernetes.io/storage-provisioner endpoints.kubernetes.io/
		control-plane.alpha.kubernetes.io/leader notified.notifications.argoproj.io field.cattle.io/ lifecycle.cattle.io/ cattle.io/status
		metallb.universe.tf/ip-allocated-from-pool metallb.io/ip-allocated-from-pool cloud.google.com/neg ingress.kubernetes.io/backends
		openshift.io/sa.scc. openshift.io/internal-registry-pull-secret-ref`)
)

// isBookkeeping reports whether a label or an annotation is a tool's own affair.
func isBookkeeping(p *place) bool {
	starts := func(prefix string) bool { return strings.HasPrefix(p.key, prefix) }
	if p.key == "app.kubernetes.io/instance" { // by which Argo CD once went, and which charts set too
		return (p.git == nil || len(p.claims) > 0 && p.live != nil) && p.parent.parent.parent.parent == nil && !slices.ContainsFunc(p.claims, func(cl claim) bool { return !isArgo(cl.manager) })
	}
	return slices.ContainsFunc(marks, starts) || p.key == "app.kubernetes.io/managed-by" && p.live.String() == "Helm" || p.git == nil && slices.ContainsFunc(traces, starts)
}

// isRoutine reports whether an annotation records an act, such as a restart, and sets nothing.
func isRoutine(key string) bool {
	return key == "kubectl.kubernetes.io/restartedAt" || key == "kubernetes.io/change-cause"
}
