{{- if not (or .Values.generateKeys .Values.existingSecret) -}}
  {{- fail "generateKeys is false, so existingSecret must name a Secret that holds the keys." -}}
{{- end -}}
{{- $name := printf "%s-keys" (include "seawall.fullname" .) -}}
{{- $source := include "seawall.redisSource" . -}}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  labels: {{- include "seawall.labels" (list . "gateway") | nindent 4 }}
data:
  {{- if .Values.generateKeys }}
  {{- $installed := (lookup "v1" "Secret" .Release.Namespace $name).data | default dict }}
  {{- range list "SEAWALL_API_KEY" "SEAWALL_ADMIN_KEY" "SEAWALL_REDIS_PASSWORD" }}
  {{ . }}: {{ get $installed . | default (randAlphaNum 40 | b64enc) }}
  {{- end }}
  {{- end }}
  {{- /* A URL may hold a password, so it stays out of the ConfigMap. */}}
  {{- if eq $source "url" }}
  SEAWALL_REDIS_URL: {{ .Values.redis.url | b64enc }}
  {{- else if eq $source "bundled" }}
  SEAWALL_REDIS_URL: {{ printf "redis://%s-redis:6379" (include "seawall.fullname" .) | b64enc }}
  {{- end }}
