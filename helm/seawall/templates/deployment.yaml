{{- $name := include "seawall.fullname" . -}}
{{- $server := (include "seawall.config" . | fromYaml).server -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {{- include "seawall.labels" (list . "gateway") | nindent 4 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicaCount }}
  {{- end }}
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 25% }
  selector:
    matchLabels: {{- include "seawall.selector" (list . "gateway") | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "seawall.selector" (list . "gateway") | nindent 8 }}
        {{- with .Values.podLabels }}{{ toYaml . | nindent 8 }}{{ end }}
      annotations:
        checksum/restart-settings: {{ include "seawall.restartChecksum" . }}
        {{- with .Values.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      {{- include "seawall.podBasics" . | nindent 6 }}
      serviceAccountName: {{ include "seawall.serviceAccountName" . | quote }}
      terminationGracePeriodSeconds: {{ include "seawall.gracePeriodSeconds" . }}
      {{- with .Values.affinity }}
      affinity: {{- toYaml . | nindent 8 }}
      {{- end }}
      topologySpreadConstraints:
        {{- range .Values.spreadOver }}
        - topologyKey: {{ . | quote }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels: {{- include "seawall.selector" (list $ "gateway") | nindent 14 }}
        {{- end }}
      containers:
        - name: gateway
          image: {{ include "seawall.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [serve, --config, /etc/seawall/seawall.yaml]
          {{- include "seawall.environment" . | nindent 10 }}
          ports:
            - { name: api, containerPort: {{ int $server.port }} }
            - { name: ops, containerPort: {{ int $server.opsPort }} }
          startupProbe:
            httpGet: { path: /health/live, port: api }
            periodSeconds: 1
            failureThreshold: 60
          readinessProbe:
            httpGet: { path: /health/ready, port: api }
            periodSeconds: 5
            timeoutSeconds: 3
          # Patient, because a restart cuts every stream on a replica that may only be busy.
          livenessProbe:
            httpGet: { path: /health/live, port: api }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext: {{- toYaml .Values.securityContext | nindent 12 }}
          volumeMounts:
            # The whole folder: a file mounted by subPath never sees a change.
            - { name: config, mountPath: /etc/seawall, readOnly: true }
            {{- with .Values.volumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
      volumes:
        - name: config
          configMap: { name: {{ $name }} }
        {{- with .Values.volumes }}{{ toYaml . | nindent 8 }}{{ end }}
