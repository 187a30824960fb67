# Four pods share one batch, each with a quarter of the samples. A pod that is replaced resumes.
apiVersion: batch/v1
kind: Job
metadata:
  name: assay-batch
spec:
  completionMode: Indexed
  # Also in --shard, below.
  completions: 4
  parallelism: 4
  backoffLimitPerIndex: 3
  podFailurePolicy:
    rules:
      # Bad samples would only fail again.
      - action: FailIndex
        onExitCodes: {operator: In, values: [1]}
      - action: Ignore
        onPodConditions: [{type: DisruptionTarget, status: "True"}]
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: batch
          image: assay:0.1.0
          args:
            - batch
            - /mnt/models/model.onnx
            - --inputs=s3://data/samples
            - --outputs=s3://data/results
            - --shard=$(JOB_COMPLETION_INDEX)/4
          envFrom:
            - secretRef: {name: assay-s3}
          resources:
            requests: {cpu: "2", memory: 2Gi}
            limits: {memory: 8Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: models, mountPath: /mnt/models, readOnly: true}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - name: models
          persistentVolumeClaim: {claimName: models, readOnly: true}
        - name: scratch
          emptyDir: {}
