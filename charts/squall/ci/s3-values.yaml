# Every option on, with etcd's keys on the nodes and the snapshots in S3.
image: {repository: registry.example.com/squall, tag: v1.2.3}
imagePullSecrets: [{name: registry}]
interval: 10m
zoneSpread: required
report: {expose: true}
config:
  domains:
    hypervisor: {proxmox: pve-resources.json}
configFiles:
  pve-resources.json: '[{"type": "qemu", "name": "w1", "node": "pve1", "status": "running"}]'
serviceAccount: {name: watcher, annotations: {example.com/owner: platform}}
rbac:
  extraRules:
    - {apiGroups: [example.com], resources: [widgets], verbs: [list]}
extraArgs: [--request-timeout=2m]
extraEnv: [{name: NO_COLOR, value: "1"}]
extraVolumes: [{name: extra, configMap: {name: extra}}]
extraVolumeMounts: [{name: extra, mountPath: /extra, readOnly: true}]
podLabels: {team: platform}
podAnnotations: {example.com/owner: platform}
priorityClassName: system-cluster-critical
nodeSelector: {kubernetes.io/os: linux}
tolerations: [{key: example.com/monitoring, operator: Exists, effect: NoSchedule}]
affinity:
  nodeAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 1
        preference: {matchExpressions: [{key: example.com/spot, operator: DoesNotExist}]}
serviceMonitor: {enabled: true, labels: {release: monitoring}}
prometheusRule: {enabled: true, labels: {release: monitoring}}
dashboard: {enabled: true, annotations: {grafana_folder: Platform}}
etcdBackup:
  enabled: true
  s3:
    url: s3://backups/prod
    endpoint: https://s3.example.com
    region: us-east-1
    secret: s3-writer
    watchSecret: s3-reader
    caConfigMap: s3-authority
  save: {nodeSelector: {kubernetes.io/os: linux}, tolerations: [{key: example.com/backup, operator: Exists, effect: NoSchedule}]}
