import type { Provider } from '#config';
import type { Endpoint } from '#protocol';
import { NO_KEY, type Fetch } from './adapters/adapter.js';
import { ADAPTERS } from './adapters/adapters.js';

/** Where a call goes, and the headers that it carries. */
export interface Address {
  readonly origin: string;
  readonly path: string;
  readonly headers: Readonly<Record<string, string>>;
}

export type Addresses = ReadonlyMap<Endpoint, Address>;

/** The SDK's report on its own platform and retries, which would be untrue of our calls. */
const SDK_TELEMETRY = 'x-stainless-';

/**
 * Has the provider's SDK start one call to each endpoint, into a `fetch` that only takes notes.
 * Nothing in a URL or its headers differs between calls, and building them anew through the SDK's
 * `Headers`, `Request` and `Response` objects would double the gateway's CPU for a request.
 */
export async function learnAddresses(provider: Provider): Promise<Addresses> {
  const [baseUrl, query] = provider.baseUrl?.split('?') ?? [];
  let noted: Request | undefined;
  const fetch: Fetch = (url, init) => {
    noted = new Request(url, { headers: init?.headers });
    return Promise.reject(new Error('Only the address was wanted.'));
  };
  const calls = withoutEnvironment(() =>
    ADAPTERS[provider.type].connect({ ...provider, baseUrl }, fetch),
  );

  const addresses = new Map<Endpoint, Address>();
  for (const [endpoint, start] of Object.entries(calls)) {
    await start().catch(() => undefined);
    if (noted) addresses.set(endpoint as Endpoint, addressOf(noted, provider, query));
    noted = undefined;
  }
  return addresses;
}

function addressOf(request: Request, provider: Provider, query: string | undefined): Address {
  const { origin, pathname } = new URL(request.url);
  const headers = new Headers(request.headers);
  for (const [name, value] of request.headers) {
    if (name.startsWith(SDK_TELEMETRY) || value.endsWith(NO_KEY)) headers.delete(name);
  }
  for (const [name, value] of Object.entries(provider.headers)) headers.set(name, value);
  return {
    origin,
    path: query ? `${pathname}?${query}` : pathname,
    headers: Object.fromEntries(headers),
  };
}

/** The SDKs read keys, URLs and headers from the environment: Qwen would be sent OpenAI's. */
function withoutEnvironment<T>(construct: () => T): T {
  const { env } = process;
  process.env = {};
  try {
    return construct();
  } finally {
    process.env = env;
  }
}
