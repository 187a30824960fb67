apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata:
  name: assay
spec:
  supportedModelFormats:
    # Triton has priority 1, and KServe refuses an equal one.
    - {name: onnx, version: "1", autoSelect: true, priority: 2}
    - {name: tflite, autoSelect: true, priority: 1}
  protocolVersions: [v2, grpc-v2]
  annotations:
    prometheus.kserve.io/port: "8002"
    prometheus.kserve.io/path: /metrics
  containers:
    - name: kserve-container
      image: assay:0.1.0
      args:
        - serve
        - --model-repository=/mnt/models
        - --model-name={{.Name}}
        - --http=0.0.0.0:8080
        - --grpc=0.0.0.0:9000
        - --metrics=0.0.0.0:8002
        - --drain-delay-seconds=3
        # KServe's gateway is what authenticates.
        - --allow-unauthenticated
      readinessProbe:
        httpGet: {path: /v2/health/ready, port: 8080}
      resources:
        requests: {cpu: "1", memory: 2Gi}
        limits: {cpu: "1", memory: 2Gi}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: {drop: [ALL]}
        seccompProfile: {type: RuntimeDefault}
      volumeMounts:
        - {name: scratch, mountPath: /tmp}
  volumes:
    - name: scratch
      emptyDir: {}
