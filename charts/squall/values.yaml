# No image is published. This is the name that the Containerfile builds: push it to your own registry, and name that here.
image:
  repository: squall
  tag: dev
  # A digest takes the place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# The objects are named after the release unless this is set.
fullnameOverride: ""

# Two, so that the failure which squall should report cannot silence it. Each reads the cluster for itself.
replicas: 2
interval: 5m
# More flags for squall serve.
extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

# The content of .squall.yaml.
config: {}
# Files that it names, such as pve-resources.json, by their names.
configFiles: {}

report:
  # The report names the cluster's weak spots and has no login, so it is on loopback, for kubectl port-forward.
  # This puts it on port 8080 of the Service.
  expose: false

serviceAccount:
  create: true
  name: ""
  annotations: {}

rbac:
  create: true
  # More rules for the ClusterRole. One that writes, or that could reach a Secret, is refused.
  extraRules: []

# GOMEMLIMIT is 85% of the memory limit.
resources:
  requests: {cpu: 100m, memory: 256Mi}
  limits: {memory: 1Gi}

# The user and group of every pod that need not be root. Set it to null where the platform assigns one, as OpenShift does.
user: 65532

# Replicas are spread over nodes, and over zones: required, preferred or auto. A pod that requires zones cannot start on a
# node with no topology.kubernetes.io/zone label, so auto only prefers them if Helm sees such a node, or Argo CD hides the nodes.
# With `helm template` for a cluster that has no zones, set preferred.
zoneSpread: auto
podAnnotations: {}
podLabels: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}

# These two need the Prometheus operator. Their labels are what your Prometheus selects by.
serviceMonitor:
  enabled: false
  labels: {}
  interval: 1m
prometheusRule:
  enabled: false
  labels: {}

# A ConfigMap for Grafana's sidecar.
dashboard:
  enabled: false
  labels: {grafana_dashboard: "1"}
  annotations: {}

etcdBackup:
  enabled: false

  # Where the snapshots go: s3.url or existingClaim.
  s3:
    # s3://BUCKET/PREFIX
    url: ""
    # The server, if it is not Amazon's.
    endpoint: ""
    region: ""
    # A Secret with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, for the jobs.
    secret: ""
    # Another, for serve, whose keys may only list the prefix and read the record. A snapshot holds every Secret.
    watchSecret: ""
    # A ConfigMap with the server's authority as ca.crt.
    caConfigMap: ""
  # With watch, its volume must be ReadWriteMany.
  existingClaim: ""

  # Have serve read the record, and report a snapshot that is stale or unverified.
  watch: true

  etcd:
    # A Secret with ca.crt, tls.crt and tls.key. With it, the save runs on any node and is not root.
    # Without it, the save runs as root on a control-plane node, on the node's network, and reads hostFiles.
    secret: ""
    # Needed with a Secret. Without one, the default is https://127.0.0.1:2379.
    endpoints: []
    hostFiles:
      ca: /etc/kubernetes/pki/etcd/ca.crt
      cert: /etc/kubernetes/pki/etcd/healthcheck-client.crt
      key: /etc/kubernetes/pki/etcd/healthcheck-client.key
    # The label of the nodes that have those files.
    nodeLabel: node-role.kubernetes.io/control-plane

  save:
    schedule: "0 */6 * * *"
    keep: 28
    deadlineSeconds: 3600
    resources:
      requests: {cpu: 100m, memory: 128Mi}
      limits: {memory: 512Mi}
    nodeSelector: {}
    tolerations: []

  verify:
    schedule: "30 3 * * 0"
    # The job fails if the newest snapshot that restores is older.
    rpo: 7h
    # Room for twice the snapshot, on the node's disk.
    scratchSize: 5Gi
    deadlineSeconds: 7200
    resources:
      requests: {cpu: 100m, memory: 256Mi}
      limits: {memory: 2Gi}
    nodeSelector: {}
    tolerations: []
