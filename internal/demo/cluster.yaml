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
- {name: monitoring/grafana, pods: [w1], volume: block, readyAfter: 15}

# Nailed to a machine by its disk.
- {name: shop/search-index, pods: [w6], volume: local, cpu: "2", memory: 8Gi, readyAfter: 30}

# Spread by the book, with a minDomains that keeps the lost replica Pending.
- name: shop/payments
  pods: [w1, w4, w5]
  cpu: 500m
  budget: {maxUnavailable: 1}
  spec: {topologySpreadConstraints: [{minDomains: 3}]}

- {name: shop/postgres, kind: StatefulSet, pods: [w2, w4, w6], cpu: "2", memory: 8Gi, volume: zonal, apart: host, budget: {maxUnavailable: 1}, readyAfter: 20}

# These are sound.
- name: shop/storefront
  pods: [w1, w2, w3, w4, w5, w6]
  cpu: 500m
  readyAfter: 5
  budget: {maxUnavailable: 1}
  spec: &sound {topologySpreadConstraints: [{nodeTaintsPolicy: Honor}]}
- {name: shop/catalog, pods: [w2, w3, w6], readyAfter: 5, budget: {maxUnavailable: 1}, spec: *sound}
- {name: shop/uploads, pods: [w1, w5], volume: shared, budget: {maxUnavailable: 1}, spec: *sound}
- {name: ingress/ingress-nginx, pods: [w1, w3, w5], budget: {maxUnavailable: 1}, spec: *sound}
