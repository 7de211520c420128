# What the demo's team has declared. Only `squall docs --demo` reads it. The backup store is left undeclared.
domains:
  site:
    members:
      datacentre: [all]
      office: [external/ledger, external/git]
external:
  ledger: {hosts: [ledger.office.example.com]}
  git: {hosts: [git.example.com]}
consoles:
  external/ledger: {ssh: admin@ledger.office.example.com, ipmi: admin@192.0.2.21, note: The password is in the office safe.}
  external/git: {ssh: admin@git.example.com}
  node/w6: {ipmi: admin@192.0.2.16}
