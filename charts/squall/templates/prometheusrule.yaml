{{- if .Values.prometheusRule.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "squall.name" . | quote }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- merge (dict) .Values.prometheusRule.labels (include "squall.labels" (list . "serve") | fromYaml) | toYaml | nindent 4 }}
spec: {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
