{{- if .Values.networkPolicy.enabled -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "seawall.fullname" . }}
  labels: {{- include "seawall.labels" (list . "gateway") | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "seawall.selector" (list . "gateway") | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: api }]
      {{- with .Values.networkPolicy.apiFrom }}
      from:
        {{- toYaml . | nindent 8 }}
        - podSelector:
            matchLabels: {{- include "seawall.selector" (list $ "test") | nindent 14 }}
      {{- end }}
    {{- with .Values.networkPolicy.opsFrom }}
    - ports: [{ port: ops }]
      from: {{- toYaml . | nindent 8 }}
    {{- end }}
{{- if eq (include "seawall.redisSource" .) "bundled" }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "seawall.fullname" . }}-redis
  labels: {{- include "seawall.labels" (list . "redis") | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "seawall.selector" (list . "redis") | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: redis }]
      from:
        - podSelector:
            matchLabels: {{- include "seawall.selector" (list . "gateway") | nindent 14 }}
{{- end }}
{{- end }}
