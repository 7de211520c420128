# One object of each kind, with "hunter2" wherever people keep passwords.
- {apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: hunter2}}
- {apiVersion: v1, kind: ConfigMap, metadata: {name: db}, data: {password: hunter2}}
- {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {team: shop}}}
- apiVersion: v1
  kind: Node
  metadata:
    name: n1
    labels: {topology.kubernetes.io/zone: a}
    annotations: {k3s.io/node-args: '["server","--token","hunter2","--kube-controller-manager-arg","node-monitor-period=2s"]'}
  status:
    allocatable: {cpu: "4", memory: 8Gi, pods: "110"}
    conditions: [{type: Ready, status: "True", lastHeartbeatTime: "2026-03-01T12:00:00Z", message: hunter2}]
    nodeInfo: {kubeletVersion: v1.34.3}
- {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: n1}, spec: {drivers: [{name: disk.example.com, allocatable: {count: 8}}]}}
- {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: disk.example.com}, spec: {attachRequired: true}}
- {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: disk}, provisioner: disk.example.com, parameters: {key: hunter2}, mountOptions: [password=hunter2]}
- {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1000}
- apiVersion: v1
  kind: PersistentVolume
  metadata: {name: pv1}
  spec: {accessModes: [ReadWriteOnce], csi: {driver: disk.example.com, volumeHandle: vol-1, volumeAttributes: {key: hunter2}}}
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
          env: [{name: PASSWORD, value: hunter2}]
          resources: {requests: {cpu: 500m}}
          readinessProbe: {periodSeconds: 5, httpGet: {port: 80, httpHeaders: [{name: Authorization, value: hunter2}]}}
          lifecycle: {preStop: {exec: {command: [stop, hunter2]}}}
- {apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop}, spec: {replicas: 0, template: *template}}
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
