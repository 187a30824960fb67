{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "assay.name" . }}
  labels: {{- include "assay.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "assay.selector" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  # A rule with an empty list would let everyone through, so it is left out.
  ingress:
    {{- with .Values.networkPolicy.clients }}
    - from: {{ toJson . }}
      ports: [{port: http}, {port: grpc}]
    {{- end }}
    {{- with .Values.networkPolicy.scrapers }}
    - from: {{ toJson . }}
      ports: [{port: metrics}]
    {{- end }}
  {{- if .Values.store.s3.url }}
  egress:
    - ports:
        - {port: 53, protocol: UDP}
        - {port: 53, protocol: TCP}
        {{- range .Values.networkPolicy.s3Ports }}
        - {port: {{ int . }}, protocol: TCP}
        {{- end }}
        {{- with regexFind ":[0-9]+" .Values.store.s3.endpoint | default (hasPrefix "http:" .Values.store.s3.endpoint | ternary ":80" "") }}
        - {port: {{ trimPrefix ":" . }}, protocol: TCP}
        {{- end }}
  {{- end }}
{{- end }}
