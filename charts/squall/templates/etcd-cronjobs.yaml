{{- $backup := .Values.etcdBackup }}
{{- if $backup.enabled }}
{{- include "squall.etcd.validate" . }}
{{- range $verb := list "save" "verify" }}
{{- $job := get $backup $verb }}
{{- $saves := eq $verb "save" }}
{{- $onNode := and $saves (not $backup.etcd.secret) }}
{{- /* Only its owner can read a snapshot on a volume, so there the verification is root if the save is. */}}
{{- $root := and (not $backup.etcd.secret) (or $saves $backup.existingClaim) }}
{{- $labels := include "squall.labels" (list $ (print "etcd-" $verb)) }}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: {{ include "squall.name" $ }}-etcd-{{ $verb }}
  namespace: {{ quote $.Release.Namespace }}
  labels: {{- $labels | nindent 4 }}
spec:
  schedule: {{ quote $job.schedule }}
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 2
      # A run that hangs would keep all later ones from starting.
      activeDeadlineSeconds: {{ int64 $job.deadlineSeconds }}
      template:
        metadata:
          labels: {{- $labels | nindent 12 }}
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          enableServiceLinks: false
          {{- range $key, $value := merge (pick $job "nodeSelector") (pick $.Values "imagePullSecrets" "priorityClassName") }}
          {{- with $value }}{{ dict $key . | toYaml | nindent 10 }}{{ end }}
          {{- end }}
          {{- if $onNode }}
          hostNetwork: true
          dnsPolicy: ClusterFirstWithHostNet
          affinity:
            nodeAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms:
                  - matchExpressions: [{key: {{ quote $backup.etcd.nodeLabel }}, operator: Exists}]
          {{- end }}
          tolerations:
            {{- if $root }}
            {{- /* A volume that was made for the save may be within reach of those nodes alone. */}}
            - {key: node-role.kubernetes.io/control-plane, operator: Exists}
            - {key: node-role.kubernetes.io/master, operator: Exists}
            - {key: node-role.kubernetes.io/etcd, operator: Exists}
            - {key: CriticalAddonsOnly, operator: Exists}
            {{- end }}
            {{- with $job.tolerations }}{{ toYaml . | nindent 12 }}{{ end }}
          securityContext:
            {{- if $root }}
            runAsUser: 0
            runAsGroup: 0
            seccompProfile: {type: RuntimeDefault}
            {{- else }}
            {{- include "squall.podSecurity" $ | nindent 12 }}
            {{- end }}
          containers:
            - name: {{ $verb }}
              {{- include "squall.image" $ | nindent 14 }}
              args:
                - backup
                - etcd
                - {{ $verb }}
                - {{ include "squall.etcd.snapshots" $ | quote }}
                {{- if $backup.existingClaim }}
                - --record=/record/
                {{- end }}
                {{- if $saves }}
                - --keep={{ int64 $job.keep }}
                - {{ $backup.etcd.endpoints | default (list "https://127.0.0.1:2379") | join "," | printf "--endpoints=%s" | quote }}
                - --cacert=/etcd/ca.crt
                - --cert=/etcd/tls.crt
                - --key=/etcd/tls.key
                {{- else }}
                - --rpo={{ $job.rpo }}
                - --temp-dir=/scratch
                - --timeout={{ int64 $job.deadlineSeconds }}s
                {{- end }}
              env:
                {{- include "squall.memoryEnv" $job.resources | nindent 16 }}
                {{- if $backup.s3.url }}
                {{- include "squall.s3.env" (list $backup.s3 $backup.s3.secret) | trim | nindent 16 }}
                {{- end }}
              {{- $scratch := ternary (dict) (dict "requests" (dict "ephemeral-storage" $job.scratchSize)) $saves }}
              resources: {{- merge (deepCopy ($job.resources | default dict)) $scratch | toYaml | nindent 16 }}
              securityContext: {{- include "squall.containerSecurity" $ | nindent 16 }}
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                {{- if $backup.existingClaim }}
                - {name: store, subPath: snapshots, mountPath: /snapshots}
                - {name: store, subPath: record, mountPath: /record}
                {{- else if $backup.s3.caConfigMap }}
                - {name: s3, mountPath: /s3, readOnly: true}
                {{- end }}
                {{- if $onNode }}
                - {name: etcd-ca, mountPath: /etcd/ca.crt, readOnly: true}
                - {name: etcd-cert, mountPath: /etcd/tls.crt, readOnly: true}
                - {name: etcd-key, mountPath: /etcd/tls.key, readOnly: true}
                {{- else if $saves }}
                - {name: etcd, mountPath: /etcd, readOnly: true}
                {{- else }}
                - {name: scratch, mountPath: /scratch}
                {{- end }}
          volumes:
            {{- include "squall.store.volumes" $backup | trim | nindent 12 }}
            {{- if $onNode }}
            {{- /* Each file alone, since their directory also holds the key of etcd's authority. */}}
            {{- range $name, $path := $backup.etcd.hostFiles }}
            - name: etcd-{{ $name }}
              hostPath: {path: {{ quote $path }}, type: File}
            {{- end }}
            {{- else if $saves }}
            - name: etcd
              secret: {secretName: {{ quote $backup.etcd.secret }}, defaultMode: 288}
            {{- else }}
            - name: scratch
              emptyDir: {sizeLimit: {{ quote $job.scratchSize }}}
            {{- end }}
{{- end }}
{{- end }}
