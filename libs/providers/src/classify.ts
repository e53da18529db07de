// Reads a provider's error, and has its vendor say what kind it is.
import type { Model } from '#config';
import {
  readErrorBody,
  RESPONSES_API,
  STORED_IDS,
  type ErrorBody,
  type ProviderCall,
} from '#protocol';
import { decide, unknownName } from './decide.js';
import { ownFault, providerFault, timedOut, type Failure } from './failure.js';
import { quotesCaller } from './named-field.js';
import { redact } from './redact.js';
import { retryAfterMs, type ReplyHeaders } from './reply-headers.js';
import type { ErrorKind, Headers, ProviderError } from './vendor.js';
import { vendorOf } from './vendor-list.js';

const BYTES_A_TOKEN = 4;

/** An error inside a 200 has no status of its own, only a number for its code, or these words. */
const STATUS_BY_WORD: readonly [RegExp, number][] = [
  [/rate_limit|slow_down|too_many_requests|^RateLimitReached$/, 429],
  [/overloaded|unavailable|no_capacity/, 503],
  [/^authentication_error$|^invalid_api_key$/, 401],
  [/^invalid_request_error$|^request_too_large$|^BadRequestError$/, 400],
];

/** A few words on one line, as opposed to a proxy's page. */
const PLAIN_REASON = /^[^<{[\n][^\n]*$/;

const ACCOUNT_FAULTS: readonly ErrorKind[] = ['bad_key', 'no_credit', 'account_disabled'];
const DENIALS: readonly ErrorKind[] = ['no_such_model', 'forbidden', 'not_found'];

/** This replica has run out of something, or made a call that undici will not send. */
const OWN_ERROR_CODES =
  /^(EMFILE|ENFILE|ENOMEM|ENOBUFS|EADDRNOTAVAIL|EBUSY|EAI_MEMORY|UND_ERR_INVALID_ARG)$/;

export interface ErrorReply {
  readonly status: number;
  readonly headers: ReplyHeaders;
  readonly body: string;
}

/** `authorization` is what the call carried beyond the provider's key. */
export function classifyReply(
  model: Model,
  call: ProviderCall,
  reply: ErrorReply,
  authorization: Headers = {},
): Failure {
  const { provider, api } = model;
  const inside200 = reply.status < 300;
  const body = readErrorBody(reply.body) ?? (inside200 ? undefined : plainReasonOf(reply.body));
  if (inside200 && !body) return providerFault('unreadable answer');
  const vendor = vendorOf(model);
  const [named = ''] = String(reply.headers[vendor.errorTypeHeader ?? ''] ?? '').split(':');
  const { type = named, code = '', detailCode = '', message = '', param = '', quota } = body ?? {};
  const status = inside200 ? statusOf(type, code) : reply.status;
  const given = {
    status,
    type,
    code,
    detailCode,
    message,
    param,
    quota,
    sentTokens: tokensIn(call),
  };

  let kind = vendor.classify(given);
  if (ACCOUNT_FAULTS.includes(kind) && quotesCaller(given, call.callersBody)) kind = 'bad_request';
  if (isTiersOwnLimit(kind, call)) kind = 'feature_rate_limit';
  const error = { ...given, message: redact(message, provider, authorization) };
  // A page from a proxy gives the caller nothing to act on, unless that the request was too large.
  const decided: Failure =
    !body && kind === 'bad_request' && status !== 413
      ? { ...providerFault(`status ${status} from a proxy`, 'never'), blame: false }
      : model.isNamedByCaller && kind === 'no_such_model'
        ? unknownName(error)
        : decide(kind, error, call);
  const failure = { ...decided, errorText: { text: error.message, sentBody: call.body } };
  // A server may speak the API and store nothing.
  if (kind === 'not_found' && call.issuedState === STORED_IDS) {
    return { ...failure, refusedSetting: STORED_IDS };
  }
  // The config did not choose this API, so the model may yet answer on the other.
  if (!api && mayLackResponses(kind, error, call)) {
    return { ...failure, refusedSetting: RESPONSES_API };
  }
  if (body?.retryDelay) return withAdvice(failure, { 'retry-after': body.retryDelay });
  return inside200 ? failure : withAdvice(failure, reply.headers);
}

/**
 * Fast mode has limits of its own, and flex gets only what capacity is spare, so neither tells of other requests.
 * https://github.com/alemtani/vorpal/issues/76
 */
function isTiersOwnLimit(kind: ErrorKind, { priceOptions }: ProviderCall): boolean {
  const tier = priceOptions?.serviceTier;
  return kind === 'rate_limit' ? tier !== undefined : kind === 'overload' && tier === 'flex';
}

function tokensIn({ body }: ProviderCall): number {
  return [body].flat().reduce((sum, piece) => sum + piece.length, 0) / BYTES_A_TOKEN;
}

function plainReasonOf(text: string): ErrorBody | undefined {
  const message = text.trim();
  return PLAIN_REASON.test(message) ? { message } : undefined;
}

function mayLackResponses(
  kind: ErrorKind,
  { status, param }: ProviderError,
  call: ProviderCall,
): boolean {
  if (call.endpoint !== 'responses' && call.endpoint !== 'compaction') return false;
  if (!call.passThrough) return DENIALS.includes(kind);
  return (kind === 'not_found' && !param) || status === 405;
}

export function classifyNetworkError(error: Error): Failure {
  const { code } = error as NodeJS.ErrnoException;
  if (code === 'UND_ERR_CONNECT_TIMEOUT') return timedOut('connect timeout');
  if (code && OWN_ERROR_CODES.test(code)) return ownFault(code, error);
  return providerFault(`connection failed (${code ?? error.name})`);
}

function withAdvice(failure: Failure, headers: ReplyHeaders): Failure {
  const advice = headers['x-should-retry'];
  if (failure.refusal ?? failure.restMs) return failure;
  const waitMs = retryAfterMs(headers);
  const invited = advice === 'true' || (waitMs !== undefined && failure.retry !== 'never');
  const retry = advice === 'false' ? 'never' : invited ? 'always' : failure.retry;
  return { ...failure, retry, retryAfterMs: waitMs };
}

function statusOf(type: string, code: string): number {
  if (/^[45]\d\d$/.test(code)) return Number(code);
  return STATUS_BY_WORD.find(([word]) => word.test(code) || word.test(type))?.[1] ?? 500;
}
