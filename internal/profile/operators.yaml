# A part with no `pods` takes every pod left, so only resources that own no Jobs or helpers end with one.
# An operator whose image also runs in its database's pods, as a sidecar or an init container, is found by label.
operators:
- group: mysql.oracle.com
  kind: InnoDBCluster
  resize: never
  recreates: false
  controller:
  - labels: {name: mysql-operator}
  - labels: {app.kubernetes.io/name: mysql-operator}
  marks:
  - labels: {mysql.oracle.com/cluster: "*", component: mysqld}
  - labels: {mysql.oracle.com/cluster: "*", component: mysqlrouter}
  nameLabel: mysql.oracle.com/cluster
  parts:
  - name: router
    pods:
    - labels: {component: mysqlrouter}
    - images: [community-router, enterprise-router, mysql-router]
    replicasField: spec.router.instances
    spreadField: spec.router.podSpec.topologySpreadConstraints
  # Read replicas carry the servers' labels, and have no vote.
  - name: read-replicas
    pods:
    - labels: {mysql.oracle.com/instance-type: read-replica}
    replicasField: spec.readReplicas[].instances
  - pods:
    - labels: {component: mysqld}
    - labels: {mysql.oracle.com/cluster-role: "*"}
    - images: [community-server, enterprise-server, mysql-server]
    replicasField: spec.instances
    spreadField: spec.podSpec.topologySpreadConstraints
    storageField: spec.datadirVolumeClaimTemplate.resources.requests.storage
    quorum: true
    holdsData: true
    primary:
    - labels: {mysql.oracle.com/cluster-role: PRIMARY}
  makes:
    pods:
    - kind: StatefulSet
      name: "{name}"
      count: spec.instances | 1
      parallel: true
      selector: &mysqld {mysql.oracle.com/cluster: "{name}", component: mysqld, tier: mysql}
      labels:
        mysql.oracle.com/instance-type: group-member
        app.kubernetes.io/name: mysql-innodbcluster-mysql-server
        app.kubernetes.io/instance: mysql-innodbcluster-{name}-mysql-server
        app.kubernetes.io/component: database
      labelsFrom: [spec.podLabels]
      primary: {mysql.oracle.com/cluster-role: PRIMARY}
      standby: {mysql.oracle.com/cluster-role: SECONDARY}
      placement: [spec.podSpec]
      fields:
        resources: spec.podSpec.containers[name='mysql'].resources
        terminationGracePeriodSeconds: spec.podSpec.terminationGracePeriodSeconds | 120
      claims:
      - name: datadir
        spec: spec.datadirVolumeClaimTemplate
        size: spec.datadirVolumeClaimTemplate.resources.requests.storage | '2Gi'
    - for: [set in spec.readReplicas]
      kind: StatefulSet
      name: "{name}-{set.name}"
      count: set.instances | 1
      parallel: true
      selector: {<<: *mysqld, mysql.oracle.com/instance-type: read-replica, mysql.oracle.com/read-replica: "{name}-{set.name}"}
      labelsFrom: [set.podLabels]
      placement: [set.podSpec]
      claims:
      - name: datadir
        spec: set.datadirVolumeClaimTemplate
        size: set.datadirVolumeClaimTemplate.resources.requests.storage | '2Gi'
    - kind: Deployment
      name: "{name}-router"
      count: spec.router.instances | 1
      selector: &mysqlrouter {mysql.oracle.com/cluster: "{name}", component: mysqlrouter, tier: mysql}
      labels:
        app.kubernetes.io/name: mysql-router
        app.kubernetes.io/instance: mysql-innodbcluster-{name}-router
        app.kubernetes.io/component: router
      labelsFrom: [spec.router.podLabels]
      placement: [spec.router.podSpec]
      fields:
        resources: spec.router.podSpec.containers[name='router'].resources
    services:
    - {name: "{name}", selector: *mysqlrouter}
    - {name: "{name}-instances", selector: *mysqld, headless: true}
    budgets:
    - {name: "{name}-pdb", selector: *mysqld, maxUnavailable: 1}
    options:
    - {from: spec.mycnf, configMap: "{name}-initconf", key: 99-extra.cnf}

- group: pxc.percona.com
  kind: PerconaXtraDBCluster
  resize: all
  resizeSwitch: spec.enableVolumeExpansion
  recreates: true
  controller:
  - labels: {app.kubernetes.io/name: percona-xtradb-cluster-operator}
  - labels: {app.kubernetes.io/name: pxc-operator}
  marks:
  - labels: {app.kubernetes.io/managed-by: percona-xtradb-cluster-operator, app.kubernetes.io/instance: "*"}
  nameLabel: app.kubernetes.io/instance
  parts:
  - name: haproxy
    pods:
    - labels: {app.kubernetes.io/component: haproxy}
    replicasField: spec.haproxy.size
  - name: proxysql
    pods:
    - labels: {app.kubernetes.io/component: proxysql}
    replicasField: spec.proxysql.size
    storageField: spec.proxysql.volumeSpec.persistentVolumeClaim.resources.requests.storage
  - pods:
    - labels: {app.kubernetes.io/component: pxc}
    replicasField: spec.pxc.size
    spreadField: spec.pxc.topologySpreadConstraints
    storageField: spec.pxc.volumeSpec.persistentVolumeClaim.resources.requests.storage
    quorum: true
    holdsData: true
  makes:
    pods:
    - &pxc
      for: [c = spec.pxc, role = 'pxc', grace = 600]
      kind: StatefulSet
      name: "{name}-{role}"
      count: c.size
      selector: &pxc-role
        app.kubernetes.io/name: percona-xtradb-cluster
        app.kubernetes.io/instance: "{name}"
        app.kubernetes.io/component: "{role}"
      labels:
        app.kubernetes.io/managed-by: percona-xtradb-cluster-operator
        app.kubernetes.io/part-of: percona-xtradb-cluster
      labelsFrom: [c.labels]
      placement: [c]
      fields:
        affinity: c.affinity.advanced
        image: c.image
        resources: c.resources
        terminationGracePeriodSeconds: c.gracePeriod | grace
      antiAffinity:
      - unless: [c.affinity.advanced, c.affinity.antiAffinityTopologyKey == 'none']
        required: true
        topologyKey: c.affinity.antiAffinityTopologyKey
      claims:
      - {name: datadir, spec: c.volumeSpec.persistentVolumeClaim}
    - <<: *pxc
      for: [c = spec.haproxy, role = 'haproxy', grace = 30]
      when: [c.enabled]
    - <<: *pxc
      for: [c = spec.proxysql, role = 'proxysql', grace = 30]
      when: [c.enabled]
      claims:
      - {name: proxydata, spec: c.volumeSpec.persistentVolumeClaim}
    services:
    - {for: [role = 'pxc'], name: "{name}-pxc", selector: *pxc-role, headless: true}
    - {for: [role = 'haproxy'], when: [spec.haproxy.enabled], name: "{name}-haproxy", selector: *pxc-role}
    - {for: [role = 'haproxy'], when: [spec.haproxy.enabled], name: "{name}-haproxy-replicas", selector: *pxc-role}
    - {for: [role = 'proxysql'], when: [spec.proxysql.enabled], name: "{name}-proxysql", selector: *pxc-role}
    budgets:
    - &pxc-budget
      for: [c = spec.pxc, role = 'pxc']
      name: "{name}-{role}"
      selector: *pxc-role
      spec: c.podDisruptionBudget
      maxUnavailable: 1
    - {<<: *pxc-budget, for: [c = spec.haproxy, role = 'haproxy'], when: [c.enabled]}
    - {<<: *pxc-budget, for: [c = spec.proxysql, role = 'proxysql'], when: [c.enabled]}

- group: postgresql.cnpg.io
  kind: Cluster
  resize: claims
  pause: {annotation: cnpg.io/reconciliationLoop, value: disabled}
  controller:
  - labels: {app.kubernetes.io/name: cloudnative-pg}
  budgetField: spec.enablePDB
  parts:
  # The Jobs that make an instance carry cnpg.io/cluster and cnpg.io/instanceName too.
  - pods:
    - labels: {cnpg.io/podRole: instance}
    - labels: {cnpg.io/instanceRole: "*"}
    - labels: {role: primary}
    - labels: {role: replica}
    replicasField: spec.instances
    spreadField: spec.topologySpreadConstraints
    storageField: spec.storage.size
    replaces: when-gone
    primary:
    - labels: {cnpg.io/instanceRole: primary}
    - labels: {role: primary}
    operatorFailover: true
    switchover: true
    holdsData: true
  makes:
    pods:
    - kind: Pod
      name: "{name}"
      first: 1
      count: spec.instances | 1
      selector: &cnpg {cnpg.io/cluster: "{name}", cnpg.io/podRole: instance}
      labels:
        cnpg.io/instanceName: "{pod}"
        app.kubernetes.io/name: postgresql
        app.kubernetes.io/instance: "{name}"
        app.kubernetes.io/component: database
        app.kubernetes.io/managed-by: cloudnative-pg
      labelsFrom: [spec.inheritedMetadata.labels]
      primary: {cnpg.io/instanceRole: primary, role: primary}
      standby: {cnpg.io/instanceRole: replica, role: replica}
      placement: [spec, spec.affinity]
      fields:
        podAffinity: spec.affinity.additionalPodAffinity
        podAntiAffinity: spec.affinity.additionalPodAntiAffinity
        image: spec.imageName
        resources: spec.resources
        terminationGracePeriodSeconds: spec.stopDelay | 1800
      antiAffinity:
      - when: [spec.affinity.enablePodAntiAffinity | true]
        required: spec.affinity.podAntiAffinityType == 'required'
        topologyKey: spec.affinity.topologyKey
      claims:
      - {name: "{pod}", spec: spec.storage.pvcTemplate, size: spec.storage.size, class: spec.storage.storageClass}
      - {name: "{pod}-wal", spec: spec.walStorage.pvcTemplate, size: spec.walStorage.size, class: spec.walStorage.storageClass}
      - for: [space in spec.tablespaces]
        name: "{pod}-tbs-{space.name}"
        spec: space.storage.pvcTemplate
        size: space.storage.size
        class: space.storage.storageClass
    services:
    - name: "{name}-rw"
      selector: &cnpg-primary {cnpg.io/cluster: "{name}", cnpg.io/instanceRole: primary}
    - name: "{name}-ro"
      unless: [spec.managed.services.disabledDefaultServices has 'ro']
      selector: &cnpg-standbys {cnpg.io/cluster: "{name}", cnpg.io/instanceRole: replica}
    - name: "{name}-r"
      unless: [spec.managed.services.disabledDefaultServices has 'r']
      selector: *cnpg
    budgets:
    - {name: "{name}-primary", when: [spec.enablePDB | true], selector: *cnpg-primary, minAvailable: 1}
    - {name: "{name}", when: [spec.enablePDB | true, spec.instances > 2], selector: *cnpg-standbys, spare: 1}

# Patroni promotes a standby with no help. The operator moves the primary when its node becomes unschedulable.
- group: acid.zalan.do
  kind: postgresql
  resize: all
  recreates: true
  controller:
  - images: [zalando/postgres-operator, acid/postgres-operator]
  marks:
  - labels: {application: spilo, cluster-name: "*"}
  nameLabel: cluster-name
  parts:
  - pods:
    - labels: {application: spilo}
    replicasField: spec.numberOfInstances
    storageField: spec.volume.size
    primary:
    - labels: {spilo-role: master}
    - labels: {spilo-role: primary}
    switchover: true
    holdsData: true
  makes:
    pods:
    - kind: StatefulSet
      name: "{name}"
      count: spec.numberOfInstances
      selector: &spilo {application: spilo, cluster-name: "{name}"}
      labels: {team: "{spec.teamId}"}
      primary: {spilo-role: master}
      standby: {spilo-role: replica}
      placement: [spec]
      fields:
        nodeAffinity: spec.nodeAffinity
        priorityClassName: spec.podPriorityClassName
        image: spec.dockerImage
        resources: spec.resources
        terminationGracePeriodSeconds: 300
      claims:
      - {name: pgdata, size: spec.volume.size, class: spec.volume.storageClass}
    # Patroni writes the endpoints of the first itself, which comes to the same as this selector.
    services:
    - {name: "{name}", selector: &spilo-primary {<<: *spilo, spilo-role: master}}
    - {name: "{name}-repl", selector: {<<: *spilo, spilo-role: replica}}
    budgets:
    - {name: "postgres-{name}-pdb", selector: *spilo-primary, spare: 0}

# A StrimziPodSet owns the pods. With node pools, the fields are those of a KafkaNodePool.
- group: kafka.strimzi.io
  kind: Kafka
  resize: claims
  pause: {annotation: strimzi.io/pause-reconciliation, value: "true"}
  controller:
  - labels: {strimzi.io/kind: cluster-operator}
  - labels: {name: strimzi-cluster-operator}
  marks:
  - labels: {strimzi.io/cluster: "*", strimzi.io/kind: Kafka}
  - labels: {strimzi.io/cluster: "*", strimzi.io/controller-role: "true"}
  - labels: {strimzi.io/cluster: "*", strimzi.io/broker-role: "true"}
  nameLabel: strimzi.io/cluster
  parts:
  - pods:
    - labels: {strimzi.io/controller-role: "true", strimzi.io/broker-role: "true"}
    replicasField: KafkaNodePool spec.replicas
    storageField: KafkaNodePool spec.storage
    replaces: when-gone
    quorum: true
    brokers: true
    holdsData: true
  - name: controllers
    pods:
    - labels: {strimzi.io/controller-role: "true"}
    replicasField: KafkaNodePool spec.replicas
    storageField: KafkaNodePool spec.storage
    replaces: when-gone
    quorum: true
    holdsData: true
  - name: brokers
    pods:
    - labels: {strimzi.io/broker-role: "true", strimzi.io/pool-name: "*"}
    replicasField: KafkaNodePool spec.replicas
    storageField: KafkaNodePool spec.storage
    replaces: when-gone
    brokers: true
    holdsData: true
  # Releases before 0.46 can run with no pools, and with ZooKeeper.
  - name: kafka
    pods:
    - labels: {strimzi.io/broker-role: "true"}
    - labels: {strimzi.io/component-type: kafka}
    - labels: {app.kubernetes.io/name: kafka}
    replicasField: spec.kafka.replicas
    storageField: spec.kafka.storage
    replaces: when-gone
    brokers: true
    holdsData: true
  - name: zookeeper
    pods:
    - labels: {strimzi.io/component-type: zookeeper}
    - labels: {app.kubernetes.io/name: zookeeper}
    replicasField: spec.zookeeper.replicas
    storageField: spec.zookeeper.storage.size
    replaces: when-gone
    quorum: true
    holdsData: true
  makes:
    pods:
    - &kafka
      for: [c = spec.kafka]
      kind: Pod
      name: "{name}-kafka"
      count: c.replicas
      selector: &brokers {strimzi.io/cluster: "{name}", strimzi.io/kind: Kafka, strimzi.io/name: "{name}-kafka"}
      labels: &kafka-labels
        strimzi.io/component-type: kafka
        strimzi.io/broker-role: "true"
        strimzi.io/pod-name: "{pod}"
        app.kubernetes.io/name: kafka
        app.kubernetes.io/instance: "{name}"
        app.kubernetes.io/managed-by: strimzi-cluster-operator
      labelsFrom: [c.template.pod.metadata.labels]
      placement: [c.template.pod]
      fields: {image: c.image, resources: c.resources}
      claims:
      - {when: [c.storage.type == 'persistent-claim'], name: "data-{pod}", size: c.storage.size, class: c.storage.class}
      - for: [disk in c.storage.volumes]
        when: [disk.type == 'persistent-claim']
        name: data-{disk.id | 0}-{pod}
        size: disk.size
        class: disk.class
    - <<: *kafka
      from: KafkaNodePool
      for: [c = spec]
      name: "{name}-{metadata.name}"
      selector: {<<: *brokers, strimzi.io/pool-name: "{metadata.name}"}
      labels:
        <<: *kafka-labels
        strimzi.io/broker-role: "{c.roles has 'broker'}"
        strimzi.io/controller-role: "{c.roles has 'controller'}"
    - <<: *kafka
      for: [c = spec.zookeeper]
      when: [c]
      name: "{name}-zookeeper"
      selector: &zookeepers {<<: *brokers, strimzi.io/name: "{name}-zookeeper"}
      labels: {strimzi.io/component-type: zookeeper, strimzi.io/pod-name: "{pod}", app.kubernetes.io/name: zookeeper}
    services:
    - {name: "{name}-kafka-bootstrap", selector: {<<: *brokers, strimzi.io/broker-role: "true"}}
    - {name: "{name}-kafka-brokers", selector: *brokers, headless: true}
    - {name: "{name}-zookeeper-client", when: [spec.zookeeper], selector: *zookeepers}
    budgets:
    - {name: "{name}-kafka", selector: *brokers, spare: spec.kafka.template.podDisruptionBudget.maxUnavailable | 1}
    - name: "{name}-zookeeper"
      when: [spec.zookeeper]
      selector: *zookeepers
      spare: spec.zookeeper.template.podDisruptionBudget.maxUnavailable | 1

- group: clickhouse.altinity.com
  kind: ClickHouseInstallation
  resize: claims
  recreates: true
  pause: {field: spec.suspend, value: "true"}
  controller: &clickhouse
  - images: [altinity/clickhouse-operator]
  marks:
  - labels: {clickhouse.altinity.com/chi: "*"}
  nameLabel: clickhouse.altinity.com/chi
  parts:
  - splitBy: [clickhouse.altinity.com/cluster, clickhouse.altinity.com/shard]
    replicasField: spec.configuration.clusters[].layout.replicasCount
    storageField: spec.templates.volumeClaimTemplates[].spec.resources.requests.storage
    holdsData: true
  makes:
    pods:
    - &clickhouse-host
      for:
      - cluster in spec.configuration.clusters | 1
      - shard in cluster.layout.shardsCount | cluster.layout.shards | 1
      - replica in shard.replicasCount | shard.replicas | cluster.layout.replicasCount | cluster.layout.replicas | 1
      - chosen = replica.templates.podTemplate | shard.templates.podTemplate | cluster.templates.podTemplate | spec.defaults.templates.podTemplate
      - t = spec.templates.podTemplates[name=chosen]
      kind: StatefulSet
      name: chi-{name}-{cluster.name | 'cluster'}-{shard.name | shard.#}-{replica.name | replica.#}
      count: 1
      selector:
        <<: &chi-cluster {clickhouse.altinity.com/chi: "{name}", clickhouse.altinity.com/cluster: "{cluster.name | 'cluster'}"}
        clickhouse.altinity.com/shard: "{shard.name | shard.#}"
        clickhouse.altinity.com/replica: "{replica.name | replica.#}"
      labels: {clickhouse.altinity.com/app: chop, clickhouse.altinity.com/ready: "yes"}
      labelsFrom: [metadata.labels, t.metadata.labels]
      placement: [t.spec]
      fields:
        resources: t.spec.containers[name='clickhouse'].resources | t.spec.containers[name='clickhouse-keeper'].resources
      antiAffinity:
      - when: ["t.podDistribution[type='ClickHouseAntiAffinity']"]
        required: true
        topologyKey: t.podDistribution[type='ClickHouseAntiAffinity'].topologyKey
        selector: *chi-cluster
      - when: ["t.podDistribution[type='ShardAntiAffinity']"]
        required: true
        topologyKey: t.podDistribution[type='ShardAntiAffinity'].topologyKey
        selector: {<<: *chi-cluster, clickhouse.altinity.com/shard: "{shard.name | shard.#}"}
      - when: ["t.podDistribution[type='ReplicaAntiAffinity']"]
        required: true
        topologyKey: t.podDistribution[type='ReplicaAntiAffinity'].topologyKey
        selector: {<<: *chi-cluster, clickhouse.altinity.com/replica: "{replica.name | replica.#}"}
      claims:
      - {for: [claim in spec.templates.volumeClaimTemplates], name: "{claim.name}", spec: claim.spec}
    services:
    - {name: "clickhouse-{name}", selector: {clickhouse.altinity.com/chi: "{name}"}}
    budgets:
    - &clickhouse-budget
      for: [cluster in spec.configuration.clusters | 1]
      unless: [cluster.pdbManaged == 'no', cluster.pdbManaged == false]
      name: chi-{name}-{cluster.name | 'cluster'}
      selector: *chi-cluster
      maxUnavailable: cluster.pdbMaxUnavailable | 1

- group: clickhouse-keeper.altinity.com
  kind: ClickHouseKeeperInstallation
  controller: *clickhouse
  marks:
  - labels: {clickhouse-keeper.altinity.com/chk: "*"}
  nameLabel: clickhouse-keeper.altinity.com/chk
  parts:
  - replicasField: spec.configuration.clusters[].layout.replicasCount
    storageField: spec.templates.volumeClaimTemplates[].spec.resources.requests.storage
    quorum: true
    holdsData: true
  makes:
    pods:
    - <<: *clickhouse-host
      name: chk-{name}-{cluster.name | 'cluster'}-{shard.name | shard.#}-{replica.name | replica.#}
      selector:
        <<: &chk-cluster {clickhouse-keeper.altinity.com/chk: "{name}", clickhouse-keeper.altinity.com/cluster: "{cluster.name | 'cluster'}"}
        clickhouse-keeper.altinity.com/replica: "{replica.name | replica.#}"
      labels: {clickhouse-keeper.altinity.com/app: chop}
      antiAffinity: null
    services:
    - {name: "keeper-{name}", selector: {clickhouse-keeper.altinity.com/chk: "{name}"}}
    budgets:
    - <<: *clickhouse-budget
      name: chk-{name}-{cluster.name | 'cluster'}
      selector: *chk-cluster

- group: etcd.database.coreos.com
  kind: EtcdCluster
  resize: never
  controller:
  - images: [etcd-operator]
  - labels: {name: etcd-operator}
  parts:
  - replicasField: spec.size
    storageField: spec.pod.persistentVolumeClaimSpec.resources.requests.storage
    replaces: with-quorum
    quorum: true
    holdsData: true
  makes:
    pods:
    - kind: Pod
      name: "{name}"
      count: spec.size
      selector: &etcd {app: etcd, etcd_cluster: "{name}"}
      labels: {etcd_node: "{pod}"}
      labelsFrom: [spec.pod.labels]
      placement: [spec.pod]
      fields: {resources: spec.pod.resources}
      antiAffinity:
      - {when: [spec.pod.antiAffinity], unless: [spec.pod.affinity], required: true}
      claims:
      - {name: "{pod}", spec: spec.pod.persistentVolumeClaimSpec}
    services:
    - {name: "{name}-client", selector: *etcd}
    - {name: "{name}", selector: *etcd, headless: true}

- group: rabbitmq.com
  kind: RabbitmqCluster
  resize: all
  recreates: true
  pause: {label: rabbitmq.com/pauseReconciliation, value: "true"}
  controller:
  - labels: {app.kubernetes.io/name: rabbitmq-cluster-operator, app.kubernetes.io/component: rabbitmq-operator}
  - images: [rabbitmqoperator/cluster-operator, rabbitmq/cluster-operator, rabbitmq-cluster-operator]
  parts:
  - replicasField: spec.replicas
    storageField: spec.persistence.storage
    quorum: true
    holdsData: true
  makes:
    pods:
    - for: [t = spec.override.statefulSet.spec.template]
      kind: StatefulSet
      name: "{name}-server"
      count: spec.replicas | 1
      parallel: true
      selector: &rabbitmq {app.kubernetes.io/name: "{name}"}
      labels: {app.kubernetes.io/component: rabbitmq, app.kubernetes.io/part-of: rabbitmq}
      labelsFrom: [t.metadata.labels]
      placement: [spec, t.spec]
      fields:
        image: spec.image
        resources: spec.resources
        terminationGracePeriodSeconds: spec.terminationGracePeriodSeconds | 604800
      claims:
      - name: persistence
        unless: [spec.persistence.storage == 0, spec.persistence.storage == '0Gi']
        size: spec.persistence.storage | '10Gi'
        class: spec.persistence.storageClassName
    services:
    - {name: "{name}", selector: *rabbitmq}
    - {name: "{name}-nodes", selector: *rabbitmq, headless: true}

- group: elasticsearch.k8s.elastic.co
  kind: Elasticsearch
  resize: all
  recreates: true
  controller:
  - images: [eck-operator, eck-operator-ubi, eck-operator-fips]
  - labels: {control-plane: elastic-operator}
  marks:
  - labels: {elasticsearch.k8s.elastic.co/cluster-name: "*", elasticsearch.k8s.elastic.co/node-master: "*"}
  nameLabel: elasticsearch.k8s.elastic.co/cluster-name
  parts:
  - pods:
    - labels: {elasticsearch.k8s.elastic.co/node-master: "true"}
    replicasField: spec.nodeSets[].count
    storageField: spec.nodeSets[].volumeClaimTemplates[].spec.resources.requests.storage
    quorum: true
    holdsData: true
  - name: data
    pods:
    - labels: {elasticsearch.k8s.elastic.co/node-data: "true"}
    - labels: {elasticsearch.k8s.elastic.co/node-data_content: "true"}
    - labels: {elasticsearch.k8s.elastic.co/node-data_hot: "true"}
    - labels: {elasticsearch.k8s.elastic.co/node-data_warm: "true"}
    - labels: {elasticsearch.k8s.elastic.co/node-data_cold: "true"}
    replicasField: spec.nodeSets[].count
    storageField: spec.nodeSets[].volumeClaimTemplates[].spec.resources.requests.storage
    holdsData: true
  makes:
    # A node has every role unless it lists some, or has the older node.master and node.data.
    pods:
    - for:
      - set in spec.nodeSets
      - t = set.podTemplate
      - roles = set.config[node.roles] | set.config.node.roles | 'master,data,ingest'
      - master = roles has 'master'
      - data = roles has 'data'
      kind: StatefulSet
      name: "{name}-es-{set.name}"
      count: set.count | 0
      parallel: true
      selector:
        <<: &elasticsearch {elasticsearch.k8s.elastic.co/cluster-name: "{name}"}
        elasticsearch.k8s.elastic.co/statefulset-name: "{name}-es-{set.name}"
      labels:
        common.k8s.elastic.co/type: elasticsearch
        elasticsearch.k8s.elastic.co/node-master: "{set.config[node.master] | master}"
        elasticsearch.k8s.elastic.co/node-data: "{set.config[node.data] | data}"
        elasticsearch.k8s.elastic.co/node-data_content: "{roles has 'data_content'}"
        elasticsearch.k8s.elastic.co/node-data_hot: "{roles has 'data_hot'}"
        elasticsearch.k8s.elastic.co/node-data_warm: "{roles has 'data_warm'}"
        elasticsearch.k8s.elastic.co/node-data_cold: "{roles has 'data_cold'}"
        elasticsearch.k8s.elastic.co/node-ingest: "{roles has 'ingest'}"
      labelsFrom: [t.metadata.labels]
      placement: [t.spec]
      fields:
        image: spec.image
        resources: t.spec.containers[name='elasticsearch'].resources
        terminationGracePeriodSeconds: t.spec.terminationGracePeriodSeconds | 180
      antiAffinity:
      - {unless: [t.spec.affinity], required: false, selector: *elasticsearch}
      claims:
      - {for: [claim in set.volumeClaimTemplates], name: "{claim.metadata.name}", spec: claim.spec}
      - unless: [set.volumeClaimTemplates, "t.spec.volumes[name='elasticsearch-data']"]
        name: elasticsearch-data
        size: "'1Gi'"
    services:
    - {name: "{name}-es-http", selector: *elasticsearch}
    - {name: "{name}-es-transport", selector: *elasticsearch, headless: true}
    # It is that of a green cluster. An empty podDisruptionBudget switches it off.
    budgets:
    - for: [stated = spec.podDisruptionBudget, unstated = stated | 'none' == 'none']
      when: [stated.spec | stated.metadata | unstated]
      name: "{name}-es-default"
      selector: *elasticsearch
      spec: stated.spec
      spare: 1
      guards:
      - labels: {elasticsearch.k8s.elastic.co/node-master: "true"}
      - labels: {elasticsearch.k8s.elastic.co/node-data: "true"}
      - labels: {elasticsearch.k8s.elastic.co/node-ingest: "true"}

- group: monitoring.coreos.com
  kind: Prometheus
  resize: restarts
  recreates: true
  pause: {field: spec.paused, value: "true"}
  controller: &prometheus
  - images: [prometheus-operator]
  - labels: {app.kubernetes.io/name: prometheus-operator}
  parts:
  - splitBy: [operator.prometheus.io/shard]
    replicasField: spec.replicas
    spreadField: spec.topologySpreadConstraints
    storageField: spec.storage.volumeClaimTemplate.spec.resources.requests.storage
    holdsData: true
  makes:
    pods:
    - &prometheus-shard
      for: [shard = 0]
      kind: StatefulSet
      name: prometheus-{name}
      count: spec.replicas | 1
      parallel: true
      selector: {operator.prometheus.io/name: "{name}", operator.prometheus.io/shard: "{shard}", prometheus: "{name}"}
      labels:
        app.kubernetes.io/name: prometheus
        app.kubernetes.io/instance: "{name}"
        app.kubernetes.io/managed-by: prometheus-operator
      labelsFrom: [spec.podMetadata.labels]
      placement: [spec]
      fields:
        image: spec.image
        resources: spec.resources
        terminationGracePeriodSeconds: spec.terminationGracePeriodSeconds | 600
      claims:
      - for: [claim = spec.storage.volumeClaimTemplate]
        when: [claim.metadata.name]
        unless: [spec.storage.emptyDir, spec.storage.ephemeral]
        name: "{claim.metadata.name}"
        spec: claim.spec
      - for: [claim = spec.storage.volumeClaimTemplate]
        unless: [spec.storage.emptyDir, spec.storage.ephemeral, claim.metadata.name]
        name: prometheus-{name}-db
        spec: claim.spec
    - <<: *prometheus-shard
      for: [shard in spec.shards]
      when: [shard > 0]
      name: prometheus-{name}-shard-{shard}
    services:
    - {name: prometheus-operated, selector: {app.kubernetes.io/name: prometheus}, headless: true}

# Its members gossip, and any one of them sends alerts.
- group: monitoring.coreos.com
  kind: Alertmanager
  resize: restarts
  recreates: true
  pause: {field: spec.paused, value: "true"}
  controller: *prometheus
  parts:
  - replicasField: spec.replicas
    spreadField: spec.topologySpreadConstraints
    storageField: spec.storage.volumeClaimTemplate.spec.resources.requests.storage
  makes:
    pods:
    - kind: StatefulSet
      name: alertmanager-{name}
      count: spec.replicas | 1
      parallel: true
      selector: {alertmanager: "{name}", app.kubernetes.io/name: alertmanager}
      labels: {app.kubernetes.io/instance: "{name}", app.kubernetes.io/managed-by: prometheus-operator}
      labelsFrom: [spec.podMetadata.labels]
      placement: [spec]
      fields:
        image: spec.image
        resources: spec.resources
        terminationGracePeriodSeconds: spec.terminationGracePeriodSeconds | 120
      claims:
      - for: [claim = spec.storage.volumeClaimTemplate]
        when: [claim.metadata.name]
        unless: [spec.storage.emptyDir, spec.storage.ephemeral]
        name: "{claim.metadata.name}"
        spec: claim.spec
      - for: [claim = spec.storage.volumeClaimTemplate]
        unless: [spec.storage.emptyDir, spec.storage.ephemeral, claim.metadata.name]
        name: alertmanager-{name}-db
        spec: claim.spec
    services:
    - {name: alertmanager-operated, selector: {app.kubernetes.io/name: alertmanager}, headless: true}

# Redis is as often a cache as a store, so no kind of it is said to hold data.
- group: redis.redis.opstreelabs.in
  kind: Redis
  resize: claims
  recreates: true
  controller: &opstree
  - images: [opstree/redis-operator, ot-container-kit/redis-operator/redis-operator]
  parts:
  - storageField: spec.storage.volumeClaimTemplate.spec.resources.requests.storage
  makes:
    pods:
    - &opstree-pods
      for: [c = spec]
      kind: StatefulSet
      name: "{name}"
      count: 1
      selector: &standalone {app: "{name}", redis_setup_type: standalone, role: standalone}
      labelsFrom: [metadata.labels]
      placement: [spec, c]
      fields: {image: spec.kubernetesConfig.image, resources: c.resources | spec.kubernetesConfig.resources}
      claims:
      - {name: "{name}", spec: spec.storage.volumeClaimTemplate.spec}
    services:
    - {name: "{name}", selector: *standalone}
    - {name: "{name}-headless", selector: *standalone, headless: true}

- group: redis.redis.opstreelabs.in
  kind: RedisReplication
  resize: claims
  recreates: true
  controller: *opstree
  parts:
  - name: sentinel
    pods:
    - labels: {redis_setup_type: sentinel}
    replicasField: spec.sentinel.size
    quorum: true
  - replicasField: spec.clusterSize
    storageField: spec.storage.volumeClaimTemplate.spec.resources.requests.storage
    primary:
    - labels: {redis-role: master}
  makes:
    pods:
    - <<: *opstree-pods
      count: spec.clusterSize
      selector: &replication {app: "{name}", redis_setup_type: replication, role: replication}
      primary: {redis-role: master}
      standby: {redis-role: slave}
    - when: [spec.sentinel.size > 0]
      kind: StatefulSet
      name: "{name}-s"
      count: spec.sentinel.size
      selector: {app: "{name}-s", redis_setup_type: sentinel, role: sentinel}
      placement: [spec.sentinel]
      fields: {image: spec.sentinel.image, resources: spec.sentinel.resources}
    services:
    - {name: "{name}", selector: *replication}
    - {name: "{name}-headless", selector: *replication, headless: true}
    - {name: "{name}-master", selector: {<<: *replication, redis-role: master}}
    - {name: "{name}-replica", selector: {<<: *replication, redis-role: slave}}
    budgets:
    - {name: "{name}-replication", when: [spec.pdb.enabled], selector: *replication, spec: spec.pdb, maxUnavailable: 1}

- group: redis.redis.opstreelabs.in
  kind: RedisCluster
  resize: claims
  recreates: true
  controller: *opstree
  parts:
  - name: followers
    pods:
    - labels: {role: follower}
    replicasField: spec.redisFollower.replicas
    storageField: spec.storage.volumeClaimTemplate.spec.resources.requests.storage
  # It takes a majority of the leaders to promote a follower.
  - pods:
    - labels: {role: leader}
    replicasField: spec.redisLeader.replicas
    storageField: spec.storage.volumeClaimTemplate.spec.resources.requests.storage
    quorum: true
  makes:
    pods:
    - &opstree-role
      <<: *opstree-pods
      for: [c = spec.redisLeader, role = 'leader']
      name: "{name}-{role}"
      count: c.replicas | spec.clusterSize
      selector: &redis-role {app: "{name}-{role}", redis_setup_type: cluster, role: "{role}"}
      claims:
      - {name: "{name}-{role}", spec: spec.storage.volumeClaimTemplate.spec}
    - <<: *opstree-role
      for: [c = spec.redisFollower, role = 'follower']
    services:
    - {for: [role = 'leader'], name: "{name}-leader", selector: *redis-role}
    - {for: [role = 'follower'], name: "{name}-follower", selector: *redis-role}
    budgets:
    - &opstree-budget
      for: [c = spec.redisLeader, role = 'leader']
      when: [c.pdb.enabled]
      name: "{name}-{role}"
      selector: *redis-role
      spec: c.pdb
      maxUnavailable: 1
    - {<<: *opstree-budget, for: [c = spec.redisFollower, role = 'follower']}

- group: redis.redis.opstreelabs.in
  kind: RedisSentinel
  controller: *opstree
  parts:
  - replicasField: spec.clusterSize
    quorum: true
  makes:
    pods:
    - <<: *opstree-pods
      name: "{name}-sentinel"
      count: spec.clusterSize | 3
      selector: &sentinels {app: "{name}-sentinel", redis_setup_type: sentinel, role: sentinel}
    services:
    - {name: "{name}-sentinel", selector: *sentinels}
    budgets:
    - {name: "{name}-sentinel", when: [spec.pdb.enabled], selector: *sentinels, spec: spec.pdb, maxUnavailable: 1}

- group: databases.spotahome.com
  kind: RedisFailover
  resize: claims
  recreates: true
  controller:
  - images: [spotahome/redis-operator]
  marks:
  - labels: {redisfailovers.databases.spotahome.com/name: "*"}
  nameLabel: redisfailovers.databases.spotahome.com/name
  parts:
  - name: sentinel
    pods:
    - labels: {app.kubernetes.io/component: sentinel}
    replicasField: spec.sentinel.replicas
    quorum: true
  - replicasField: spec.redis.replicas
    storageField: spec.redis.storage.persistentVolumeClaim.spec.resources.requests.storage
    primary:
    - labels: {redisfailovers-role: master}
  makes:
    pods:
    - &spotahome
      for: [c = spec.redis, role = 'redis']
      kind: StatefulSet
      name: rfr-{name}
      count: c.replicas | 3
      parallel: true
      selector: &failover {app.kubernetes.io/name: "{name}", app.kubernetes.io/component: "{role}", app.kubernetes.io/part-of: redis-failover}
      labels: {redisfailovers.databases.spotahome.com/name: "{name}", app.kubernetes.io/managed-by: redis-operator}
      labelsFrom: [metadata.labels]
      primary: {redisfailovers-role: master}
      standby: {redisfailovers-role: slave}
      placement: [c]
      fields: {image: c.image, resources: c.resources}
      antiAffinity:
      - {unless: [c.affinity], required: false}
      claims:
      - {name: "{c.storage.persistentVolumeClaim.metadata.name}", spec: c.storage.persistentVolumeClaim.spec}
    - <<: *spotahome
      for: [c = spec.sentinel, role = 'sentinel']
      kind: Deployment
      name: rfs-{name}
      primary: null
      standby: null
      claims: null
    services:
    - {for: [role = 'sentinel'], name: "rfs-{name}", selector: *failover}
    - {for: [role = 'redis'], name: "rfrm-{name}", selector: {<<: *failover, redisfailovers-role: master}}
    - {for: [role = 'redis'], name: "rfrs-{name}", selector: {<<: *failover, redisfailovers-role: slave}}
    # Both go by the number of Redis pods.
    budgets:
    - {for: [role = 'redis'], when: &several [spec.redis.replicas | 3 > 2], name: "rfr-{name}", selector: *failover, minAvailable: 2}
    - {for: [role = 'redis'], unless: *several, name: "rfr-{name}", selector: *failover, minAvailable: 1}
    - {for: [role = 'sentinel'], when: *several, name: "rfs-{name}", selector: *failover, minAvailable: 2}
    - {for: [role = 'sentinel'], unless: *several, name: "rfs-{name}", selector: *failover, minAvailable: 1}

- group: longhorn.io
  kind: InstanceManager
  controller:
  - labels: {app: longhorn-manager}
  parts:
  - replaces: per-node

# Each monitor is a Deployment of its own.
- group: ceph.rook.io
  kind: CephCluster
  controller:
  - labels: {app: rook-ceph-operator}
  parts:
  - name: mon
    pods:
    - labels: {app: rook-ceph-mon}
    replicasField: spec.mon.count
    storageField: spec.mon.volumeClaimTemplate.spec.resources.requests.storage
    quorum: true
  makes:
    # Only the monitors. Rook gives them letters, and a new letter at each failover, so these names match none.
    pods:
    - for: [mon in spec.mon.count]
      kind: Deployment
      name: rook-ceph-mon-{mon}
      count: 1
      selector: {app: rook-ceph-mon, mon: "{mon}"}
      placement: [spec.placement.all, spec.placement.mon]
      fields:
        nodeAffinity: spec.placement.mon.nodeAffinity | spec.placement.all.nodeAffinity
        priorityClassName: spec.priorityClassNames.mon | spec.priorityClassNames.all
        image: spec.cephVersion.image
        resources: spec.resources.mon
      antiAffinity:
      - {required: spec.mon.allowMultiplePerNode | false == false, selector: {app: rook-ceph-mon}}
    budgets:
    - {name: rook-ceph-mon-pdb, when: [spec.disruptionManagement.managePodBudgets, spec.mon.count > 2], selector: {app: rook-ceph-mon}, maxUnavailable: 1}
