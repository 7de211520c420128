{{- if .Values.config }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "squall.name" . | quote }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "squall.labels" (list . "serve") | nindent 4 }}
data: {{- merge (dict ".squall.yaml" (toYaml .Values.config)) .Values.configFiles | toYaml | nindent 2 }}
{{- end }}
