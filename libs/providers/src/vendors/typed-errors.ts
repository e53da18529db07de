import type { ErrorKind } from '../vendor.js';

type ErrorClass = abstract new (...args: never[]) => Error;

/** The OpenAI and Anthropic SDKs have the same family of errors. */
interface Sdk {
  readonly APIError: {
    generate(status: number, body: undefined, message: string, headers: Headers): Error;
  };
  readonly AuthenticationError: ErrorClass;
  readonly PermissionDeniedError: ErrorClass;
  readonly NotFoundError: ErrorClass;
  readonly ConflictError: ErrorClass;
  readonly RateLimitError: ErrorClass;
}

/** What a status means, going by the typed error that the provider's own SDK raises for it. */
export function kindByStatus(sdk: Sdk, status: number): ErrorKind {
  const error = sdk.APIError.generate(status, undefined, '', new Headers());
  const is = (errorClass: ErrorClass): boolean => error instanceof errorClass;
  if (is(sdk.AuthenticationError)) return 'bad_key';
  if (is(sdk.PermissionDeniedError)) return 'forbidden';
  if (is(sdk.NotFoundError)) return 'not_found';
  if (is(sdk.ConflictError)) return 'conflict';
  if (is(sdk.RateLimitError)) return 'rate_limit';
  // The SDKs have no class for these.
  if (status === 402) return 'no_credit';
  return status === 503 || status === 529 ? 'overload' : kindOfOtherStatus(status);
}

const USUAL_KINDS = new Map<number, ErrorKind>([
  [401, 'bad_key'],
  [402, 'no_credit'],
  [403, 'forbidden'],
  [404, 'not_found'],
  [429, 'rate_limit'],
  [503, 'overload'],
]);

/** For a provider whose SDK has no such family. */
export function usualKindOf(status: number): ErrorKind {
  return USUAL_KINDS.get(status) ?? kindOfOtherStatus(status);
}

function kindOfOtherStatus(status: number): ErrorKind {
  return status >= 400 && status < 500 && status !== 408 ? 'bad_request' : 'server_error';
}
