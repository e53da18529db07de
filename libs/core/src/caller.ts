import type { ApiKey } from '#config';

export interface Caller {
  /** Tells every caller from every other: its key or JWT issuer, its user and its tenant. Never a secret. */
  readonly id: string;
  /** The same without the tenant, which is how format v1 names a caller's sessions and spend. */
  readonly userId: string;
  /** Its key, or its JWT's subject. Callers who share one are related, and share their room. */
  readonly credentialId: string;
  /** Unset for a JWT caller, and where there is no auth. */
  readonly key?: ApiKey;
  /** A JWT's subject, or the end user whom a trusted key named. Untrusted text. */
  readonly user?: string;
  /** One of the config's tiers. Its limits apply to the user, or to the key where there is none. */
  readonly tier?: string;
  /** Untrusted text: it has limits only if the config lists it. */
  readonly tenant?: string;
  /** The ids of the routes that it may use. Unset means all. */
  readonly routes?: readonly string[];
}

/** The ids that tell whose share something counts against. */
export type Holder = Pick<Caller, 'id' | 'userId' | 'credentialId'>;
