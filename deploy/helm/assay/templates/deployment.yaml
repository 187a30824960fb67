{{- include "assay.checks" . }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "assay.name" . }}
  labels: {{- include "assay.labels" . | nindent 4 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ int .Values.replicas }}
  {{- end }}
  {{- if .Values.store.existingClaim }}
  # One server uses a folder at a time.
  strategy: {type: Recreate}
  {{- end }}
  selector:
    matchLabels: {{- include "assay.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "assay.labels" . | nindent 8 }}
      annotations:
        # The policy is read at start. Tokens and certificates need no restart.
        checksum/policy: {{ toYaml .Values.policy | sha256sum | quote }}
        {{- with .Values.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ add .Values.drain.delaySeconds .Values.drain.seconds 10 }}
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      affinity: {{ toJson .Values.affinity }}
      {{- with .Values.gpu.runtimeClassName }}
      runtimeClassName: {{ quote . }}
      {{- end }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: assay
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: {{- include "assay.args" . | nindent 12 }}
          env:
            - {name: ASSAY_CACHE_DIR, value: /tmp/assay-cache}
            {{- if .Values.store.s3.url }}
            - {name: AWS_REGION, value: {{ quote .Values.store.s3.region }}}
            - {name: AWS_ENDPOINT_URL, value: {{ quote .Values.store.s3.endpoint }}}
            {{- end }}
            {{- with .Values.extraEnv }}{{ toYaml . | nindent 12 }}{{ end }}
          {{- with .Values.store.s3.credentialsSecret }}
          envFrom:
            - secretRef: {name: {{ quote . }}}
          {{- end }}
          ports:
            - {name: http, containerPort: 8000}
            - {name: grpc, containerPort: 8001}
            - {name: metrics, containerPort: 8002}
          # The metrics port takes neither TLS nor a token.
          startupProbe:
            httpGet: {path: /v2/health/ready, port: metrics}
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: {path: /v2/health/ready, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            httpGet: {path: /v2/health/live, port: metrics}
            timeoutSeconds: 5
          {{- $resources := deepCopy .Values.resources }}
          {{- if gt (int .Values.gpu.count) 0 }}
          {{- $resources = merge $resources (dict "limits" (dict .Values.gpu.resource (int .Values.gpu.count))) }}
          {{- end }}
          resources: {{ toJson $resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: scratch, mountPath: /tmp}
            {{- if not .Values.store.s3.url }}
            - {name: store, mountPath: /var/lib/assay}
            {{- end }}
            {{- if .Values.auth.tokensSecret }}
            - {name: tokens, mountPath: /run/assay/tokens, readOnly: true}
            {{- end }}
            {{- if .Values.tls.secret }}
            - {name: tls, mountPath: /run/assay/tls, readOnly: true}
            {{- end }}
            {{- if .Values.policy }}
            - {name: policy, mountPath: /run/assay/policy, readOnly: true}
            {{- end }}
      volumes:
        - name: scratch
          emptyDir: {sizeLimit: {{ quote .Values.scratchSize }}}
        {{- if .Values.store.existingClaim }}
        - name: store
          persistentVolumeClaim: {claimName: {{ quote .Values.store.existingClaim }}}
        {{- else if not .Values.store.s3.url }}
        - name: store
          emptyDir: {}
        {{- end }}
        {{- with .Values.auth.tokensSecret }}
        - name: tokens
          secret: {secretName: {{ quote . }}}
        {{- end }}
        {{- with .Values.tls.secret }}
        - name: tls
          secret: {secretName: {{ quote . }}}
        {{- end }}
        {{- if .Values.policy }}
        - name: policy
          configMap: {name: {{ include "assay.name" . }}-policy}
        {{- end }}
