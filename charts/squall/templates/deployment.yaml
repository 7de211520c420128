{{- $backup := .Values.etcdBackup }}
{{- $watch := and $backup.enabled $backup.watch }}
{{- $selector := include "squall.selector" (list . "serve") }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "squall.name" . | quote }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "squall.labels" (list . "serve") | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{- $selector | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (fromYaml $selector) .Values.podLabels | toYaml | nindent 8 }}
      annotations:
        checksum/config: {{ list .Values.config .Values.configFiles | toJson | sha256sum | quote }}
        {{- with .Values.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      serviceAccountName: {{ include "squall.serviceAccount" . | quote }}
      automountServiceAccountToken: true
      enableServiceLinks: false
      securityContext: {{- include "squall.podSecurity" . | nindent 8 }}
      {{- range $key, $value := pick .Values "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- with $value }}{{ dict $key . | toYaml | nindent 6 }}{{ end }}
      {{- end }}
      topologySpreadConstraints:
        {{- range $key, $required := dict "kubernetes.io/hostname" true "topology.kubernetes.io/zone" (eq (include "squall.zoneSpread" .) "required") }}
        - topologyKey: {{ $key }}
          maxSkew: 1
          whenUnsatisfiable: {{ ternary "DoNotSchedule" "ScheduleAnyway" $required }}
          nodeTaintsPolicy: Honor
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels: {{- $selector | nindent 14 }}
        {{- end }}
      containers:
        - name: squall
          {{- include "squall.image" . | nindent 10 }}
          args:
            - serve
            - --listen={{ ternary "" "127.0.0.1" .Values.report.expose }}:8080
            - --metrics-listen=:9090
            - --interval={{ .Values.interval }}
            {{- if .Values.config }}
            - --config=/etc/squall/.squall.yaml
            {{- end }}
            {{- if $watch }}
            - {{ printf "--etcd-backups=%s" (ternary (include "squall.etcd.snapshots" .) "/record/" (empty $backup.existingClaim)) | quote }}
            {{- end }}
            {{- with .Values.extraArgs }}{{ toYaml . | nindent 12 }}{{ end }}
          env:
            {{- include "squall.memoryEnv" .Values.resources | nindent 12 }}
            {{- if and $watch $backup.s3.url }}
            {{- include "squall.s3.env" (list $backup.s3 $backup.s3.watchSecret) | trim | nindent 12 }}
            {{- end }}
            {{- with .Values.extraEnv }}{{ toYaml . | nindent 12 }}{{ end }}
          ports:
            - {name: metrics, containerPort: 9090}
            {{- if .Values.report.expose }}
            - {name: report, containerPort: 8080}
            {{- end }}
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 30
            timeoutSeconds: 10
            failureThreshold: 4
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext: {{- include "squall.containerSecurity" . | nindent 12 }}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            {{- if .Values.config }}
            - {name: config, mountPath: /etc/squall, readOnly: true}
            {{- end }}
            {{- if and $watch $backup.existingClaim }}
            {{- /* Only the record: the snapshots beside it hold every Secret. */}}
            - {name: store, subPath: record, mountPath: /record, readOnly: true}
            {{- else if and $watch $backup.s3.caConfigMap }}
            - {name: s3, mountPath: /s3, readOnly: true}
            {{- end }}
            {{- with .Values.extraVolumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
      volumes:
        {{- if .Values.config }}
        - name: config
          configMap: {name: {{ include "squall.name" . | quote }}}
        {{- end }}
        {{- if $watch }}{{ include "squall.store.volumes" $backup | trim | nindent 8 }}{{ end }}
        {{- with .Values.extraVolumes }}{{ toYaml . | nindent 8 }}{{ end }}
