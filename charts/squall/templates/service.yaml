apiVersion: v1
kind: Service
metadata:
  name: {{ include "squall.name" . | quote }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "squall.labels" (list . "serve") | nindent 4 }}
spec:
  selector: {{- include "squall.selector" (list . "serve") | nindent 4 }}
  ports:
    - {name: metrics, port: 9090, targetPort: metrics}
    {{- if .Values.report.expose }}
    - {name: report, port: 8080, targetPort: report}
    {{- end }}
