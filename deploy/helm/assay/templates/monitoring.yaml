{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "assay.name" . }}
  labels:
    {{- include "assay.labels" . | nindent 4 }}
    {{- with .Values.serviceMonitor.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  # So the job is "assay", which the alerts go by.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {{- include "assay.selector" . | nindent 6 }}
  endpoints:
    - {port: metrics, interval: {{ .Values.serviceMonitor.interval }}}
{{- end }}
---
{{- if .Values.alerts.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "assay.name" . }}
  labels:
    {{- include "assay.labels" . | nindent 4 }}
    {{- with .Values.alerts.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec: {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
---
{{- if .Values.dashboard.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "assay.name" . }}-dashboard
  labels:
    {{- include "assay.labels" . | nindent 4 }}
    grafana_dashboard: "1"
data:
  assay.json: {{ .Files.Get "files/dashboard.json" | quote }}
{{- end }}
