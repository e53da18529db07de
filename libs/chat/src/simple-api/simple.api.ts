import { STATUS_CODES } from 'node:http';
import type { Exchange, GatewayError, Outcome } from '#core';
import { SSE_COMMENT, sseEvent, type StreamWriter } from '#protocol';
import type { Api } from '../http/api.js';
import { decodeSimpleRequest, simpleOperation } from './simple-request.js';

/** `POST /api/chat`: a message in, an answer out. */
export const simpleApi: Api = {
  name: 'simple',
  operation: simpleOperation,
  hasPlainRateHeaders: true,
  names: ['route', 'prompt', 'sessionId'],
  decode: (body, _headers, config) => decodeSimpleRequest(body, config),
  encodeOutcome,
  encodeError,
  createWriter,
};

function encodeOutcome({ answer, model, source }: Outcome, exchange: Exchange): string {
  const reason = exchange.routing.fallbackReason(source === 'stale' ? undefined : model) ?? null;
  const { usage } = exchange.failover.charged;
  let response = '';
  for (const part of answer.parts) {
    if (part.type === 'text' || part.type === 'refusal') response += part.text;
  }
  return JSON.stringify({
    response,
    remainingRequests: exchange.limits.allowance?.requests?.remaining ?? null,
    model: model?.id ?? null,
    degraded: source === 'static' || source === 'stale' ? source : reason && 'fallback',
    reason,
    notice: model?.notice ?? null,
    finishReason: answer.finish,
    usage: { ...usage, totalTokens: usage.inputTokens + usage.outputTokens },
  });
}

function encodeError({ status, code, message, retryAfterSeconds }: GatewayError): string {
  const error = (STATUS_CODES[status] ?? code).toUpperCase().replaceAll(' ', '_');
  return JSON.stringify({ error, code, message, retryAfter: retryAfterSeconds });
}

function createWriter(exchange: Exchange): StreamWriter {
  const write: StreamWriter['write'] = (event) =>
    event.type === 'text' || event.type === 'refusal'
      ? sseEvent(`{"delta":${JSON.stringify(event.text)}}`)
      : '';
  return {
    showsTextOnly: true,
    write,
    relay: ({ events }) => events.map(write).join(''),
    end: () =>
      exchange.outcome ? sseEvent(encodeOutcome(exchange.outcome, exchange), 'done') : '',
    fail: (error) => sseEvent(encodeError(error), 'error'),
    heartbeat: () => SSE_COMMENT,
  };
}
