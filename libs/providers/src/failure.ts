import type { AttemptResult, ErrorText, GatewayError } from '#core';

/** Why a call failed, and the separate answers to: retry it? move on? blame the provider? */
export interface Failure {
  readonly result: Exclude<AttemptResult, 'success'>;
  /** In our own fixed words, so that it is safe to log. */
  readonly cause: string;
  readonly errorText?: ErrorText;
  /**
   * `if_blip`: at once where the model has been serving well, else after the other models.
   * `if_last`: only when no other model remains.
   */
  readonly retry: 'always' | 'if_blip' | 'if_last' | 'never';
  /** Counts against the breaker. */
  readonly blame: boolean;
  readonly retryAfterMs?: number;
  /** The account or the model is out of service, so the fleet should leave it alone this long. */
  readonly restMs?: number;
  /** The limit is on a feature that this request uses, so other requests are not held back. */
  readonly restsNobody?: boolean;
  /** Another key might not meet it. It holds for all that this key calls, or for this model alone. */
  readonly keyScope?: 'account' | 'model';
  /** The place of the key that now rests, where the provider has another that does not. */
  readonly spentKey?: number;
  /** The model refuses this request as such. With the result `caller_error`, no other model is asked. */
  readonly refusal?: GatewayError;
  /** The call may go through without this setting. */
  readonly refusedSetting?: string;
  /** Set when the fault is the gateway's own: what was thrown, for the log. */
  readonly own?: { readonly thrown: unknown };
}

export function providerFault(cause: string, retry: Failure['retry'] = 'always'): Failure {
  return { result: 'api_error', cause, retry, blame: true };
}

export function timedOut(cause: string): Failure {
  return { result: 'timeout', cause, retry: 'if_last', blame: true };
}

/** It says nothing of the provider, so it never counts on the breaker. */
export function ownFault(cause: string, thrown: unknown): Failure {
  return {
    result: 'api_error',
    cause: `the gateway's fault: ${cause}`,
    retry: 'if_last',
    blame: false,
    own: { thrown },
  };
}

/** The gateway itself ends the request, and no other model is asked. */
export function stopped(cause: string, refusal: GatewayError): Failure {
  return { result: 'cancelled', cause, retry: 'never', blame: false, refusal };
}
