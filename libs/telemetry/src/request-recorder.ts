import { Injectable } from '@nestjs/common';
import { Log, NANOS_A_DOLLAR, type FinishedRequest, type GatewayError, type Hook } from '#core';
import { outcomeOf, outcomeOfError } from './finished-request.js';
import { Metrics } from './metrics.js';
import { Tracing } from './tracing.js';

/** Gives each request its metrics, its one log line and, if tracing is on, its spans. */
@Injectable()
export class RequestRecorder implements Hook {
  constructor(
    private readonly metrics: Metrics,
    private readonly tracing: Tracing,
    private readonly log: Log,
  ) {}

  onFinish(request: FinishedRequest): void {
    const { exchange, api, status, error } = request;
    const outcome = outcomeOf(request);
    const durationMs = performance.now() - exchange.startedAt;
    this.metrics.countRequest(exchange, api, outcome, durationMs);

    const model = exchange.outcome?.model;
    const { usage, costNanos } = exchange.failover.charged;
    const failed = exchange.failover.attempts.filter(({ cause }) => cause);
    const line = {
      requestId: exchange.id,
      traceId: this.tracing.trace(request, outcome),
      api,
      route: exchange.route.id,
      asked: exchange.request.route === exchange.route.id ? undefined : exchange.request.route,
      key: exchange.caller.key?.name,
      status,
      outcome,
      error: error?.code,
      limit: exchange.limits.refusal,
      model: model?.id,
      attempts: exchange.failover.calls,
      fallbackReason: exchange.routing.fallbackReason(model),
      failures:
        failed.length > 0
          ? failed.map(({ model, cause }) => ({ model: model.id, cause }))
          : undefined,
      noFallback: exchange.failover.noFallback,
      resumed: exchange.outcome?.resumed,
      memoryLost: exchange.conversation.memoryLost || undefined,
      inputTokens: usage.inputTokens,
      outputTokens: usage.outputTokens,
      costUsd: costNanos / NANOS_A_DOLLAR,
      durationMs: Math.round(durationMs),
    };
    this.log.info(line, 'request');
  }

  /** For a request that was refused before its route was known. */
  recordRefusal(requestId: string, api: string, error: GatewayError): void {
    const outcome = outcomeOfError(error);
    this.metrics.countRefused(api, outcome);
    this.log.info({ requestId, api, status: error.status, outcome, error: error.code }, 'request');
  }
}
