apiVersion: v1
kind: Service
metadata:
  name: {{ include "assay.name" . }}
  labels: {{- include "assay.labels" . | nindent 4 }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "assay.selector" . | nindent 4 }}
  ports:
    - {name: http, port: 8000, targetPort: http}
    - {name: grpc, port: 8001, targetPort: grpc}
---
# The other Service pins a gRPC connection to one pod. Through this one, clients see them all.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "assay.name" . }}-headless
  labels: {{- include "assay.labels" . | nindent 4 }}
spec:
  clusterIP: None
  selector: {{- include "assay.selector" . | nindent 4 }}
  ports:
    - {name: grpc, port: 8001, targetPort: grpc}
    - {name: metrics, port: 8002, targetPort: metrics}
