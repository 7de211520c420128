{{- if gt (int .Values.replicas) 1 }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "squall.name" . | quote }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "squall.labels" (list . "serve") | nindent 4 }}
spec:
  maxUnavailable: 1
  # A squall that cannot read the cluster must not hold up a drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "squall.selector" (list . "serve") | nindent 6 }}
{{- end }}
