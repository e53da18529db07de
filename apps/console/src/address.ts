// Each page has an address in the fragment, so that it works behind any proxy and needs no route on the server.
import { useSyncExternalStore } from 'preact/compat';

export type Query = Readonly<Record<string, string | undefined>>;

export interface Address {
  /** Empty for the overview. */
  readonly page: string;
  /** The key, tenant or request that the page is about. */
  readonly name?: string;
  readonly query: Query;
}

export function queryText(query: Query): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] =>
    Boolean(entry[1]),
  );
  return given.length > 0 ? `?${new URLSearchParams(given).toString()}` : '';
}

export function linkTo(page: string, name?: string, query: Query = {}): string {
  return `#/${page}${name === undefined ? '' : `/${encodeURIComponent(name)}`}${queryText(query)}`;
}

export function go(...address: Parameters<typeof linkTo>): void {
  location.assign(linkTo(...address));
}

function subscribe(listener: () => void): () => void {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}

export function useAddress(): Address {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  const [, page = '', name, query] = /^#\/([^/?]*)(?:\/([^?]+))?(?:\?(.*))?/.exec(hash) ?? [];
  return {
    page,
    name: name && decoded(name),
    query: Object.fromEntries(new URLSearchParams(query)),
  };
}

/** Unlike `decodeURIComponent`, it does not throw on a link that was cut short. */
function decoded(text: string): string {
  return (
    new URLSearchParams(`name=${text.replaceAll('+', '%2B').replaceAll('&', '%26')}`).get('name') ??
    ''
  );
}
