groups:
  - name: assay
    rules:
      - alert: AssayDown
        expr: up{job="assay"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer Prometheus."
      - alert: AssayFailsCalls
        expr: >-
          sum by (instance) (rate(assay_requests_total{code=~"INTERNAL|DATA_LOSS|UNKNOWN"}[5m]))
          / sum by (instance) (rate(assay_requests_total[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Over 1% of calls fail for the server's own reasons. See its call_failed lines."
      - alert: AssayRefusesCalls
        expr: >-
          sum by (instance) (rate(assay_requests_total{code="RESOURCE_EXHAUSTED"}[5m]))
          / sum by (instance) (rate(assay_requests_total[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Over 5% of calls meet a limit. Add replicas, or raise the flag that the log names."
      - alert: AssayQueuesLong
        expr: >-
          histogram_quantile(0.99, sum by (le, model)
          (rate(assay_inference_stage_duration_seconds_bucket{stage="queue"}[5m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Requests to {{ $labels.model }} wait over a second for their turn."
      - alert: AssayWorkersDie
        expr: sum by (instance) (increase(assay_worker_events_total{event=~"died|stuck"}[15m])) > 3
        labels: {severity: warning}
        annotations:
          summary: "Workers keep ending. The worker_died lines give the model and the cause."
      - alert: AssayModelInQuarantine
        expr: assay_quarantined_models > 0
        labels: {severity: warning}
        annotations:
          summary: "A model is not served. The repository index says which, and why."
      - alert: AssayDeviceOutOfService
        expr: assay_device_in_service == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.device }} fails its probe, so its work runs elsewhere."
      - alert: AssayEvictsOften
        expr: rate(assay_model_cache_evictions_total[10m]) > 0.1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The models in use do not fit. Give the pod more memory, or raise --max-workers."
