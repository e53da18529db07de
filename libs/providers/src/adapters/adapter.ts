import type { Provider } from '#config';
import type { Endpoint } from '#protocol';

export type Fetch = (url: string | URL | Request, init?: RequestInit) => Promise<Response>;

/** A provider's error, from a response or from inside a stream. */
export interface ProviderError {
  readonly status: number;
  readonly type: string;
  readonly code: string;
  readonly detailCode: string;
  readonly message: string;
  readonly param: string;
}

export type ErrorKind =
  | 'bad_key'
  | 'no_credit'
  | 'no_such_model'
  | 'forbidden'
  | 'not_found'
  | 'rate_limit'
  | 'over_rate_limit_alone'
  | 'overload'
  | 'queue_full'
  | 'conflict'
  | 'server_error'
  | 'context_length'
  | 'content_filter'
  | 'lacks_feature'
  | 'bad_request';

/** The names of a provider's headers that tell how much of one quota is left. */
export interface QuotaHeaders {
  readonly limit: string;
  readonly remaining: string;
  readonly reset: string;
}

/** What is particular to one type of provider. */
export interface Adapter {
  /**
   * Makes the official SDK's client, which settles the URLs, the auth and the API version, and
   * gives a way to start a call to each endpoint through `fetch`.
   */
  connect(provider: Provider, fetch: Fetch): Partial<Record<Endpoint, () => Promise<unknown>>>;
  /**
   * Patterns that can rest a model are anchored, since a 400 may quote the caller's own text, and
   * no caller may take a model away from the others.
   */
  kindOf(error: ProviderError): ErrorKind;
  readonly quotas: readonly QuotaHeaders[];
}

/** The SDKs refuse to start without a key. The header that this one ends up in is removed again. */
export const NO_KEY = 'seawall-no-key';
