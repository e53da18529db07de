{{- if .Values.ingress.enabled -}}
{{- $config := include "seawall.config" . | fromYaml -}}
{{- $wait := add (include "seawall.longestRequestSeconds" $config) 10 | toString -}}
{{- /* Pass events on as they come, outwait the longest request, and leave the body's limit to Seawall. */ -}}
{{- $forStreams := dict
  "nginx.ingress.kubernetes.io/proxy-buffering" "off"
  "nginx.ingress.kubernetes.io/proxy-request-buffering" "off"
  "nginx.ingress.kubernetes.io/proxy-read-timeout" $wait
  "nginx.ingress.kubernetes.io/proxy-send-timeout" $wait
  "nginx.ingress.kubernetes.io/proxy-body-size" "0"
-}}
{{- $host := required "ingress.host is needed when ingress.enabled is true." .Values.ingress.host -}}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ include "seawall.fullname" . }}
  labels: {{- include "seawall.labels" (list . "gateway") | nindent 4 }}
  annotations: {{- mergeOverwrite $forStreams .Values.ingress.annotations | toYaml | nindent 4 }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .Values.ingress.tlsSecret }}
  tls:
    - { hosts: [{{ quote $host }}], secretName: {{ quote . }} }
  {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ include "seawall.fullname" . }}
                port: { name: api }
{{- end }}
