import type { ApiKey } from '#config';

export interface Caller {
  /** Tells every caller from every other: its key or JWT issuer, and its user. Never a secret. */
  readonly id: string;
  /** Unset for a JWT caller, and where there is no auth. */
  readonly key?: ApiKey;
  /** A JWT's subject, or the end user whom a trusted key named. Untrusted text. */
  readonly user?: string;
  /** One of the config's tiers. Its limits apply to the user, or to the key where there is none. */
  readonly tier?: string;
  /** Untrusted text: it has limits only if the config lists it. */
  readonly tenant?: string;
}
