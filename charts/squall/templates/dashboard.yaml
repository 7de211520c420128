{{- if .Values.dashboard.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "squall.name" . }}-dashboard
  namespace: {{ quote .Release.Namespace }}
  labels: {{- merge (dict) .Values.dashboard.labels (include "squall.labels" (list . "dashboard") | fromYaml) | toYaml | nindent 4 }}
  {{- with .Values.dashboard.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
data:
  squall.json: | {{- .Files.Get "files/dashboard.json" | nindent 4 }}
{{- end }}
