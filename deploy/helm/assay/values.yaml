image:
  # Built from deploy/Dockerfile; with GPUs, its target "gpu".
  repository: assay
  # Empty for the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# More than one needs store.s3.url.
replicas: 1

# With neither of these, models are lost when the pod is.
store:
  existingClaim: ""
  s3:
    # s3://BUCKET/PREFIX
    url: ""
    region: us-east-1
    # Empty for AWS.
    endpoint: ""
    # A Secret with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.
    credentialsSecret: ""

# Set tokensSecret, tls.requireClientCertificates or allowUnauthenticated.
auth:
  # A Secret whose key "tokens" has lines of NAME SCOPES TOKEN.
  tokensSecret: ""
  allowUnauthenticated: false

tls:
  # A Secret with tls.crt and tls.key, and for client certificates ca.crt.
  secret: ""
  requireClientCertificates: false

# The settings of a policy file.
policy: {}

# Each becomes a flag: max-model-bytes: 2GiB is --max-model-bytes=2GiB.
limits:
  max-model-bytes: 8GiB
  max-memory-bytes: 2GiB
extraArgs: []
extraEnv: []

resources:
  requests:
    cpu: "1"
    memory: 2Gi
  limits:
    memory: 8Gi

# For uploads on their way in and, with S3, the files of loaded models.
scratchSize: 32Gi

gpu:
  count: 0
  resource: nvidia.com/gpu
  runtimeClassName: ""

drain:
  # Calls are still taken while the cluster learns that the pod is going.
  delaySeconds: 5
  seconds: 25

# gRPC clients reconnect at this age, and so find new replicas.
connectionSeconds: 300

service:
  type: ClusterIP

autoscaling:
  enabled: false
  minReplicas: 2
  maxReplicas: 8
  targetCpuUtilization: 70
  # In place of the CPU's, such as one on assay_queued_requests.
  metrics: []

disruptionBudget:
  enabled: true
  maxUnavailable: 1

networkPolicy:
  enabled: true
  # Who may reach the gRPC and HTTP ports. By default, the release's namespace.
  clients:
    - podSelector: {}
  # Who may reach the metrics port.
  scrapers:
    - namespaceSelector: {}
  # With S3, the pods can reach DNS, the endpoint's port and these. Without it, nothing.
  s3Ports: [443]

# The first two need the Prometheus Operator.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
alerts:
  enabled: false
  labels: {}
# A ConfigMap that Grafana's sidecar picks up.
dashboard:
  enabled: false

podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
