{{- define "squall.etcd.validate" -}}
{{- with .Values.etcdBackup -}}
{{- if eq (empty .s3.url) (empty .existingClaim) -}}
{{- fail "set one of etcdBackup.s3.url and etcdBackup.existingClaim, to say where the snapshots go" -}}
{{- else if and .s3.url (not .s3.secret) -}}
{{- fail "set etcdBackup.s3.secret to a Secret with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY" -}}
{{- else if and .s3.url .watch (or (not .s3.watchSecret) (eq .s3.watchSecret .s3.secret)) -}}
{{- fail "a snapshot holds every Secret, so serve needs keys of its own that read only the record: set etcdBackup.s3.watchSecret, or etcdBackup.watch=false" -}}
{{- else if and .existingClaim .watch (not .etcd.secret) -}}
{{- fail "serve is not root, and cannot read the record that a save as root leaves on a volume: set etcdBackup.etcd.secret, use S3, or set etcdBackup.watch=false" -}}
{{- else if and .etcd.secret (not .etcd.endpoints) -}}
{{- fail "with etcdBackup.etcd.secret, set etcdBackup.etcd.endpoints to the client URL of each member" -}}
{{- end -}}
{{- end -}}
{{- end -}}

{{/* With its slash, a prefix that is still empty is no error. */}}
{{- define "squall.etcd.snapshots" -}}
{{- .Values.etcdBackup.s3.url | default "/snapshots" | trimSuffix "/" -}}/
{{- end -}}

{{/* Takes the S3 values and the name of a Secret. */}}
{{- define "squall.s3.env" -}}
{{- $s3 := first . -}}
{{- range $key := list "AWS_ACCESS_KEY_ID" "AWS_SECRET_ACCESS_KEY" }}
- name: {{ $key }}
  valueFrom:
    secretKeyRef: {name: {{ last $ | quote }}, key: {{ $key }}}
{{- end }}
{{- with $s3.endpoint }}
- {name: AWS_ENDPOINT_URL_S3, value: {{ quote . }}}
{{- end }}
{{- with $s3.region }}
- {name: AWS_REGION, value: {{ quote . }}}
{{- end }}
{{- if $s3.caConfigMap }}
- {name: AWS_CA_BUNDLE, value: /s3/ca.crt}
{{- end }}
{{- end -}}

{{- define "squall.store.volumes" -}}
{{- if .existingClaim }}
- name: store
  persistentVolumeClaim: {claimName: {{ quote .existingClaim }}}
{{- else if .s3.caConfigMap }}
- name: s3
  configMap: {name: {{ quote .s3.caConfigMap }}}
{{- end }}
{{- end -}}
