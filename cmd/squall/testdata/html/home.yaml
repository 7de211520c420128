# A sketch of a cluster on people's own hardware, with no zones and a chain of calls. home-config.yaml goes with it.
nodes: [{name: w1}, {name: w2}, {name: w3}, {name: w4}, {name: w5}, {name: w6}]
workloads:
- {name: kube-system/coredns, pods: [w1, w4], apart: host, image: "coredns/coredns:1.12.1", budget: {maxUnavailable: 1}}
- {name: shop/db, kind: StatefulSet, pods: [w2], service: headless, spec: {volumes: [{name: dumps, nfs: {server: nas.home.example, path: /dumps}}]}}
- {name: shop/api, pods: [w3, w4], apart: host, service: plain, readyAfter: 1, env: {DATABASE_URL: "postgres://shop:hunter2@db.shop.svc.cluster.local:5432/shop"}}
- {name: shop/web, pods: [w3, w4], apart: host, env: {API_URL: "http://api"}}
- {name: shop/report, pods: [w5], spec: {containers: [{args: [--db-host=db, --password=hunter2]}]}}
- {name: shop/cart, pods: [w5], budget: {minAvailable: 1}}
- {name: media/films, pods: [w1, w4], apart: host, spec: {volumes: [{name: films, nfs: {server: nas.home.example, path: /films}}]}}
