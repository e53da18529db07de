{{- if .Values.prometheusRule.enabled -}}
{{- $alerts := .Files.Get "files/alerts.yaml"
  | replace `job="seawall"` (printf "job=%q" (include "seawall.job" .))
  | replace "docs/runbook.md" .Values.prometheusRule.runbookUrl
  | fromYaml
-}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "seawall.fullname" . }}
  labels:
    {{- include "seawall.labels" (list . "ops") | nindent 4 }}
    {{- with .Values.prometheusRule.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  groups:
    {{- range $alerts.groups }}
    - name: {{ .name }}
      rules:
        {{- range .rules }}
        {{- if not (has .alert $.Values.prometheusRule.without) }}
        {{- list . | toYaml | nindent 8 }}
        {{- end }}
        {{- end }}
    {{- end }}
{{- end }}
