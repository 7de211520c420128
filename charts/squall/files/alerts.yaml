# A plain Prometheus rule file, and the spec of the chart's PrometheusRule.
# Every expression drops the labels of the pod, so that a restart or a second replica changes nothing.
groups:
  - name: squall
    interval: 1m
    rules:
      # New means that it was not there an hour ago. If squall had no result then, the day before that counts in its place.
      # With no result in that day either, as after the install, nothing is new.
      # Where series were dropped, one that appears may only have moved up, so its rule's count must have risen too.
      - alert: SquallNewFinding
        expr: |
          max by (cluster, job, rule, severity, kind, namespace, exported_namespace, name, part) (
            squall_finding{severity=~"high|critical"}
          )
          unless max by (cluster, job, rule, severity, kind, namespace, exported_namespace, name, part) (
            max_over_time(squall_finding{severity=~"high|critical"}[10m] offset 1h)
            or (
              max_over_time(squall_finding{severity=~"high|critical"}[1d] offset 1h)
              unless on (cluster, job) max_over_time(squall_check_last_success_timestamp_seconds[10m] offset 1h) > 0
            )
          )
          unless on (cluster, job, rule, severity) (
            max by (cluster, job, rule, severity) (squall_rule_findings)
              <= max by (cluster, job, rule, severity) (max_over_time(squall_rule_findings[10m] offset 1h))
            and on (cluster, job) max_over_time(squall_findings_dropped[10m] offset 1h) > 0
          )
          and on (cluster, job) max_over_time(squall_check_last_success_timestamp_seconds[1d] offset 1h) > 0
        # Longer than one check, so that what a rollout or a drain shows in passing is left out.
        for: 10m
        labels:
          severity: warning
          finding_severity: "{{ $labels.severity }}"
        annotations:
          summary: "New {{ $labels.severity }} finding {{ $labels.rule }} on {{ $labels.kind }} {{ with or $labels.exported_namespace $labels.namespace }}{{ . }}/{{ end }}{{ $labels.name }}"
          description: "The report tells which failure shows it, and `squall explain {{ $labels.rule }}` how to mend it."

      # The same by counts, for a rule that has more findings than series.
      - alert: SquallMoreFindings
        expr: |
          max by (cluster, job, rule, severity) (squall_rule_findings{severity=~"high|critical"}) > 0
          unless max by (cluster, job, rule, severity) (squall_rule_findings) <= max by (cluster, job, rule, severity) (
            max_over_time(squall_rule_findings[10m] offset 1h)
            or (
              max_over_time(squall_rule_findings[1d] offset 1h)
              unless on (cluster, job) max_over_time(squall_check_last_success_timestamp_seconds[10m] offset 1h) > 0
            )
          )
          unless max by (cluster, job, rule, severity) (squall_rule_findings)
            <= max by (cluster, job, rule, severity) (count by (cluster, job, instance, rule, severity) (squall_finding))
          and on (cluster, job) max_over_time(squall_check_last_success_timestamp_seconds[1d] offset 1h) > 0
        for: 10m
        labels:
          severity: warning
          finding_severity: "{{ $labels.severity }}"
        annotations:
          summary: "The {{ $labels.severity }} findings of {{ $labels.rule }} have risen to {{ $value }}"
          description: There are too many for a series each. The report lists them all.

      - alert: SquallCheckStale
        expr: min by (cluster, job) (squall_check_stale) == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: No replica of squall has a fresh, complete check
          description: Its findings are old or missing. Its log and its report say what could not be read.

      # The first half notices one cluster of several, and the second a squall that was never scraped.
      - alert: SquallAbsent
        expr: |
          (group by (cluster, job) (max_over_time(squall_check_stale[1d])) unless on (cluster, job) squall_check_stale)
          or on () absent(squall_check_stale)
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: squall is not running, or is not scraped
          description: Nothing watches for new findings or stale backups.

      - alert: SquallBackupStale
        expr: sum by (cluster, job, rule) (max by (cluster, job, rule, severity) (squall_rule_findings{rule=~"backup-stale|restore-unverified"})) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "Backups with the finding {{ $labels.rule }}: {{ $value }}"
          description: "The report names each volume or etcd snapshot, and `squall explain {{ $labels.rule }}` tells how to mend it."
