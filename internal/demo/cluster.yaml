# A web shop on its own hardware, in three zones. Every dashboard is green. See package sketch for the format.
nodes:
- {name: cp1, zone: a, cpu: "4", controlPlane: true, taints: &reserved [{key: node-role.kubernetes.io/control-plane, effect: NoSchedule}]}
- {name: cp2, zone: b, cpu: "4", controlPlane: true, taints: *reserved}
- {name: cp3, zone: c, cpu: "4", controlPlane: true, taints: *reserved}
- {name: w1, zone: a}
- {name: w2, zone: a}
- {name: w3, zone: b}
- {name: w4, zone: b}
- {name: w5, zone: c}
- {name: w6, zone: c}

workloads:
- {name: kube-system/etcd, kind: Static, pods: [cp1, cp2, cp3]}
- {name: kube-system/kube-apiserver, kind: Static, pods: [cp1, cp2, cp3]}
- {name: kube-system/kube-controller-manager, kind: Static, pods: [cp1, cp2, cp3]}
- {name: kube-system/kube-scheduler, kind: Static, pods: [cp1, cp2, cp3]}
- {name: kube-system/kube-proxy, kind: DaemonSet, pods: [cp1, cp2, cp3, w1, w2, w3, w4, w5, w6]}
- {name: monitoring/node-exporter, kind: DaemonSet, pods: [cp1, cp2, cp3, w1, w2, w3, w4, w5, w6]}

# Both started while w2 was the only worker.
- {name: kube-system/coredns, pods: [w2, w2]}

# The chart's defaults.
- {name: argocd/argocd-application-controller, kind: StatefulSet, pods: [w1], cpu: 500m, memory: 1Gi}
- {name: argocd/argocd-repo-server, pods: [w3], readyAfter: 10}
- {name: argocd/argocd-server, pods: [w5], readyAfter: 10}
- {name: argocd/argocd-redis, pods: [w4]}

# One replica, and a budget that asks for one.
- {name: shop/cart, pods: [w3], budget: {minAvailable: 1}, readyAfter: 5}

# A ReadWriteOnce disk under a Deployment.
- {name: monitoring/grafana, pods: [w1], volume: block, claim: {size: 10Gi, class: block}, readyAfter: 15}

# Nailed to a machine by its disk.
- {name: shop/search-index, pods: [w6], volume: local, claim: {size: 40Gi, class: local}, cpu: "2", memory: 8Gi, readyAfter: 30}

# Spread by the book, with a minDomains that keeps the lost replica Pending.
- name: shop/payments
  readyAfter: 5
  service: plain
  env: {ORDERS_DB_HOST: orders-db, LEDGER_URL: "postgres://ledger:5432/books"}
  pods: [w1, w4, w5]
  cpu: 500m
  budget: {maxUnavailable: 1}
  spec: {topologySpreadConstraints: [{minDomains: 3}]}

- {name: shop/postgres, kind: StatefulSet, service: headless, pods: [w2, w4, w6], cpu: "2", memory: 8Gi, volume: zonal, claim: {size: 50Gi, class: block}, apart: host, budget: {maxUnavailable: 1}, readyAfter: 20}

# Made with 6Gi and no settings. Its resource has since been given 20Gi and a tuned my.cnf, which the operator never read.
- name: shop/orders-db
  service: headless
  kind: StatefulSet
  owner: mysql.oracle.com/InnoDBCluster/orders-db
  labels: {mysql.oracle.com/cluster: orders-db, component: mysqld, tier: mysql}
  pods: [w1, w3, w5]
  parallel: true
  apart: zone
  volume: block
  claim: {name: datadir, size: 6Gi, class: block}
  budget: {maxUnavailable: 1}
  readyAfter: 20

# These are sound.
- name: shop/storefront
  service: plain
  env: {CATALOG_URL: "http://catalog", PAYMENTS_URL: "http://payments"}
  pods: [w1, w2, w3, w4, w5, w6]
  cpu: 500m
  readyAfter: 5
  budget: {maxUnavailable: 1}
  spec: &sound {topologySpreadConstraints: [{nodeTaintsPolicy: Honor}]}
- {name: shop/catalog, service: plain, env: {DATABASE_URL: "postgres://postgres:5432/catalog"}, pods: [w2, w3, w6], readyAfter: 5, budget: {maxUnavailable: 1}, spec: *sound}
- {name: shop/uploads, pods: [w1, w5], volume: shared, claim: {size: 100Gi, class: files}, budget: {maxUnavailable: 1}, spec: *sound}
- {name: ingress/ingress-nginx, image: "ingress-nginx/controller:v1", pods: [w1, w3, w5], budget: {maxUnavailable: 1}, spec: *sound}

objects:
- {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: block}, provisioner: block.csi.example.com, allowVolumeExpansion: true}
- {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: files}, provisioner: files.csi.example.com, allowVolumeExpansion: true}
- {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: local}, provisioner: kubernetes.io/no-provisioner}

# What Argo CD applies from the directory git, and calls Synced.
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: databases, namespace: argocd}
  spec:
    project: default
    source: {repoURL: "https://git.example.com/platform.git", path: databases}
    destination: {server: "https://kubernetes.default.svc", namespace: shop}
    syncPolicy: {automated: {selfHeal: true}}
  status:
    sync: {status: Synced}
    health: {status: Healthy}
    resources: [{group: mysql.oracle.com, kind: InnoDBCluster, namespace: shop, name: orders-db}, {group: batch, kind: CronJob, namespace: shop, name: orders-export}]
- apiVersion: mysql.oracle.com/v2
  kind: InnoDBCluster
  metadata: {name: orders-db, namespace: shop}
  spec:
    instances: 3
    secretName: orders-db-root
    datadirVolumeClaimTemplate: {storageClassName: block, resources: {requests: {storage: 20Gi}}}
    mycnf: "[mysqld]\ninnodb_buffer_pool_size=4G\nmax_connections=500\n"
- apiVersion: v1
  kind: ConfigMap
  metadata: {name: orders-db-initconf, namespace: shop, ownerReferences: [{apiVersion: mysql.oracle.com/v2, kind: InnoDBCluster, name: orders-db}]}
  data: {99-extra.cnf: "# Taken from spec.mycnf.\n"}
# Suspended by hand during an incident.
- apiVersion: batch/v1
  kind: CronJob
  metadata:
    name: orders-export
    namespace: shop
    managedFields:
    - {manager: argocd-controller, operation: Apply, fieldsV1: {"f:spec": {"f:schedule": {}, "f:jobTemplate": {}}}}
    - {manager: kubectl-patch, operation: Update, fieldsV1: {"f:spec": {"f:suspend": {}}}}
  spec:
    schedule: "0 2 * * *"
    suspend: true
    jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: export, image: "orders-export:3"}]}}}}

# The rest of the shop, and Argo CD itself, come from another repository. Ingress and monitoring were installed by hand.
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: shop, namespace: argocd}
  spec: {source: {repoURL: "https://git.example.com/shop.git", path: deploy}, destination: {server: "https://kubernetes.default.svc", namespace: shop}, syncPolicy: {automated: {prune: true, selfHeal: true}}}
  status:
    resources:
    - {group: apps, kind: Deployment, namespace: shop, name: cart}
    - {group: apps, kind: Deployment, namespace: shop, name: catalog}
    - {group: apps, kind: Deployment, namespace: shop, name: payments}
    - {group: apps, kind: Deployment, namespace: shop, name: search-index}
    - {group: apps, kind: Deployment, namespace: shop, name: storefront}
    - {group: apps, kind: Deployment, namespace: shop, name: uploads}
    - {group: apps, kind: StatefulSet, namespace: shop, name: postgres}
    - {group: policy, kind: PodDisruptionBudget, namespace: shop, name: cart}
    - {group: policy, kind: PodDisruptionBudget, namespace: shop, name: catalog}
    - {group: policy, kind: PodDisruptionBudget, namespace: shop, name: orders-db}
    - {group: policy, kind: PodDisruptionBudget, namespace: shop, name: payments}
    - {group: policy, kind: PodDisruptionBudget, namespace: shop, name: postgres}
    - {group: policy, kind: PodDisruptionBudget, namespace: shop, name: storefront}
    - {group: policy, kind: PodDisruptionBudget, namespace: shop, name: uploads}
    - {kind: Service, namespace: shop, name: catalog}
    - {kind: Service, namespace: shop, name: ledger}
    - {kind: Service, namespace: shop, name: orders-db}
    - {kind: Service, namespace: shop, name: payments}
    - {kind: Service, namespace: shop, name: postgres}
    - {kind: Service, namespace: shop, name: storefront}
    - {kind: PersistentVolumeClaim, namespace: shop, name: search-index-data}
    - {kind: PersistentVolumeClaim, namespace: shop, name: uploads-data}
    - {group: networking.k8s.io, kind: Ingress, namespace: shop, name: storefront}
    - {group: cert-manager.io, kind: Certificate, namespace: shop, name: storefront}
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: bootstrap, namespace: argocd}
  spec: {source: {repoURL: "https://git.example.com/bootstrap.git", path: deploy}, destination: {server: "https://kubernetes.default.svc", namespace: argocd}}
  status:
    resources:
    - {group: argoproj.io, kind: Application, namespace: argocd, name: bootstrap}
    - {group: argoproj.io, kind: Application, namespace: argocd, name: shop}
    - {group: apps, kind: StatefulSet, namespace: argocd, name: argocd-application-controller}
    - {group: apps, kind: Deployment, namespace: argocd, name: argocd-repo-server}
    - {group: apps, kind: Deployment, namespace: argocd, name: argocd-server}
    - {group: apps, kind: Deployment, namespace: argocd, name: argocd-redis}
    - {group: velero.io, kind: BackupStorageLocation, namespace: velero, name: default}
    - {group: velero.io, kind: Schedule, namespace: velero, name: shop}
    - {group: velero.io, kind: Schedule, namespace: velero, name: search}
    - {group: velero.io, kind: Schedule, namespace: velero, name: monitoring}
    - {group: rbac.authorization.k8s.io, kind: ClusterRoleBinding, name: platform-admins}
    - {group: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
    - {group: storage.k8s.io, kind: StorageClass, name: block}
    - {group: storage.k8s.io, kind: StorageClass, name: files}
    - {group: storage.k8s.io, kind: StorageClass, name: local}
    - {group: storage.k8s.io, kind: CSIDriver, name: block.csi.example.com}
    - {group: storage.k8s.io, kind: CSIDriver, name: files.csi.example.com}

# The way in, the way out to the accounts database in the office, and who may do everything.
- apiVersion: networking.k8s.io/v1
  kind: Ingress
  metadata: {name: storefront, namespace: shop}
  spec:
    ingressClassName: nginx
    tls: [{hosts: [shop.example.com], secretName: storefront-tls}]
    rules: [{host: shop.example.com, http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: storefront, port: {number: 80}}}}]}}]
- apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata: {name: storefront, namespace: shop}
  spec: {secretName: storefront-tls, dnsNames: [shop.example.com], issuerRef: {kind: ClusterIssuer, name: acme}}
  status: {notAfter: "2026-06-19T08:00:00Z", renewalTime: "2026-05-20T08:00:00Z"}
- {apiVersion: v1, kind: Service, metadata: {name: ledger, namespace: shop}, spec: {type: ExternalName, externalName: ledger.office.example.com}}
- {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: cluster-admin}, rules: [{apiGroups: ["*"], resources: ["*"], verbs: ["*"]}]}
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata: {name: platform-admins}
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
  subjects: [{kind: Group, name: platform}, {kind: User, name: contractor@example.com}]

# It outlived the broker that it was for.
- apiVersion: v1
  kind: PersistentVolume
  metadata: {name: pvc-events-0, creationTimestamp: "2025-03-10T08:00:00Z"}
  spec:
    capacity: {storage: 50Gi}
    persistentVolumeReclaimPolicy: Retain
    claimRef: {namespace: shop, name: persistence-events-server-0}
    csi: {driver: block.csi.example.com, volumeHandle: pvc-events-0}
  status: {phase: Released}

# Every backup says Completed. The shop's volumes are moved off the cluster and Grafana's has only a snapshot.
# The schedule for the search index was paused during an upgrade, nine days ago.
- apiVersion: velero.io/v1
  kind: BackupStorageLocation
  metadata: {name: default, namespace: velero}
  spec: {provider: aws, default: true, objectStorage: {bucket: backups}, config: {s3Url: "https://s3.example.com"}}
  status: {phase: Available}
- apiVersion: velero.io/v1
  kind: Schedule
  metadata: {name: shop, namespace: velero}
  spec: {schedule: "0 1 * * *", template: &shop {includedNamespaces: [shop], snapshotMoveData: true}}
- apiVersion: velero.io/v1
  kind: Schedule
  metadata: {name: monitoring, namespace: velero}
  spec: {schedule: "0 4 * * *", template: &monitoring {includedNamespaces: [monitoring]}}
- apiVersion: velero.io/v1
  kind: Schedule
  metadata: {name: search, namespace: velero}
  spec:
    schedule: "0 3 * * *"
    paused: true
    template: &search {includedNamespaces: [shop], labelSelector: {matchLabels: {app: search-index}}, defaultVolumesToFsBackup: true}
- apiVersion: velero.io/v1
  kind: Backup
  metadata: {name: shop-20260601, namespace: velero, labels: {velero.io/schedule-name: shop}}
  spec: *shop
  status: {phase: Completed, startTimestamp: "2026-06-01T01:00:00Z"}
- apiVersion: velero.io/v1
  kind: Backup
  metadata: {name: monitoring-20260601, namespace: velero, labels: {velero.io/schedule-name: monitoring}}
  spec: *monitoring
  status: {phase: Completed, startTimestamp: "2026-06-01T04:00:00Z", csiVolumeSnapshotsAttempted: 1, csiVolumeSnapshotsCompleted: 1}
- apiVersion: velero.io/v1
  kind: Backup
  metadata: {name: search-20260523, namespace: velero, labels: {velero.io/schedule-name: search}}
  spec: *search
  status: {phase: Completed, startTimestamp: "2026-05-23T03:00:00Z"}
- apiVersion: velero.io/v1
  kind: PodVolumeBackup
  metadata:
    name: search-20260523-a
    namespace: velero
    annotations: {velero.io/pvc-name: search-index-data}
    ownerReferences: [{apiVersion: velero.io/v1, kind: Backup, name: search-20260523, controller: true}]
  spec: {pod: {namespace: shop}, volume: data}
  status: {phase: Completed, startTimestamp: "2026-05-23T03:00:10Z"}
- apiVersion: velero.io/v2alpha1
  kind: DataUpload
  metadata: {name: shop-20260601-a, namespace: velero, ownerReferences: &ofShop [{apiVersion: velero.io/v1, kind: Backup, name: shop-20260601, controller: true}]}
  spec: {sourceNamespace: shop, sourcePVC: uploads-data}
  status: &moved {phase: Completed, startTimestamp: "2026-06-01T01:00:20Z"}
- apiVersion: velero.io/v2alpha1
  kind: DataUpload
  metadata: {name: shop-20260601-b, namespace: velero, ownerReferences: *ofShop}
  spec: {sourceNamespace: shop, sourcePVC: data-postgres-0}
  status: *moved
- apiVersion: velero.io/v2alpha1
  kind: DataUpload
  metadata: {name: shop-20260601-c, namespace: velero, ownerReferences: *ofShop}
  spec: {sourceNamespace: shop, sourcePVC: data-postgres-1}
  status: *moved
- apiVersion: velero.io/v2alpha1
  kind: DataUpload
  metadata: {name: shop-20260601-d, namespace: velero, ownerReferences: *ofShop}
  spec: {sourceNamespace: shop, sourcePVC: data-postgres-2}
  status: *moved
- apiVersion: velero.io/v2alpha1
  kind: DataUpload
  metadata: {name: shop-20260601-e, namespace: velero, ownerReferences: *ofShop}
  spec: {sourceNamespace: shop, sourcePVC: datadir-orders-db-0}
  status: *moved
- apiVersion: velero.io/v2alpha1
  kind: DataUpload
  metadata: {name: shop-20260601-f, namespace: velero, ownerReferences: *ofShop}
  spec: {sourceNamespace: shop, sourcePVC: datadir-orders-db-1}
  status: *moved
- apiVersion: velero.io/v2alpha1
  kind: DataUpload
  metadata: {name: shop-20260601-g, namespace: velero, ownerReferences: *ofShop}
  spec: {sourceNamespace: shop, sourcePVC: datadir-orders-db-2}
  status: *moved
