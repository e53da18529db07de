apiVersion: 1
providers:
  - name: seawall
    type: file
    options: { path: /etc/grafana/dashboards }
