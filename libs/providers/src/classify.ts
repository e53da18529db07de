// The one place where a provider's error becomes a decision.
import type { Model } from '#config';
import { GatewayError, type ErrorCode } from '#core';
import {
  AFFORDABLE_CAP,
  CALLERS_STREAM_OPTIONS,
  readErrorBody,
  RESPONSES_API,
  STORED_IDS,
  TOOLS_ON_CHAT,
  type ErrorBody,
  type ProviderCall,
} from '#protocol';
import { ownFault, providerFault, timedOut, type Failure } from './failure.js';
import { namesField, quotesCaller } from './named-field.js';
import { redact } from './redact.js';
import { retryAfterMs, type ReplyHeaders } from './reply-headers.js';
import type { ErrorKind, Headers, ProviderError } from './vendor.js';
import { vendorOf } from './vendor-list.js';

/** Someone has to replace a key or pay a bill, and until then one call this often is enough. */
const ACCOUNT_REST_MS = 30_000;

/** An error inside a 200 has no status of its own, only a number for its code, or these words. */
const STATUS_BY_WORD: readonly [RegExp, number][] = [
  [/rate_limit|slow_down/, 429],
  [/overloaded|unavailable/, 503],
  [/^authentication_error$|^invalid_api_key$/, 401],
  [/^invalid_request_error$|^request_too_large$|^BadRequestError$/, 400],
];

const SETTINGS =
  /\b(temperature|top_p|top_k|seed|(frequency|presence)_penalty|max_tokens|max_completion_tokens|stream_options|stop|reasoning[._]effort)\b/;
const REFUSES_SETTING =
  /unsupported (parameter|value)|unrecognized request argument|is deprecated|not (supported|permitted)|not support parameter|^\W?reasoning_effort\W+(must be|Input should be|is not enabled)/i;

/** A few words on one line, as opposed to a proxy's page. */
const PLAIN_REASON = /^[^<{[\n][^\n]*$/;

const ACCOUNT_FAULTS: readonly ErrorKind[] = ['bad_key', 'no_credit', 'account_disabled'];
const DENIALS: readonly ErrorKind[] = ['no_such_model', 'forbidden', 'not_found'];

const CAP_NAME = /\bmax_(completion_|output_)?tokens\b/;
const TOO_HIGH = /too large|at most|less than|exceed|maximum|range/i;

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
  const { type = '', code = '', detailCode = '', message = '', param = '' } = body ?? {};
  const status = inside200 ? statusOf(type, code) : reply.status;
  const given = { status, type, code, detailCode, message, param };

  let kind = vendorOf(model).classify(given);
  if (ACCOUNT_FAULTS.includes(kind) && quotesCaller(given, call.callersBody)) kind = 'bad_request';
  const error = { ...given, message: redact(message, provider, authorization) };
  // A page from a proxy gives the caller nothing to act on, unless that the request was too large.
  const failure: Failure =
    !body && kind === 'bad_request' && status !== 413
      ? { ...providerFault(`status ${status} from a proxy`, 'never'), blame: false }
      : decide(kind, error, call);
  // A server may speak the API and store nothing.
  if (kind === 'not_found' && call.issuedState === STORED_IDS) {
    return { ...failure, refusedSetting: STORED_IDS };
  }
  // The config did not choose this API, so the model may yet answer on the other.
  if (!api && mayLackResponses(kind, error, call)) {
    return { ...failure, refusedSetting: RESPONSES_API };
  }
  return inside200 ? failure : withAdvice(failure, reply.headers);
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

function decide(kind: ErrorKind, error: ProviderError, call: ProviderCall): Failure {
  const cause = `${kind.replaceAll('_', ' ')} (${error.status})`;
  const neutral = { cause, blame: false, retry: 'never' } as const;
  switch (kind) {
    case 'server_error':
      return providerFault(cause, error.status >= 400 ? 'always' : 'never');
    case 'overload':
      return providerFault(cause, 'if_blip');
    case 'conflict':
      return { ...neutral, result: 'api_error', retry: 'always' };
    case 'rate_limit':
    case 'queue_full':
      return { ...neutral, result: 'rate_limited', retry: 'if_blip' };
    case 'feature_rate_limit':
      return { ...neutral, result: 'rate_limited', retry: 'if_last', restsNobody: true };
    case 'bad_key':
    case 'account_disabled':
    case 'no_credit':
      return { ...neutral, result: 'api_error', restMs: ACCOUNT_REST_MS };
    case 'no_such_model':
    case 'forbidden':
    case 'not_found':
      return decideDenial(kind, error, call, cause);
    case 'context_length':
      return {
        ...neutral,
        result: 'context_length',
        refusal: refusalOf('context_length_exceeded', error),
        // Some servers count the cap against the window, and fit their own to what is left.
        refusedSetting:
          call.affordableCap === undefined ? call.ruleBehind?.(error.message) : AFFORDABLE_CAP,
      };
    case 'bad_output':
      return { ...neutral, result: 'api_error', retry: 'if_last' };
    case 'over_limit_alone':
    case 'lacks_feature':
      return { ...neutral, result: 'unsupported', refusal: refusalOf('unsupported', error) };
    case 'content_filter':
      return { ...neutral, result: 'caller_error', refusal: refusalOf('invalid_request', error) };
    case 'tools_need_responses':
    case 'foreign_state':
    case 'request_at_fault':
    case 'bad_request':
      return {
        ...neutral,
        result: resultOfRefusal(kind, error, call),
        refusal: refusalOf('invalid_request', error),
        refusedSetting: refusedSettingOf(kind, error, call),
      };
  }
}

/** Nobody knows every provider's wording, so a refusal is the caller's only where it says so. */
function resultOfRefusal(
  kind: ErrorKind,
  error: ProviderError,
  call: ProviderCall,
): Failure['result'] {
  // Where we translated the request, the fault may be ours, and another model may take it.
  if (!call.passThrough) return 'unsupported';
  const isCallers = kind !== 'bad_request' || namesField(error, call.callersBody);
  return isCallers ? 'caller_error' : 'api_error';
}

function refusedSettingOf(
  kind: ErrorKind,
  { message, param }: ProviderError,
  call: ProviderCall,
): string | undefined {
  if (kind === 'tools_need_responses') return TOOLS_ON_CHAT;
  if (kind === 'foreign_state') return call.issuedState;
  const namesCap = call.affordableCap !== undefined && CAP_NAME.test(param || message);
  if (namesCap && TOO_HIGH.test(message)) return AFFORDABLE_CAP;
  const rule = call.ruleBehind?.(message);
  if (rule !== undefined || !REFUSES_SETTING.test(message)) return rule;
  // xAI names a setting in camel case: https://github.com/BerriAI/litellm/pull/16265
  const named = (param || message).replace(
    /(?<=[a-z])[A-Z]/g,
    (letter) => `_${letter.toLowerCase()}`,
  );
  const setting = SETTINGS.exec(named)?.[1];
  // The caller's options go first. Without ours there would be no usage to charge.
  return setting === 'stream_options' && call.hasCallersStreamOptions
    ? CALLERS_STREAM_OPTIONS
    : setting;
}

/** A 403 or 404 can be about the model, about the endpoint or about one request. */
function decideDenial(
  kind: ErrorKind,
  error: ProviderError,
  call: ProviderCall,
  cause: string,
): Failure {
  const neutral = { cause, blame: false, retry: 'never' } as const;
  if (kind === 'not_found' && call.passThrough && error.param && error.param !== 'model') {
    return { ...neutral, result: 'caller_error', refusal: refusalOf('invalid_request', error) };
  }
  // The caller chose this endpoint, and a model that lacks it may be fine for everyone else.
  if (call.endpoint !== 'chat') {
    const message = `The model does not serve the ${call.endpoint} API.`;
    const refusal = kind === 'not_found' ? new GatewayError('unsupported', message) : undefined;
    return { ...neutral, result: refusal ? 'unsupported' : 'api_error', refusal };
  }
  if (kind === 'no_such_model') return { ...neutral, result: 'api_error', restMs: ACCOUNT_REST_MS };
  // A firewall's 403 can follow from one prompt, so it takes the model from nobody else.
  return { ...neutral, result: 'api_error' };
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

function refusalOf(code: ErrorCode, error: ProviderError): GatewayError {
  return new GatewayError(
    code,
    error.message || `The provider refused the request (${error.status}).`,
    {
      param: error.param || undefined,
      providerCode: code === 'invalid_request' ? error.code || undefined : undefined,
      status: error.status === 413 && code === 'invalid_request' ? 413 : undefined,
    },
  );
}
