# Seawall's own config, as a map or as text (--set-file config=seawall.yaml). It goes into a
# ConfigMap, so write secrets as ${NAME} and put them in existingSecret, or as ${file:PATH}.
# Left empty, it is files/starter-config.yaml.
config:

# A Secret whose entries become the gateway's environment, such as OPENAI_API_KEY.
existingSecret: ''
# Makes up SEAWALL_API_KEY, SEAWALL_ADMIN_KEY and SEAWALL_REDIS_PASSWORD, and keeps them over
# upgrades. Turn it off where the chart is rendered without a cluster (Argo CD, `helm template`),
# and put those three in existingSecret.
generateKeys: true
# Runs `seawall check` in a Job before each upgrade, and stops the upgrade if the config is refused.
checkBeforeUpgrade: true

replicaCount: 2

# Replaces config.server.host, since no probe could reach a pod on loopback. For IPv6, write '::'.
listenAddress: 0.0.0.0

image:
  # No image is published: build the Dockerfile and push it to a registry of yours.
  repository: seawall
  # Defaults to the chart's appVersion.
  tag: ''
  pullPolicy: IfNotPresent
imagePullSecrets: []

redis:
  # An external Redis. For Sentinel, Cluster or a URL from existingSecret, use config.redis.
  url: ''
  # One small Redis, installed only when no external one is named.
  bundled:
    enabled: true
    image: redis:8-alpine
    # Half the memory limit, since rewriting the append-only file forks the process.
    maxMemory: 256mb
    storage: 2Gi
    storageClass: ''
    resources:
      requests: { cpu: 100m, memory: 128Mi }
      limits: { memory: 512Mi }

# The API port only. The ops port has a headless Service of its own.
service:
  type: ClusterIP
  port: 80
  annotations: {}

ingress:
  enabled: false
  className: ''
  host: ''
  # The Secret that holds the host's certificate.
  tlsSecret: ''
  # Added to the chart's own annotations for streams; these win.
  annotations: {}

autoscaling:
  enabled: false
  minReplicas: 2
  maxReplicas: 10
  targetCPUUtilizationPercentage: 70

podDisruptionBudget:
  enabled: true
  maxUnavailable: 1

networkPolicy:
  enabled: true
  # Who may reach the API port. Empty means anyone.
  apiFrom: []
  # Who may reach /metrics, /health and the console. Empty means nobody but `kubectl port-forward`.
  opsFrom:
    - podSelector: {}
    - namespaceSelector:
        matchLabels: { kubernetes.io/metadata.name: monitoring }

# This and prometheusRule need the Prometheus Operator.
serviceMonitor:
  enabled: false
  interval: 15s
  labels: {}
prometheusRule:
  enabled: false
  labels: {}
  # Where your copy of the runbook is served. Each alert links to its section there.
  runbookUrl: docs/runbook.md
  # Names of alerts to leave out.
  without: []
# A ConfigMap for Grafana's dashboard sidecar.
dashboard:
  enabled: false
  labels: { grafana_dashboard: '1' }

# No CPU limit: throttling would stall every open stream at once.
resources:
  requests: { cpu: 250m, memory: 256Mi }
  limits: { memory: 1Gi }

# The gateway's identity at a cloud: IRSA, EKS Pod Identity or workload identity.
serviceAccount:
  create: true
  # Defaults to the release's name. With create off, it names one that exists.
  name: ''
  annotations: {}

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  fsGroup: 1000
  seccompProfile: { type: RuntimeDefault }
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }

# More environment, such as HTTPS_PROXY or OTEL_EXPORTER_OTLP_ENDPOINT.
env: []
# More volumes, such as a Secret for ${file:PATH}, or a CA bundle for NODE_EXTRA_CA_CERTS.
volumes: []
volumeMounts: []

podAnnotations: {}
podLabels: {}
priorityClassName: ''
nodeSelector: {}
tolerations: []
affinity: {}
# Replicas are spread over each of these node labels, where the cluster has room.
spreadOver: [kubernetes.io/hostname, topology.kubernetes.io/zone]

fullnameOverride: ''
