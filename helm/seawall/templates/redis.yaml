{{- if eq (include "seawall.redisSource" .) "bundled" -}}
{{- $name := printf "%s-redis" (include "seawall.fullname" .) -}}
{{- $redis := .Values.redis.bundled -}}
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- include "seawall.labels" (list . "redis") | nindent 4 }}
spec:
  selector: {{- include "seawall.selector" (list . "redis") | nindent 4 }}
  ports:
    - { name: redis, port: 6379, targetPort: redis }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  labels: {{- include "seawall.labels" (list . "redis") | nindent 4 }}
spec:
  serviceName: {{ $name }}
  replicas: 1
  selector:
    matchLabels: {{- include "seawall.selector" (list . "redis") | nindent 6 }}
  template:
    metadata:
      labels: {{- include "seawall.selector" (list . "redis") | nindent 8 }}
    spec:
      {{- include "seawall.podBasics" . | nindent 6 }}
      containers:
        - name: redis
          image: {{ quote $redis.image }}
          command: [redis-server]
          # An evicted key would be a forgotten limit or a forgotten bill.
          args: [
            --requirepass, $(SEAWALL_REDIS_PASSWORD),
            --dir, /data,
            --appendonly, "yes",
            --maxmemory, {{ quote $redis.maxMemory }},
            --maxmemory-policy, noeviction,
          ]
          env: {{- include "seawall.redisPassword" . | nindent 12 }}
          ports:
            - { name: redis, containerPort: 6379 }
          readinessProbe:
            exec:
              command: [sh, -c, 'REDISCLI_AUTH=$SEAWALL_REDIS_PASSWORD redis-cli ping | grep -q PONG']
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            tcpSocket: { port: redis }
          resources: {{- toYaml $redis.resources | nindent 12 }}
          securityContext: {{- toYaml .Values.securityContext | nindent 12 }}
          volumeMounts:
            - { name: data, mountPath: /data }
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $redis.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: { storage: {{ quote $redis.storage }} }
{{- end }}
