apiVersion: mysql.oracle.com/v2
kind: InnoDBCluster
metadata: {name: orders-db}
spec:
  instances: 3
  secretName: orders-db-root
  datadirVolumeClaimTemplate:
    storageClassName: block
    resources: {requests: {storage: 20Gi}}
  mycnf: |
    [mysqld]
    innodb_buffer_pool_size=4G
    max_connections=500
