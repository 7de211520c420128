{{- if .Values.rbac.create }}
{{- range $rule := .Values.rbac.extraRules }}
{{- range $resource := $rule.resources }}
{{- /* A subresource such as nodes/proxy or pods/exec leads to Secrets with nothing but get. */}}
{{- if and (or (has "" $rule.apiGroups) (has "*" $rule.apiGroups)) (regexMatch "^secrets$|[*/]" $resource) }}
{{- fail (printf "rbac.extraRules: %q in the core API group could reach Secrets, which squall never needs" $resource) }}
{{- end }}
{{- end }}
{{- end }}
{{- $name := include "squall.name" . | quote }}
{{- $labels := include "squall.labels" (list . "serve") }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
rules:
  {{- range $group, $resources := .Files.Get "files/resources.yaml" | fromYaml }}
  - apiGroups: [{{ quote $group }}]
    resources: [{{ join ", " $resources }}]
    verbs: [list]
  {{- end }}
  {{- with .Values.rbac.extraRules }}{{ toYaml . | nindent 2 }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ include "squall.serviceAccount" . | quote }}, namespace: {{ quote .Release.Namespace }}}
---
# The controller manager's Lease tells which node leads.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}
  namespace: kube-system
  labels: {{- $labels | nindent 4 }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}
  namespace: kube-system
  labels: {{- $labels | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ include "squall.serviceAccount" . | quote }}, namespace: {{ quote .Release.Namespace }}}
{{- end }}
