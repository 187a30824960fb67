{{/* Short enough for a suffix. */}}
{{- define "assay.name" -}}
{{- contains "assay" .Release.Name | ternary .Release.Name (printf "%s-assay" .Release.Name) | trunc 53 | trimSuffix "-" }}
{{- end }}

{{- define "assay.selector" -}}
app.kubernetes.io/name: assay
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "assay.labels" -}}
{{ include "assay.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "assay.checks" -}}
{{- if not (or .Values.auth.tokensSecret .Values.tls.requireClientCertificates .Values.auth.allowUnauthenticated) }}
{{- fail "set auth.tokensSecret or tls.requireClientCertificates, or else auth.allowUnauthenticated" }}
{{- end }}
{{- if and .Values.tls.requireClientCertificates (not .Values.tls.secret) }}
{{- fail "tls.requireClientCertificates needs tls.secret" }}
{{- end }}
{{- if and (or .Values.autoscaling.enabled (gt (int .Values.replicas) 1)) (not .Values.store.s3.url) }}
{{- fail "replicas share their models through store.s3.url, which is not set" }}
{{- end }}
{{- if and .Values.store.s3.url .Values.store.existingClaim }}
{{- fail "set store.s3.url or store.existingClaim, not both" }}
{{- end }}
{{- end }}

{{- define "assay.args" -}}
- serve
- {{ printf "--store=%s" (.Values.store.s3.url | default "/var/lib/assay/store") | quote }}
- --http=0.0.0.0:8000
- --grpc=0.0.0.0:8001
- --metrics=0.0.0.0:8002
- --drain-delay-seconds={{ int .Values.drain.delaySeconds }}
- --drain-seconds={{ int .Values.drain.seconds }}
- --connection-seconds={{ int .Values.connectionSeconds }}
{{- if .Values.auth.tokensSecret }}
- --tokens=/run/assay/tokens/tokens
{{- end }}
{{- if .Values.auth.allowUnauthenticated }}
- --allow-unauthenticated
{{- end }}
{{- if .Values.tls.secret }}
- --tls-cert=/run/assay/tls/tls.crt
- --tls-key=/run/assay/tls/tls.key
{{- end }}
{{- if .Values.tls.requireClientCertificates }}
- --tls-client-ca=/run/assay/tls/ca.crt
{{- end }}
{{- if .Values.policy }}
- --policy=/run/assay/policy/policy.yaml
{{- end }}
{{- range $flag, $value := .Values.limits }}
{{- /* Helm would print a large number with an exponent. */}}
- {{ printf "--%s=%v" $flag (kindIs "string" $value | ternary $value (int64 $value)) | quote }}
{{- end }}
{{- range .Values.extraArgs }}
- {{ quote . }}
{{- end }}
{{- end }}
