{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "squall.name" . | quote }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- merge (dict) .Values.serviceMonitor.labels (include "squall.labels" (list . "serve") | fromYaml) | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "squall.selector" (list . "serve") | nindent 6 }}
  endpoints:
    - port: metrics
      interval: {{ .Values.serviceMonitor.interval }}
      # A finding's namespace label is that of its workload, and would give way to that of squall's pod.
      honorLabels: true
{{- end }}
