apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "seawall.fullname" . }}
  labels: {{- include "seawall.labels" (list . "gateway") | nindent 4 }}
data:
  seawall.yaml: | {{- include "seawall.config" . | nindent 4 }}
