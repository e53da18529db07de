{{/* At most 46 characters: a StatefulSet's name may have 52, and the longest suffix is "-redis". */}}
{{- define "seawall.fullname" -}}
{{- $name := ternary .Release.Name (printf "%s-seawall" .Release.Name) (contains "seawall" .Release.Name) -}}
{{- .Values.fullnameOverride | default $name | trunc 46 | trimSuffix "-" -}}
{{- end }}

{{/* Takes (list $ COMPONENT). */}}
{{- define "seawall.selector" -}}
app.kubernetes.io/name: seawall
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{/* Takes (list $ COMPONENT). */}}
{{- define "seawall.labels" -}}
{{- $root := first . -}}
{{ include "seawall.selector" . }}
app.kubernetes.io/version: {{ $root.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ $root.Release.Service }}
helm.sh/chart: {{ printf "seawall-%s" $root.Chart.Version | replace "+" "_" }}
{{- end }}

{{- define "seawall.image" -}}
{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end }}

{{/* Prometheus's `job` label, which tells one release's alerts and charts from another's. */}}
{{- define "seawall.job" -}}
{{ .Release.Namespace }}/{{ include "seawall.fullname" . }}
{{- end }}

{{/* What every pod of the chart shares. */}}
{{- define "seawall.podBasics" -}}
automountServiceAccountToken: false
enableServiceLinks: false
securityContext: {{- toYaml .Values.podSecurityContext | nindent 2 }}
{{- with .Values.imagePullSecrets }}
imagePullSecrets: {{- toYaml . | nindent 2 }}
{{- end }}
{{- with .Values.priorityClassName }}
priorityClassName: {{ . | quote }}
{{- end }}
{{- with .Values.nodeSelector }}
nodeSelector: {{- toYaml . | nindent 2 }}
{{- end }}
{{- with .Values.tolerations }}
tolerations: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{/* `helm upgrade --reuse-values` brings no serviceAccount, and the pods then keep the namespace's. */}}
{{- define "seawall.serviceAccountName" -}}
{{- $account := .Values.serviceAccount | default dict -}}
{{- $account.name | default (ternary (include "seawall.fullname" .) "default" (not (not $account.create))) -}}
{{- end }}
