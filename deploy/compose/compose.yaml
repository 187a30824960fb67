# Assay and Prometheus on this machine's loopback. Write tokens.txt beside this file first.
name: assay
services:
  assay:
    image: assay
    build:
      context: ../..
      dockerfile: deploy/Dockerfile
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    tmpfs: [/tmp]
    volumes: ["store:/var/lib/assay"]
    secrets: [tokens]
    ports: ["127.0.0.1:8000:8000", "127.0.0.1:8001:8001"]
    stop_grace_period: 30s
  prometheus:
    image: prom/prometheus:v2.53.0
    volumes:
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ../helm/assay/files/alerts.yaml:/etc/prometheus/alerts.yaml:ro
    ports: ["127.0.0.1:9090:9090"]
volumes:
  store:
secrets:
  tokens:
    file: tokens.txt
