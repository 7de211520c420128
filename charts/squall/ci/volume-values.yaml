# No pod is root: etcd's keys are in a Secret, and the snapshots on a volume.
etcdBackup:
  enabled: true
  existingClaim: etcd-snapshots
  etcd:
    secret: etcd-client
    endpoints: [https://etcd1.example.com:2379, https://etcd2.example.com:2379]
