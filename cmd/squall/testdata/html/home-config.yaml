domains:
  hypervisor: {members: {pve1: [w1, w2, w3], pve2: [w4, w5]}}
  site: {members: {attic: [hypervisor/pve2, node/w6], cellar: [hypervisor/pve1, external/nas]}}
external:
  nas: {hosts: [nas.home.example]}
waivers:
- {rule: single-replica, namespace: shop, name: report, reason: it runs once a night}
