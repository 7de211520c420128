# Cases for `promtool test rules`. A sample is five minutes, so 36 of them are three hours.
rule_files: [../../../../charts/squall/files/alerts.yaml]
evaluation_interval: 5m
tests:
  - name: A new finding fires once for two replicas, and ends after an hour. An old one and a medium one do not
    interval: 5m
    input_series:
      - {values: 1x60, series: 'squall_check_last_success_timestamp_seconds{job="squall",instance="a"}'}
      - {values: 1x60, series: 'squall_check_last_success_timestamp_seconds{job="squall",instance="b"}'}
      - {values: 1x60, series: 'squall_finding{job="squall",instance="a",rule="drain-blocked",severity="high",kind="Deployment",namespace="shop",name="old"}'}
      - {values: 1x60, series: 'squall_finding{job="squall",instance="b",rule="drain-blocked",severity="high",kind="Deployment",namespace="shop",name="old"}'}
      - {values: _x36 1x24, series: 'squall_finding{job="squall",instance="a",rule="drain-blocked",severity="high",kind="Deployment",namespace="shop",name="cart"}'}
      - {values: _x37 1x23, series: 'squall_finding{job="squall",instance="b",rule="drain-blocked",severity="high",kind="Deployment",namespace="shop",name="cart"}'}
      - {values: _x36 1x24, series: 'squall_finding{job="squall",instance="a",rule="drain-blocked",severity="medium",kind="Deployment",namespace="shop",name="minor"}'}
      - {values: 1x35 2x24, series: 'squall_rule_findings{job="squall",instance="a",rule="drain-blocked",severity="high"}'}
      - {values: 1x36 2x23, series: 'squall_rule_findings{job="squall",instance="b",rule="drain-blocked",severity="high"}'}
    alert_rule_test:
      - {eval_time: 175m, alertname: SquallNewFinding, exp_alerts: []}
      - eval_time: 195m
        alertname: SquallNewFinding
        exp_alerts:
          - exp_labels: {job: squall, rule: drain-blocked, severity: warning, finding_severity: high, kind: Deployment, namespace: shop, name: cart}
            exp_annotations:
              summary: "New high finding drain-blocked on Deployment shop/cart"
              description: "The report tells which failure shows it, and `squall explain drain-blocked` how to mend it."
      - {eval_time: 195m, alertname: SquallMoreFindings, exp_alerts: []}
      - {eval_time: 250m, alertname: SquallNewFinding, exp_alerts: []}

  - name: Nothing is new after the install, even if the first checks fail
    interval: 5m
    input_series:
      - {values: 0x23 1x36, series: 'squall_check_last_success_timestamp_seconds{job="squall",instance="a"}'}
      - {values: _x24 1x36, series: 'squall_finding{job="squall",instance="a",rule="drain-blocked",severity="high",kind="Deployment",namespace="shop",name="old"}'}
      - {values: _x24 5x36, series: 'squall_rule_findings{job="squall",instance="a",rule="drain-blocked",severity="high"}'}
    alert_rule_test:
      - {eval_time: 135m, alertname: SquallNewFinding, exp_alerts: []}
      - {eval_time: 135m, alertname: SquallMoreFindings, exp_alerts: []}
      - {eval_time: 175m, alertname: SquallNewFinding, exp_alerts: []}
      - {eval_time: 175m, alertname: SquallMoreFindings, exp_alerts: []}
      - {eval_time: 195m, alertname: SquallNewFinding, exp_alerts: []}
      - {eval_time: 195m, alertname: SquallMoreFindings, exp_alerts: []}

  - name: Nothing is new on a restarted pod or an added replica
    interval: 5m
    input_series:
      - {values: 1x35, series: 'squall_check_last_success_timestamp_seconds{job="squall",instance="a"}'}
      - {values: 1x35, series: 'squall_finding{job="squall",instance="a",rule="drain-blocked",severity="high",kind="Deployment",namespace="shop",name="old"}'}
      - {values: _x36 0 1x23, series: 'squall_check_last_success_timestamp_seconds{job="squall",instance="b"}'}
      - {values: _x37 1x23, series: 'squall_finding{job="squall",instance="b",rule="drain-blocked",severity="high",kind="Deployment",namespace="shop",name="old"}'}
      - {values: _x40 1x20, series: 'squall_check_last_success_timestamp_seconds{job="squall",instance="c"}'}
      - {values: _x40 1x20, series: 'squall_finding{job="squall",instance="c",rule="drain-blocked",severity="high",kind="Deployment",namespace="shop",name="old"}'}
    alert_rule_test:
      - {eval_time: 200m, alertname: SquallNewFinding, exp_alerts: []}
      - {eval_time: 215m, alertname: SquallNewFinding, exp_alerts: []}
      - {eval_time: 245m, alertname: SquallNewFinding, exp_alerts: []}
      - {eval_time: 260m, alertname: SquallNewFinding, exp_alerts: []}

  - name: After three hours with no squall, only what appeared meanwhile is new
    interval: 5m
    input_series:
      - {values: 1x11, series: 'squall_check_last_success_timestamp_seconds{job="squall",instance="a"}'}
      - {values: 1x11, series: 'squall_finding{job="squall",instance="a",rule="drain-blocked",severity="high",kind="Deployment",namespace="shop",name="old"}'}
      - {values: _x48 1x24, series: 'squall_check_last_success_timestamp_seconds{job="squall",instance="b"}'}
      - {values: _x48 1x24, series: 'squall_finding{job="squall",instance="b",rule="drain-blocked",severity="high",kind="Deployment",namespace="shop",name="old"}'}
      - {values: _x48 1x24, series: 'squall_finding{job="squall",instance="b",rule="drain-blocked",severity="high",kind="Deployment",namespace="shop",name="cart"}'}
    alert_rule_test:
      - eval_time: 255m
        alertname: SquallNewFinding
        exp_alerts:
          - exp_labels: {job: squall, rule: drain-blocked, severity: warning, finding_severity: high, kind: Deployment, namespace: shop, name: cart}
            exp_annotations:
              summary: "New high finding drain-blocked on Deployment shop/cart"
              description: "The report tells which failure shows it, and `squall explain drain-blocked` how to mend it."
      - {eval_time: 310m, alertname: SquallNewFinding, exp_alerts: []}

  - name: A finding that passes is quiet, and fires when it comes back to stay
    interval: 5m
    input_series:
      - {values: 1x60, series: 'squall_check_last_success_timestamp_seconds{job="squall",instance="a"}'}
      - {values: _x18 1 stale _x22 1x18, series: 'squall_finding{job="squall",instance="a",rule="drain-blocked",severity="high",kind="Deployment",namespace="shop",name="cart"}'}
    alert_rule_test:
      - {eval_time: 95m, alertname: SquallNewFinding, exp_alerts: []}
      - {eval_time: 100m, alertname: SquallNewFinding, exp_alerts: []}
      - eval_time: 225m
        alertname: SquallNewFinding
        exp_alerts:
          - exp_labels: {job: squall, rule: drain-blocked, severity: warning, finding_severity: high, kind: Deployment, namespace: shop, name: cart}
            exp_annotations:
              summary: "New high finding drain-blocked on Deployment shop/cart"
              description: "The report tells which failure shows it, and `squall explain drain-blocked` how to mend it."

  - name: A finding that gets worse is new
    interval: 5m
    input_series:
      - {values: 1x48, series: 'squall_check_last_success_timestamp_seconds{job="squall",instance="a"}'}
      - {values: 1x35 stale, series: 'squall_finding{job="squall",instance="a",rule="drain-blocked",severity="high",kind="Deployment",namespace="shop",name="cart"}'}
      - {values: _x36 1x12, series: 'squall_finding{job="squall",instance="a",rule="drain-blocked",severity="critical",kind="Deployment",namespace="shop",name="cart"}'}
    alert_rule_test:
      - eval_time: 195m
        alertname: SquallNewFinding
        exp_alerts:
          - exp_labels: {job: squall, rule: drain-blocked, severity: warning, finding_severity: critical, kind: Deployment, namespace: shop, name: cart}
            exp_annotations:
              summary: "New critical finding drain-blocked on Deployment shop/cart"
              description: "The report tells which failure shows it, and `squall explain drain-blocked` how to mend it."

  - name: Beyond the cap, a finding that only moves up is quiet, and a higher count fires
    interval: 5m
    input_series:
      - {values: 1x72, series: 'squall_check_last_success_timestamp_seconds{job="squall",instance="a"}'}
      - {values: 2x23 1x23 3x24, series: 'squall_findings_dropped{job="squall",instance="a"}'}
      - {values: 3x23 2x23 4x24, series: 'squall_rule_findings{job="squall",instance="a",rule="drain-blocked",severity="high"}'}
      - {values: 1x23 stale, series: 'squall_finding{job="squall",instance="a",rule="drain-blocked",severity="high",kind="Deployment",namespace="shop",name="mended"}'}
      - {values: _x24 1x48, series: 'squall_finding{job="squall",instance="a",rule="drain-blocked",severity="high",kind="Deployment",namespace="shop",name="old"}'}
    alert_rule_test:
      - {eval_time: 135m, alertname: SquallNewFinding, exp_alerts: []}
      - {eval_time: 135m, alertname: SquallMoreFindings, exp_alerts: []}
      - {eval_time: 255m, alertname: SquallNewFinding, exp_alerts: []}
      - eval_time: 255m
        alertname: SquallMoreFindings
        exp_alerts:
          - exp_labels: {job: squall, rule: drain-blocked, severity: warning, finding_severity: high}
            exp_annotations:
              summary: "The high findings of drain-blocked have risen to 4"
              description: "There are too many for a series each. The report lists them all."
      - {eval_time: 310m, alertname: SquallMoreFindings, exp_alerts: []}

  - name: The check is stale only once every replica is
    interval: 5m
    input_series:
      - {values: 0x5 1x18, series: 'squall_check_stale{job="squall",instance="a"}'}
      - {values: 0x11 1x6 0x6, series: 'squall_check_stale{job="squall",instance="b"}'}
    alert_rule_test:
      - {eval_time: 55m, alertname: SquallCheckStale, exp_alerts: []}
      - {eval_time: 65m, alertname: SquallCheckStale, exp_alerts: []}
      - eval_time: 80m
        alertname: SquallCheckStale
        exp_alerts:
          - exp_labels: {job: squall, severity: warning}
            exp_annotations:
              summary: "No replica of squall has a fresh, complete check"
              description: "Its findings are old or missing. Its log and its report say what could not be read."
      - {eval_time: 80m, alertname: SquallAbsent, exp_alerts: []}
      - {eval_time: 100m, alertname: SquallCheckStale, exp_alerts: []}

  - name: A restart is quiet, and a squall that is gone fires once
    interval: 5m
    input_series:
      - {values: 0x5 stale, series: 'squall_check_stale{job="squall",instance="a"}'}
      - {values: _x7 0x5 stale, series: 'squall_check_stale{job="squall",instance="b"}'}
    alert_rule_test:
      - {eval_time: 35m, alertname: SquallAbsent, exp_alerts: []}
      - {eval_time: 50m, alertname: SquallAbsent, exp_alerts: []}
      - eval_time: 90m
        alertname: SquallAbsent
        exp_alerts:
          - exp_labels: {job: squall, severity: warning}
            exp_annotations:
              summary: "squall is not running, or is not scraped"
              description: "Nothing watches for new findings or stale backups."

  - name: A squall that was never scraped fires
    interval: 5m
    input_series:
      - {values: 1x6, series: 'up{job="other"}'}
    alert_rule_test:
      - eval_time: 20m
        alertname: SquallAbsent
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "squall is not running, or is not scraped"
              description: "Nothing watches for new findings or stale backups."

  - name: One cluster of two that loses its squall fires
    interval: 5m
    input_series:
      - {values: 0x12, series: 'squall_check_stale{job="squall",instance="a",cluster="east"}'}
      - {values: 0x5 stale, series: 'squall_check_stale{job="squall",instance="a",cluster="west"}'}
    alert_rule_test:
      - eval_time: 50m
        alertname: SquallAbsent
        exp_alerts:
          - exp_labels: {cluster: west, job: squall, severity: warning}
            exp_annotations:
              summary: "squall is not running, or is not scraped"
              description: "Nothing watches for new findings or stale backups."

  - name: A stale backup fires for as long as it lasts, counted once for two replicas
    interval: 5m
    input_series:
      - {values: 4x48, series: 'squall_rule_findings{job="squall",instance="a",rule="drain-blocked",severity="high"}'}
      - {values: _x6 1x36 stale, series: 'squall_rule_findings{job="squall",instance="a",rule="backup-stale",severity="high"}'}
      - {values: _x6 1x36 stale, series: 'squall_rule_findings{job="squall",instance="b",rule="backup-stale",severity="high"}'}
    alert_rule_test:
      - {eval_time: 25m, alertname: SquallBackupStale, exp_alerts: []}
      - eval_time: 200m
        alertname: SquallBackupStale
        exp_alerts:
          - exp_labels: {job: squall, rule: backup-stale, severity: warning}
            exp_annotations:
              summary: "Backups with the finding backup-stale: 1"
              description: "The report names each volume or etcd snapshot, and `squall explain backup-stale` tells how to mend it."
      - {eval_time: 220m, alertname: SquallBackupStale, exp_alerts: []}
