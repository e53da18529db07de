// A request's one log line.
import { hash } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import {
  callerRequestIdOf,
  NANOS_A_DOLLAR,
  type Caller,
  type FinishedRequest,
  type GatewayError,
} from '#core';
import { outcomeOfError, type RequestOutcome } from './finished-request.js';

/** A request that was refused before its route was known. */
export interface RefusedRequest {
  readonly id: string;
  readonly api: string;
  readonly error: GatewayError;
  readonly headers: IncomingHttpHeaders;
  /** Unset if it was not let in. */
  readonly caller?: Caller;
}

type FullLine = ReturnType<typeof lineOf>;
export type RequestLine = Pick<FullLine, 'requestId' | 'api' | 'status' | 'outcome'> &
  Partial<FullLine>;

/** An id that a system made, as opposed to an email address or a person's name with spaces. */
const OPAQUE_ID = /^[\w.:|-]{1,64}$/;

export function lineOf(
  { exchange, api, status, error }: FinishedRequest,
  outcome: RequestOutcome,
  durationMs: number,
  traceId: string | undefined,
) {
  const { caller, failover } = exchange;
  const model = exchange.outcome?.model;
  const { usage, costNanos } = failover.charged;
  const failed = failover.attempts.filter(({ cause }) => cause);
  const firstOutputAt = failover.attempts.find(
    (call) => call.firstOutputAt !== undefined,
  )?.firstOutputAt;
  return {
    requestId: exchange.id,
    callerRequestId: exchange.labels.callerRequestId,
    traceId,
    api,
    route: exchange.route.id,
    asked: exchange.request.route === exchange.route.id ? undefined : exchange.request.route,
    key: caller.key?.name,
    tenant: caller.tenant,
    user: loggedUserOf(caller),
    status,
    outcome,
    error: error?.code,
    limit: exchange.limits.refusal,
    model: model?.id,
    attempts: failover.calls,
    fallbackReason: exchange.routing.fallbackReason(model),
    failures:
      failed.length > 0
        ? failed.map(({ model, cause }) => ({ model: model.id, cause }))
        : undefined,
    noFallback: failover.noFallback,
    resumed: exchange.outcome?.resumed,
    memoryLost: exchange.conversation.memoryLost || undefined,
    inputTokens: usage.inputTokens,
    outputTokens: usage.outputTokens,
    costUsd: costNanos / NANOS_A_DOLLAR,
    firstTokenMs: firstOutputAt && Math.round(firstOutputAt - exchange.startedAt),
    durationMs: Math.round(durationMs),
  };
}

export function lineOfRefusal({ id, api, error, headers, caller }: RefusedRequest): RequestLine {
  return {
    requestId: id,
    callerRequestId: callerRequestIdOf(headers),
    api,
    key: caller?.key?.name,
    tenant: caller?.tenant,
    user: caller && loggedUserOf(caller),
    status: error.status,
    outcome: outcomeOfError(error),
    error: error.code,
  };
}

function loggedUserOf({ user }: Caller): string | undefined {
  if (user === undefined || OPAQUE_ID.test(user)) return user;
  return `sha256:${hash('sha256', user).slice(0, 16)}`;
}
