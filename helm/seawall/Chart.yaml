apiVersion: v2
name: seawall
description: A resilience gateway for LLM traffic, with fleet-wide limits, breakers, retries and failover.
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: '>=1.27.0-0'
keywords: [llm, gateway, rate-limiting, circuit-breaker]
