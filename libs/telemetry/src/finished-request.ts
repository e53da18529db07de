import type { IncomingHttpHeaders } from 'node:http';
import type { Exchange, GatewayError } from '#core';

export interface FinishedRequest {
  readonly exchange: Exchange;
  readonly api: string;
  /** A stream that failed midway has a 200 and an error. */
  readonly status: number;
  readonly error: GatewayError | undefined;
  readonly headers: IncomingHttpHeaders;
}

export type RequestOutcome =
  | 'success'
  | 'fallback'
  | 'cached'
  | 'stale'
  | 'static'
  | 'rejected'
  | 'rate_limited'
  | 'unavailable'
  | 'interrupted'
  | 'cancelled'
  | 'error';

export function outcomeOf({ exchange, error }: FinishedRequest): RequestOutcome {
  if (error && exchange.refusal) return error.status === 400 ? 'rejected' : 'rate_limited';
  if (error) return exchange.spoken && error.status >= 500 ? 'interrupted' : outcomeOfError(error);
  const { source = 'model', model } = exchange.outcome ?? {};
  if (source !== 'model') return source === 'cache' ? 'cached' : source;
  return model && exchange.fallbackReason(model) ? 'fallback' : 'success';
}

export function outcomeOfError(error: GatewayError): RequestOutcome {
  if (error.code === 'caller_left') return 'cancelled';
  if (error.status === 429) return 'rate_limited';
  if (error.status === 503 || error.status === 504) return 'unavailable';
  return error.status < 500 ? 'rejected' : 'error';
}
