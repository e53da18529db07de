// What follows from each kind of error.
import { GatewayError, type ErrorCode } from '#core';
import {
  AFFORDABLE_CAP,
  CALLERS_STREAM_OPTIONS,
  TOOLS_ON_CHAT,
  type ProviderCall,
} from '#protocol';
import { providerFault, type Failure } from './failure.js';
import { namesField } from './named-field.js';
import { refusedSettingIn } from './named-setting.js';
import type { ErrorKind, ProviderError } from './vendor.js';

/** Someone has to replace a key or pay a bill, and until then one call this often is enough. */
const ACCOUNT_REST_MS = 30_000;
const DAILY_LIMIT_REST_MS = 600_000;

export function decide(kind: ErrorKind, error: ProviderError, call: ProviderCall): Failure {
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
      return { ...neutral, result: 'rate_limited', retry: 'if_blip', keyScope: 'model' };
    case 'queue_full':
      return { ...neutral, result: 'rate_limited', retry: 'if_blip' };
    case 'feature_rate_limit':
      return { ...neutral, result: 'rate_limited', retry: 'if_last', restsNobody: true };
    case 'bad_key':
    case 'account_disabled':
    case 'no_credit':
      return { ...neutral, result: 'api_error', restMs: ACCOUNT_REST_MS, keyScope: 'account' };
    case 'daily_limit':
      return { ...neutral, result: 'api_error', restMs: DAILY_LIMIT_REST_MS, keyScope: 'model' };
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
      return { ...neutral, result: 'unsupported', refusal: refusalOf('unsupported', error) };
    case 'lacks_feature':
      return {
        ...neutral,
        result: 'unsupported',
        refusal: refusalOf('unsupported', error),
        refusedSetting: call.ruleBehind?.(error.message),
      };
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
  if (!call.passThrough || call.refusesAlone) return 'unsupported';
  const isCallers = kind !== 'bad_request' || namesField(error, call.callersBody);
  return isCallers ? 'caller_error' : 'api_error';
}

function refusedSettingOf(
  kind: ErrorKind,
  error: ProviderError,
  call: ProviderCall,
): string | undefined {
  if (kind === 'tools_need_responses') return TOOLS_ON_CHAT;
  if (kind === 'foreign_state') return call.issuedState;
  const setting = call.ruleBehind?.(error.message, error.param) ?? refusedSettingIn(error);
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

/** The caller made the name up, so it tells nothing of the models that others name. */
export function unknownName({ status }: ProviderError): Failure {
  const refusal = new GatewayError(
    'model_not_found',
    'No provider of this route has a model of that name.',
    { param: 'model' },
  );
  return {
    result: 'unsupported',
    cause: `no such model (${status})`,
    retry: 'never',
    blame: false,
    refusal,
  };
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
