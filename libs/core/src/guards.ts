import type { Route } from '#config';
import type { Caller } from './caller.js';

/** A route's guards, for texts that are about to reach its models. */
export abstract class Guards {
  /** The texts as they may be sent, in their order. Rejects with a `GatewayError` if they may not. */
  abstract check(
    texts: readonly string[],
    route: Route,
    caller: Caller,
  ): Promise<readonly string[]>;
}
