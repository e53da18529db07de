{{- if (.Values.serviceAccount).create }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "seawall.serviceAccountName" . | quote }}
  labels: {{- include "seawall.labels" (list . "gateway") | nindent 4 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
# Each cloud mounts a token of its own, and the gateway never calls Kubernetes.
automountServiceAccountToken: false
{{- end }}
