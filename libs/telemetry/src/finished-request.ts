import type { IncomingHttpHeaders } from 'node:http';
import { isOutage, type Exchange, type GatewayError } from '#core';

export interface FinishedRequest {
  readonly exchange: Exchange;
  readonly api: string;
  /** A stream that failed midway has a 200 and an error. */
  readonly status: number;
  readonly error: GatewayError | undefined;
  readonly headers: IncomingHttpHeaders;
}

export const OUTCOMES = [
  'success',
  'fallback',
  'cached',
  'stale',
  'static',
  'rejected',
  'rate_limited',
  'unavailable',
  'interrupted',
  'cancelled',
  'error',
] as const;

export type RequestOutcome = (typeof OUTCOMES)[number];

export function outcomeOf({ exchange, error }: FinishedRequest): RequestOutcome {
  if (error) return exchange.spoken && isOutage(error) ? 'interrupted' : outcomeOfError(error);
  const { source = 'model', model } = exchange.outcome ?? {};
  if (source !== 'model') return source === 'cache' ? 'cached' : source;
  return model && exchange.fallbackReason(model) ? 'fallback' : 'success';
}

export function outcomeOfError(error: GatewayError): RequestOutcome {
  if (error.code === 'caller_left') return 'cancelled';
  if (error.code === 'stream_interrupted') return 'interrupted';
  if (error.status === 429 || error.code === 'overloaded') return 'rate_limited';
  if (isOutage(error)) return 'unavailable';
  return error.status < 500 ? 'rejected' : 'error';
}
