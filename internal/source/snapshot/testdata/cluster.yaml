# One object of each kind, with "hunter2" wherever people keep passwords.
- {apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: hunter2}}
- {apiVersion: v1, kind: ConfigMap, metadata: {name: db, namespace: shop}, data: {password: hunter2, dsn: "postgres://app:hunter2@primary/hunter2"}}
- {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {team: shop}}}
- apiVersion: v1
  kind: Node
  metadata:
    name: n1
    labels: {topology.kubernetes.io/zone: a}
    annotations: {k3s.io/node-args: '["server","--token","hunter2","--datastore-endpoint","mysql://k3s:hunter2@tcp(sql:3306)/k3s","--kube-controller-manager-arg","node-monitor-period=2s"]'}
  status:
    allocatable: {cpu: "4", memory: 8Gi, pods: "110"}
    conditions: [{type: Ready, status: "True", lastHeartbeatTime: "2026-03-01T12:00:00Z", message: hunter2}]
    nodeInfo: {kubeletVersion: v1.34.3}
- {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: n1}, spec: {drivers: [{name: disk.example.com, allocatable: {count: 8}}]}}
- {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: disk.example.com}, spec: {attachRequired: true}}
- {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: disk}, provisioner: disk.example.com, parameters: {key: hunter2}, mountOptions: [password=hunter2]}
- {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1000}
- {apiVersion: v1, kind: LimitRange, metadata: {name: small, namespace: shop}, spec: {limits: [{type: Container, default: {cpu: 1}}, {type: hunter2}]}}
- {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: kata}, handler: hunter2, overhead: {podFixed: {cpu: 1}}}
- apiVersion: v1
  kind: PersistentVolume
  metadata: {name: pv1}
  spec: {accessModes: [ReadWriteOnce], csi: {driver: disk.example.com, volumeHandle: vol-1, volumeAttributes: {key: hunter2, server: "//bob:hunter2@nas:445/share", numberOfReplicas: hunter2}}}
- {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data-db-0, namespace: shop}, spec: {volumeName: pv1, storageClassName: disk}}
- apiVersion: storage.k8s.io/v1
  kind: VolumeAttachment
  metadata: {name: va1}
  spec: {attacher: disk.example.com, nodeName: n1, source: {persistentVolumeName: pv1}}
  status: {attached: true, attachmentMetadata: {key: hunter2}}
- {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: db, namespace: shop}, spec: {minAvailable: 50%, selector: {}}}
- {apiVersion: v1, kind: Service, metadata: {name: db, namespace: shop}, spec: {selector: {app: db}}}
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: db, namespace: shop, annotations: {kubectl.kubernetes.io/last-applied-configuration: hunter2}}
  spec:
    replicas: 1
    selector: {matchLabels: {app: db}}
    template: &template
      metadata: {labels: {app: db}, annotations: {note: hunter2}}
      spec:
        containers: &containers
        - name: db
          image: db:1
          args: [--password=hunter2]
          env: [{name: PASSWORD, value: hunter2}, {name: CACHE_URL, value: "redis://:$(PASSWORD)@cache:6379"}]
          envFrom: [{configMapRef: {name: db}}, {secretRef: {name: hunter2}}]
          resources: {requests: {cpu: 500m}}
          readinessProbe: &probe {periodSeconds: 5, httpGet: {port: 80, path: /hunter2, httpHeaders: [{name: Authorization, value: hunter2}]}}
          livenessProbe: *probe
          startupProbe: {exec: {command: [redis-cli, -a, hunter2, -h, primary]}}
          lifecycle: {preStop: {exec: {command: [stop, hunter2]}}}
- {apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop, labels: {app.kubernetes.io/instance: shop}, annotations: {squall/recovery-target: 5m}}, spec: {replicas: 0, strategy: {type: Recreate}, template: *template}}
- {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: cart, namespace: shop}, spec: {template: *template}}
- {apiVersion: v1, kind: ReplicationController, metadata: {name: old, namespace: shop}, spec: {template: *template}}
- {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: agent, namespace: shop}, spec: {template: *template}}
- {apiVersion: batch/v1, kind: Job, metadata: {name: load, namespace: shop}, spec: {backoffLimit: 2, template: *template}}
- {apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: kube-controller-manager, namespace: kube-system}, spec: {holderIdentity: n1_1, leaseDurationSeconds: 15}}
- {apiVersion: longhorn.io/v1beta2, kind: Setting, metadata: {name: node-down-pod-deletion-policy, namespace: longhorn-system}, value: do-nothing}
- {apiVersion: longhorn.io/v1beta2, kind: Setting, metadata: {name: backup-target, namespace: longhorn-system}, value: hunter2}
- apiVersion: v1
  kind: Pod
  metadata:
    name: db-0
    namespace: shop
    labels: {app: db}
    ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, controller: true}]
  spec:
    nodeName: n1
    containers: *containers
    volumes: [{name: data, persistentVolumeClaim: {claimName: data-db-0}}]
  status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
- apiVersion: v1
  kind: Pod
  metadata: {name: kube-controller-manager-n1, namespace: kube-system, annotations: {kubernetes.io/config.mirror: hunter2}}
  spec:
    nodeName: n1
    containers: [{name: kube-controller-manager, command: [kube-controller-manager, --token=hunter2, --node-monitor-grace-period=20s]}]
  status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
- {apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: x}, webhooks: [{name: a, clientConfig: {url: "https://hook:8443/hunter2"}, matchConditions: [{name: c, expression: hunter2}]}]}
- {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: x}, webhooks: [{name: a, clientConfig: {service: {namespace: shop, name: db, path: /hunter2}}}]}
- {apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: x}, spec: {service: {namespace: shop, name: db}, caBundle: hunter2}}
- {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: x}, spec: {maxReplicas: 3, metrics: [{type: External, external: {metric: {name: hunter2}}}]}}
- {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: x}, spec: {rules: [{host: shop.lan, http: {paths: [{path: /hunter2, backend: {service: {name: db}}}]}}]}}
- {apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: x}, spec: {controller: k8s.io/ingress-nginx, parameters: {name: hunter2}}}
- {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: x}, endpoints: [{addresses: [10.0.0.7], hostname: hunter2}]}
- {apiVersion: longhorn.io/v1beta2, kind: Replica, metadata: {name: x}, spec: {volumeName: x, nodeID: n1, dataDirectoryName: hunter2}}
- {apiVersion: longhorn.io/v1beta2, kind: Volume, metadata: {name: x}, spec: {fromBackup: hunter2}, status: {currentNodeID: n1, state: attached}}
- {apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: x}, spec: {scaleTargetRef: {name: web}, triggers: [{metadata: {password: hunter2}}]}}
- {apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, metadata: {name: x}, spec: {gatewayClassName: x}}
- {apiVersion: gateway.networking.k8s.io/v1, kind: GatewayClass, metadata: {name: x}, spec: {controllerName: example.com/gateway, description: hunter2}}
- {apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: x}, spec: {parentRefs: [{name: x}], rules: [{backendRefs: [{name: db}], matches: [{headers: [{value: hunter2}]}]}]}}
- {apiVersion: gateway.networking.k8s.io/v1, kind: GRPCRoute, metadata: {name: x}, spec: {hostnames: [shop.lan]}}
- {apiVersion: route.openshift.io/v1, kind: Route, metadata: {name: x}, spec: {host: shop.lan, to: {name: db}, tls: {key: hunter2}}}
- {apiVersion: remediation.medik8s.io/v1alpha1, kind: NodeHealthCheck, metadata: {name: x}, spec: {selector: {matchLabels: {pool: a}}}}
- {apiVersion: machine.openshift.io/v1beta1, kind: MachineHealthCheck, metadata: {name: x}, spec: {selector: {}}}
- {apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: shop}, spec: {source: {repoURL: "https://bot:hunter2@git.lan/shop", helm: {values: hunter2}}}}
- {apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: x}, spec: {sourceRef: {kind: GitRepository, name: x}, postBuild: {substitute: {a: hunter2}}}}
- {apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: x}, spec: {chartRef: {kind: OCIRepository, name: x}, values: {a: hunter2}}}
- {apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: x}, spec: {url: "ssh://git@git.lan/hunter2"}}
- {apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: x}, spec: {url: "https://hunter2@charts.lan"}}
- {apiVersion: source.toolkit.fluxcd.io/v1, kind: OCIRepository, metadata: {name: x}, spec: {url: "oci://registry.lan/hunter2"}}
- {apiVersion: kafka.strimzi.io/v1beta2, kind: Kafka, metadata: {name: x}, spec: {kafka: {config: {min.insync.replicas: "2", default.replication.factor: 3, ssl.key.password: hunter2}}}}
- {apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: x}, spec: {instances: 3, bootstrap: hunter2}}
- {apiVersion: etcd.database.coreos.com/v1beta2, kind: EtcdCluster, metadata: {name: x}, spec: {size: 3}}
- {apiVersion: kafka.strimzi.io/v1, kind: KafkaNodePool, metadata: {name: x}, spec: {size: hunter2}}
- {apiVersion: core.strimzi.io/v1, kind: StrimziPodSet, metadata: {name: x}, spec: {size: hunter2}}
- {apiVersion: mysql.oracle.com/v2, kind: InnoDBCluster, metadata: {name: x}, spec: {size: hunter2}}
- {apiVersion: pxc.percona.com/v1, kind: PerconaXtraDBCluster, metadata: {name: x}, spec: {size: hunter2}}
- {apiVersion: acid.zalan.do/v1, kind: postgresql, metadata: {name: x}, spec: {size: hunter2}}
- {apiVersion: clickhouse.altinity.com/v1, kind: ClickHouseInstallation, metadata: {name: x}, spec: {size: hunter2}}
- {apiVersion: rabbitmq.com/v1beta1, kind: RabbitmqCluster, metadata: {name: x}, spec: {size: hunter2}}
- {apiVersion: elasticsearch.k8s.elastic.co/v1, kind: Elasticsearch, metadata: {name: x}, spec: {size: hunter2}}
- {apiVersion: monitoring.coreos.com/v1, kind: Prometheus, metadata: {name: x}, spec: {size: hunter2}}
- {apiVersion: monitoring.coreos.com/v1, kind: Alertmanager, metadata: {name: x}, spec: {size: hunter2}}
- {apiVersion: redis.redis.opstreelabs.in/v1beta2, kind: Redis, metadata: {name: x}, spec: {size: hunter2}}
- {apiVersion: redis.redis.opstreelabs.in/v1beta2, kind: RedisReplication, metadata: {name: x}, spec: {size: hunter2}}
- {apiVersion: redis.redis.opstreelabs.in/v1beta2, kind: RedisCluster, metadata: {name: x}, spec: {size: hunter2}}
- {apiVersion: redis.redis.opstreelabs.in/v1beta2, kind: RedisSentinel, metadata: {name: x}, spec: {size: hunter2}}
- {apiVersion: databases.spotahome.com/v1, kind: RedisFailover, metadata: {name: x}, spec: {size: hunter2}}
- {apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: x}, spec: {size: hunter2}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly, namespace: shop}
spec:
  schedule: "@daily"
  jobTemplate:
    spec:
      template:
        spec:
          containers: [{name: dump, image: dump, env: [{name: LOGIN, value: hunter2}]}]
---
apiVersion: mysql.oracle.com/v2
kind: InnoDBCluster
metadata: {name: orders, namespace: shop}
spec:
  instances: 3
  secretName: hunter2
  mycnf: "[mysqld]\nmax_connections=500 # hunter2\nreport_password=hunter2\ninit_connect=hunter2\nhunter2\n"
---
apiVersion: v1
kind: ConfigMap
metadata: {name: orders-initconf, namespace: shop}
data: {99-extra.cnf: "[client]\npassword=hunter2\n"}
---
apiVersion: v1
kind: List
items:
- apiVersion: velero.io/v1
  kind: BackupStorageLocation
  metadata: {name: default, namespace: velero}
  spec: {provider: aws, default: true, objectStorage: {bucket: copies, caCert: hunter2}, config: {s3Url: "https://u:hunter2@s3.lan/hunter2", kmsKeyId: hunter2}}
  status: {phase: Available, message: hunter2}
- apiVersion: velero.io/v1
  kind: Schedule
  metadata: {name: nightly, namespace: velero}
  spec: {schedule: "@daily", template: {resourcePolicy: {kind: configmap, name: policies}, hooks: {resources: [{pre: [{exec: {command: [hunter2]}}]}]}}}
- apiVersion: velero.io/v1
  kind: Backup
  metadata: {name: nightly-1, namespace: velero, labels: {velero.io/schedule-name: nightly, note: hunter2}}
  spec: {includedNamespaces: [shop], excludedNamespaceScopedResources: [secrets]}
  status: {phase: Completed, startTimestamp: "2026-03-01T00:00:00Z", failureReason: hunter2, validationErrors: [hunter2]}
- apiVersion: velero.io/v1
  kind: PodVolumeBackup
  metadata: {name: nightly-1-a, namespace: velero, labels: {velero.io/backup-name: nightly-1}, annotations: {velero.io/pvc-name: data-db-0}}
  spec: {pod: {namespace: shop, name: db-0}, volume: data, repoIdentifier: hunter2, tags: {note: hunter2}}
  status: {phase: Completed, startTimestamp: "2026-03-01T00:00:05Z", message: hunter2}
- {apiVersion: velero.io/v2alpha1, kind: DataUpload, metadata: {name: x}, spec: {sourcePVC: x, dataMoverConfig: {key: hunter2}}, status: {message: hunter2}}
- apiVersion: v1
  kind: ConfigMap
  metadata: {name: policies, namespace: velero}
  data:
    policies.yaml: |
      version: v1 # hunter2
      volumePolicies:
      - conditions: {csi: {driver: nfs.csi.k8s.io, volumeAttributes: {key: hunter2}}}
        action: {type: skip, parameters: {key: hunter2}}
- {apiVersion: snapshot.storage.k8s.io/v1, kind: VolumeSnapshotClass, metadata: {name: x}, driver: x, parameters: {key: hunter2}}
- {apiVersion: snapshot.storage.k8s.io/v1, kind: VolumeSnapshot, metadata: {name: x}, status: {error: {message: hunter2}}}
- {apiVersion: longhorn.io/v1beta2, kind: BackupTarget, metadata: {name: x}, spec: {backupTargetURL: "cifs://u:hunter2@nas/hunter2"}}
- {apiVersion: longhorn.io/v1beta2, kind: RecurringJob, metadata: {name: x}, spec: {task: backup, cron: "@daily", labels: {key: hunter2}}}
- {apiVersion: longhorn.io/v1beta2, kind: Backup, metadata: {name: x}, status: {url: hunter2, error: hunter2, backupCreatedAt: hunter2}}
- {apiVersion: longhorn.io/v1beta2, kind: Snapshot, metadata: {name: x}, status: {userCreated: true, error: hunter2}}
- {apiVersion: barmancloud.cnpg.io/v1, kind: ObjectStore, metadata: {name: x}, spec: {configuration: {endpointURL: "https://u:hunter2@s3.lan"}}}
- {apiVersion: postgresql.cnpg.io/v1, kind: ScheduledBackup, metadata: {name: x}, status: {error: hunter2}}
- {apiVersion: postgresql.cnpg.io/v1, kind: Backup, metadata: {name: x}, status: {endpointURL: "https://s3.lan/?key=hunter2", commandOutput: hunter2}}
- apiVersion: postgresql.cnpg.io/v1
  kind: Cluster
  metadata: {name: saved}
  spec: {backup: {barmanObjectStore: {endpointURL: "https://u:hunter2@s3.lan", destinationPath: hunter2}}, plugins: [{parameters: {key: hunter2}}]}
  status: {conditions: [{type: ContinuousArchiving, status: "False", message: hunter2}]}
- {apiVersion: k8up.io/v1, kind: Schedule, metadata: {name: x}, spec: {password: hunter2}}
- {apiVersion: volsync.backube/v1alpha1, kind: ReplicationSource, metadata: {name: x}, spec: {password: hunter2}}
- {apiVersion: config.kio.kasten.io/v1alpha1, kind: Policy, metadata: {name: x}, spec: {password: hunter2}}
- {apiVersion: stash.appscode.com/v1beta1, kind: BackupConfiguration, metadata: {name: x}, spec: {password: hunter2}}
- {apiVersion: core.kubestash.com/v1alpha1, kind: BackupConfiguration, metadata: {name: x}, spec: {password: hunter2}}
- {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: x, annotations: {note: hunter2}}}
- {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: x, annotations: {note: hunter2}}, roleRef: {name: x}}
- {apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: x}, spec: {generators: [{git: {repoURL: "https://u:hunter2@git.lan"}}]}}
- {apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: x}, spec: {keystores: {jks: {password: hunter2}}}, status: {notAfter: hunter2}}
- {apiVersion: route.openshift.io/v1, kind: Route, metadata: {name: keyed}, spec: {tls: {key: hunter2, certificate: hunter2}}}
- {apiVersion: v1, kind: ConfigMap, metadata: {name: kube-root-ca.crt, namespace: kube-system, annotations: {squall/certificates-expire: hunter2}}, data: {ca.crt: hunter2}}
