{{- with .Values.policy }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "assay.name" $ }}-policy
  labels: {{- include "assay.labels" $ | nindent 4 }}
data:
  policy.yaml: {{ toYaml . | quote }}
{{- end }}
