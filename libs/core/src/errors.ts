const STATUS = {
  invalid_request: 400,
  context_length_exceeded: 400,
  unsupported: 400,
  /** One of the route's guards refuses what the request holds. */
  blocked: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  model_not_found: 404,
  /** The admin API cannot make this change as things stand. */
  conflict: 409,
  body_too_large: 413,
  unsupported_media_type: 415,
  upgrade_required: 426,
  rate_limit_exceeded: 429,
  insufficient_quota: 429,
  /** Never seen by a caller, who has gone by then; it marks the log line. */
  caller_left: 499,
  internal: 500,
  /** An answer broke off after part of it had been sent. */
  stream_interrupted: 502,
  /** The model kept calling the gateway's tools and never answered. */
  too_many_tool_rounds: 502,
  /** The global limit is spent, or the replica lacks something that the request needs, such as Redis. */
  overloaded: 503,
  no_model_available: 503,
  timeout: 504,
} as const;

export type ErrorCode = keyof typeof STATUS;

export interface ErrorDetails {
  /** The request field at fault. */
  readonly param?: string;
  readonly retryAfterMs?: number;
  /** A provider's own code and status, when its refusal is handed to the caller. */
  readonly providerCode?: string;
  readonly status?: number;
}

/**
 * Every refusal and failure that a caller can be told of. The message may quote the request's field
 * names, or a provider's reason for a 400, so it goes to the caller and never to a log.
 */
export class GatewayError extends Error {
  readonly status: number;

  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly details: ErrorDetails = {},
  ) {
    // These are answers, not bugs, and a stack trace would be most of a refusal's cost.
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 0;
    super(message);
    Error.stackTraceLimit = stackTraceLimit;
    this.status = details.status ?? STATUS[code];
  }

  /** Whole seconds, rounded up so that a caller who waits this long is not early. */
  get retryAfterSeconds(): number | undefined {
    const { retryAfterMs } = this.details;
    return retryAfterMs === undefined ? undefined : Math.max(1, Math.ceil(retryAfterMs / 1000));
  }
}

export function invalidRequest(message: string, param?: string): GatewayError {
  return new GatewayError('invalid_request', message, { param });
}

/** For a state that soon passes, or that another replica may not be in. */
export function unavailable(message: string): GatewayError {
  return new GatewayError('overloaded', message, { retryAfterMs: 1000 });
}

/** No model answered, through no fault of the caller's: a stale or static answer may stand in. */
export function isOutage(error: unknown): boolean {
  return (
    error instanceof GatewayError &&
    (error.code === 'no_model_available' || error.code === 'timeout')
  );
}
