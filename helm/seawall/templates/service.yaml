apiVersion: v1
kind: Service
metadata:
  name: {{ include "seawall.fullname" . }}
  labels: {{- include "seawall.labels" (list . "gateway") | nindent 4 }}
  {{- with .Values.service.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "seawall.selector" (list . "gateway") | nindent 4 }}
  ports:
    - { name: api, port: {{ .Values.service.port }}, targetPort: api, appProtocol: http }
---
# Apart from the API's Service, so that making that one a LoadBalancer does not publish this port.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "seawall.fullname" . }}-ops
  labels: {{- include "seawall.labels" (list . "ops") | nindent 4 }}
spec:
  clusterIP: None
  # A draining replica is not ready, but still has figures to report.
  publishNotReadyAddresses: true
  selector: {{- include "seawall.selector" (list . "gateway") | nindent 4 }}
  ports:
    - name: ops
      port: {{ (include "seawall.config" . | fromYaml).server.opsPort | int }}
      targetPort: ops
