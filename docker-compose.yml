# A fleet on one machine, with simulated providers. docs/deployment.md lists its addresses.
name: seawall

x-seawall: &seawall
  build: .
  read_only: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  restart: unless-stopped

x-gateway: &gateway
  <<: *seawall
  env_file:
    - { path: .env, required: false }
  environment:
    # Fixed keys will do only because every port is published on loopback.
    SEAWALL_API_KEY: ${SEAWALL_API_KEY:-local-api-key}
    SEAWALL_ADMIN_KEY: ${SEAWALL_ADMIN_KEY:-local-admin-key}
    REDIS_URL: redis://redis:6379
    SIMULATOR_URL: http://simulator:8090
  # The folder, not the file: editors replace a file, and a mounted one would stay as it was.
  volumes: [./deploy/gateway:/etc/seawall:ro]
  stop_grace_period: 615s
  healthcheck:
    test:
      - CMD
      - node
      - --eval
      - fetch('http://127.0.0.1:8080/health/ready').then(({ ok }) => process.exit(+!ok))
    interval: 3s
    start_period: 30s
  depends_on: [redis, simulator]

services:
  gateway-1:
    <<: *gateway
    ports: [127.0.0.1:9464:9464]
  gateway-2: *gateway

  balancer:
    image: haproxy:3.2-alpine
    restart: unless-stopped
    ports: [127.0.0.1:8080:8080]
    volumes: [./deploy/haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro]
    depends_on:
      gateway-1: { condition: service_healthy }
      gateway-2: { condition: service_healthy }

  redis:
    image: redis:8-alpine
    restart: unless-stopped
    command: [redis-server, --appendonly, 'yes', --maxmemory-policy, noeviction]
    volumes: [redis:/data]

  simulator:
    <<: *seawall
    entrypoint: [node, dist/apps/simulator/src/main.js]
    command: [--host, 0.0.0.0, --port, '8090']
    ports: [127.0.0.1:8090:8090]

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: [127.0.0.1:9090:9090]
    volumes:
      - ./deploy/prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ./helm/seawall/files/alerts.yaml:/etc/prometheus/alerts.yaml:ro

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    ports: [127.0.0.1:3000:3000]
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: 'true'
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/seawall.json
    volumes:
      - ./deploy/grafana/datasource.yaml:/etc/grafana/provisioning/datasources/prometheus.yaml:ro
      - ./deploy/grafana/dashboards.yaml:/etc/grafana/provisioning/dashboards/seawall.yaml:ro
      - ./helm/seawall/files/dashboard.json:/etc/grafana/dashboards/seawall.json:ro

volumes:
  redis:
