{{- if .Values.dashboard.enabled -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "seawall.fullname" . }}-dashboard
  labels:
    {{- include "seawall.labels" (list . "ops") | nindent 4 }}
    {{- with .Values.dashboard.labels }}{{ toYaml . | nindent 4 }}{{ end }}
data:
  seawall.json: | {{- .Files.Get "files/dashboard.json" | nindent 4 }}
{{- end }}
