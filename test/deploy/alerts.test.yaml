# Unit tests of the alerts, for `promtool test rules`.
rule_files: [../../helm/seawall/files/alerts.yaml]
evaluation_interval: 1m
tests:
  - name: SeawallDown fires when the last replica goes, not the first
    interval: 1m
    input_series:
      - { series: 'up{job="seawall", instance="a"}', values: 0x20 }
      - { series: 'up{job="seawall", instance="b"}', values: 1x9 0x10 }
    alert_rule_test:
      - { alertname: SeawallDown, eval_time: 9m, exp_alerts: [] }
      - alertname: SeawallDown
        eval_time: 13m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: Prometheus can reach no Seawall replica.
              runbook_url: docs/runbook.md#seawalldown

  - name: SeawallErrorRate counts failures, and refusals neither raise nor hide them
    interval: 1m
    input_series:
      - series: seawall_requests_total{job="seawall", route="failing", outcome="success"}
        values: 0+90x20
      - series: seawall_requests_total{job="seawall", route="failing", outcome="unavailable"}
        values: 0+10x20
      - series: seawall_requests_total{job="seawall", route="failing", outcome="rate_limited"}
        values: 0+900x20
      - series: seawall_requests_total{job="seawall", route="fine", outcome="fallback"}
        values: 0+99x20
      - series: seawall_requests_total{job="seawall", route="fine", outcome="error"}
        values: 0+1x20
      - series: seawall_requests_total{job="seawall", route="fine", outcome="rejected"}
        values: 0+900x20
    alert_rule_test:
      - { alertname: SeawallErrorRate, eval_time: 4m, exp_alerts: [] }
      - alertname: SeawallErrorRate
        eval_time: 12m
        exp_alerts:
          - exp_labels: { severity: critical, job: seawall, route: failing }
            exp_annotations:
              summary: 10% of requests on route failing fail.
              runbook_url: docs/runbook.md#seawallerrorrate

  - name: SeawallStaticAnswers ignores a blip and fires when they go on
    interval: 1m
    input_series:
      - series: seawall_requests_total{job="seawall", route="support", outcome="static"}
        values: 0 0 5x8 10+5x10
    alert_rule_test:
      - { alertname: SeawallStaticAnswers, eval_time: 5m, exp_alerts: [] }
      - alertname: SeawallStaticAnswers
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: critical, job: seawall, route: support }
            exp_annotations:
              summary: Route support has no model left and is giving its static answer.
              runbook_url: docs/runbook.md#seawallstaticanswers

  - name: SeawallBreakerOpen fires once for the fleet, through failed probes, and not for a blip
    interval: 1m
    input_series:
      - series: seawall_breaker_state{job="seawall", instance="a", model="gpt"}
        values: 0 1 2 1 1 2 1 1 0
      - series: seawall_breaker_state{job="seawall", instance="b", model="gpt"}
        values: 0 1 2 1 1 2 1 1 0
      - series: seawall_breaker_state{job="seawall", instance="a", model="claude"}
        values: 0 0 0 0 0 0 1 1 0
    alert_rule_test:
      - alertname: SeawallBreakerOpen
        eval_time: 7m
        exp_alerts:
          - exp_labels: { severity: warning, job: seawall, model: gpt }
            exp_annotations:
              summary: The breaker of model gpt has not been closed for 5 minutes.
              runbook_url: docs/runbook.md#seawallbreakeropen
      - { alertname: SeawallBreakerOpen, eval_time: 8m, exp_alerts: [] }

  - name: SeawallRedisDown counts the replicas that are cut off
    interval: 1m
    input_series:
      - { series: 'seawall_redis_up{job="seawall", instance="a"}', values: 1 1 0 0 0 }
      - { series: 'seawall_redis_up{job="seawall", instance="b"}', values: 1 1 1 1 1 }
    alert_rule_test:
      - { alertname: SeawallRedisDown, eval_time: 2m, exp_alerts: [] }
      - alertname: SeawallRedisDown
        eval_time: 4m
        exp_alerts:
          - exp_labels: { severity: critical, job: seawall }
            exp_annotations:
              summary: Redis is out of reach for 1 of the replicas.
              runbook_url: docs/runbook.md#seawallredisdown

  - name: SeawallSpendNearCap takes the replica with the latest figure
    interval: 1m
    input_series:
      - series: seawall_spend_used_ratio{job="seawall", instance="a", scope="tenant", name="acme", period="month"}
        values: 0.7 0.7 0.7 0.85 0.85
      - series: seawall_spend_used_ratio{job="seawall", instance="b", scope="tenant", name="acme", period="month"}
        values: 0.7x4
    alert_rule_test:
      - { alertname: SeawallSpendNearCap, eval_time: 2m, exp_alerts: [] }
      - alertname: SeawallSpendNearCap
        eval_time: 4m
        exp_alerts:
          - exp_labels:
              { severity: warning, job: seawall, scope: tenant, name: acme, period: month }
            exp_annotations:
              summary: tenant acme has spent 85% of its cap for the month.
              runbook_url: docs/runbook.md#seawallspendnearcap

  - name: SeawallCostRate is quiet at a steady 24 USD an hour, from the first hour, and fires at 120
    interval: 5m
    input_series:
      - series: seawall_cost_usd_total{job="seawall", model="gpt"}
        values: 0+2x72 154+10x24
    alert_rule_test:
      - { alertname: SeawallCostRate, eval_time: 90m, exp_alerts: [] }
      - { alertname: SeawallCostRate, eval_time: 170m, exp_alerts: [] }
      - { alertname: SeawallCostRate, eval_time: 6h, exp_alerts: [] }
      - alertname: SeawallCostRate
        eval_time: 430m
        exp_alerts:
          - exp_labels: { severity: warning, job: seawall }
            exp_annotations:
              summary: The last hour cost 120 USD, over twice the busiest hour of the day before.
              runbook_url: docs/runbook.md#seawallcostrate

  - name: SeawallCostRate is quiet when a jump comes to less than 10 USD an hour
    interval: 5m
    input_series:
      - series: seawall_cost_usd_total{job="seawall", model="gpt"}
        values: 0x72 0.5+0.5x24
    alert_rule_test:
      - { alertname: SeawallCostRate, eval_time: 430m, exp_alerts: [] }

  - name: SeawallConfigRejected fires for a refused file only
    interval: 1m
    input_series:
      - series: seawall_config_reloads_total{job="seawall", result="success"}
        values: 0 1 1 1 1 1
      - series: seawall_config_reloads_total{job="seawall", result="failure"}
        values: 0 0 0 0 1 1
    alert_rule_test:
      - { alertname: SeawallConfigRejected, eval_time: 3m, exp_alerts: [] }
      - alertname: SeawallConfigRejected
        eval_time: 5m
        exp_alerts:
          - exp_labels: { severity: warning, job: seawall }
            exp_annotations:
              summary: A changed config was refused. The replicas still run the one before it.
              runbook_url: docs/runbook.md#seawallconfigrejected
