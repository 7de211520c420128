{{/* A CronJob's name may have 52 characters, and the longest suffix has 12. */}}
{{- define "squall.name" -}}
{{- $name := ternary .Release.Name (printf "%s-squall" .Release.Name) (contains "squall" .Release.Name) -}}
{{- .Values.fullnameOverride | default $name | replace "." "-" | trunc 40 | trimSuffix "-" -}}
{{- end -}}

{{- define "squall.serviceAccount" -}}
{{- if .Values.serviceAccount.create -}}
{{- .Values.serviceAccount.name | default (include "squall.name" .) -}}
{{- else -}}
{{- required "serviceAccount.name is needed when serviceAccount.create is false" .Values.serviceAccount.name -}}
{{- end -}}
{{- end -}}

{{/* These two take the root and a component. */}}
{{- define "squall.selector" -}}
app.kubernetes.io/name: squall
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end -}}

{{- define "squall.labels" -}}
{{ include "squall.selector" . }}
app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
helm.sh/chart: squall-{{ (first .).Chart.Version | replace "+" "_" }}
{{- end -}}

{{- define "squall.image" -}}
{{- with .Values.image -}}
image: {{ ternary (printf "%s:%v" .repository .tag) (printf "%s@%s" .repository .digest) (empty .digest) | quote }}
imagePullPolicy: {{ .pullPolicy }}
{{- end -}}
{{- end -}}

{{- define "squall.zoneSpread" -}}
{{- $spread := .Values.zoneSpread -}}
{{- if eq $spread "auto" -}}
{{- $nodes := (lookup "v1" "Node" "" "").items -}}
{{- /* Argo CD renders for a real cluster, and shows none of its nodes. */ -}}
{{- $spread = ternary "preferred" "required" (and (empty $nodes) (.Capabilities.APIVersions.Has "argoproj.io/v1alpha1/Application")) -}}
{{- range $nodes -}}
{{- if not (hasKey (.metadata.labels | default dict) "topology.kubernetes.io/zone") }}{{ $spread = "preferred" }}{{ end -}}
{{- end -}}
{{- end -}}
{{- $spread -}}
{{- end -}}

{{- define "squall.podSecurity" -}}
runAsNonRoot: true
{{- with .Values.user }}
runAsUser: {{ int64 . }}
runAsGroup: {{ int64 . }}
fsGroup: {{ int64 . }}
{{- end }}
fsGroupChangePolicy: OnRootMismatch
seccompProfile: {type: RuntimeDefault}
{{- end -}}

{{- define "squall.containerSecurity" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities: {drop: [ALL]}
{{- end -}}

{{/* Takes resources. The limit of the container also covers the program's code, so Go's own is lower. */}}
{{- define "squall.memoryEnv" -}}
{{- with dig "limits" "memory" "" (. | default dict) -}}
{{- $unit := ternary (regexFind "[kKMGT]i?$" (toString .)) "" (kindIs "string" .) -}}
{{- $bytes := dict "" 1 "k" 1e3 "M" 1e6 "G" 1e9 "T" 1e12 "Ki" 1024 "Mi" 1048576 "Gi" 1073741824 "Ti" 1099511627776 -}}
- name: GOMEMLIMIT
  value: {{ mulf (trimSuffix $unit (toString .)) (get $bytes $unit) 0.85 | int64 | quote }}
{{- end -}}
{{- end -}}
