global:
  scrape_interval: 15s
rule_files: [alerts.yaml]
scrape_configs:
  - job_name: assay
    static_configs:
      - targets: ["assay:8002"]
