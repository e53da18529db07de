import { hostname } from 'node:os';
import {
  NANOS_A_DOLLAR,
  type AttemptRecord,
  type Caller,
  type Exchange,
  type GatewayError,
} from '#core';
import type { RequestLine } from '../request-line.js';
import type { Shelf } from './shelves.js';
import { withoutPrompt } from './without-prompt.js';

/** The log line, and what only an operator with the admin key may see. */
export type RequestRecord = ReturnType<typeof decodeRecord>;

export type RecordedCall = ReturnType<typeof callOf>;
type Detail = ReturnType<typeof detailOf>;

const REPLICA = hostname();
/** The message of a 400, a 404 or a 413 may quote the request. */
const isInOwnWords = (status: number) => status === 401 || status === 429 || status >= 500;

/** `line` is the log line's JSON, which is stored as it is. */
export function encodeRecord(line: string, detail: Detail): string {
  return `[${Date.now()},${line},${JSON.stringify(detail)}]`;
}

export function decodeRecord(text: string) {
  const [endedAt, { requestId, ...line }, detail] = JSON.parse(text) as [
    number,
    RequestLine,
    Detail,
  ];
  const startedAt = new Date(endedAt - (line.durationMs ?? 0)).toISOString();
  return { id: requestId, startedAt, endedAt: new Date(endedAt).toISOString(), ...line, ...detail };
}

export function shelfOf({ status, outcome, failures }: RequestLine): Shelf {
  if (outcome === 'rate_limited' || outcome === 'rejected') return failures ? 'failed' : 'refused';
  const isPlain = outcome === 'success' || outcome === 'cached' || outcome === 'cancelled';
  const hasFailed = failures?.some(({ cause }) => cause !== 'cancelled') ?? status >= 500;
  return isPlain && !hasFailed ? 'served' : 'failed';
}

export function detailOf(caller?: Caller, error?: GatewayError, exchange?: Exchange) {
  const skipped = exchange?.routing.fallbacks ?? [];
  const scrubbed = new Map<string, string | undefined>();
  return {
    replica: REPLICA,
    user: caller?.user,
    tags: exchange?.labels.tags,
    message: error && isInOwnWords(error.status) ? error.message : undefined,
    fallbacks:
      skipped.length > 0
        ? skipped.map(({ model, reason }) => ({ model: model.id, reason }))
        : undefined,
    calls: exchange?.failover.attempts.map((call) => callOf(call, exchange, scrubbed)) ?? [],
  };
}

/** Its times count from the request's start. `scrubbed` spares a retry's same error a second search. */
function callOf(
  call: AttemptRecord,
  { startedAt }: Exchange,
  scrubbed: Map<string, string | undefined>,
) {
  const { model, reply, errorText, usage, firstOutputAt } = call;
  return {
    model: model.id,
    provider: model.provider.id,
    startMs: Math.round(call.startedAt - startedAt),
    firstTokenMs: firstOutputAt && Math.round(firstOutputAt - startedAt),
    endMs: Math.round(call.endedAt - startedAt),
    result: call.result,
    cause: call.cause,
    status: reply?.status,
    providerRequestId: reply?.requestId,
    error:
      errorText && scrubbed.getOrInsertComputed(errorText.text, () => withoutPrompt(errorText)),
    inputTokens: usage.inputTokens,
    outputTokens: usage.outputTokens,
    costUsd: call.costNanos / NANOS_A_DOLLAR,
  };
}
