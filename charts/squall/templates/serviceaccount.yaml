{{- if .Values.serviceAccount.create }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "squall.serviceAccount" . | quote }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "squall.labels" (list . "serve") | nindent 4 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
automountServiceAccountToken: false
{{- end }}
