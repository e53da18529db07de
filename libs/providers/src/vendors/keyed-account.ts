import type { Endpoint } from '#protocol';
import type { Account, Headers } from '../vendor.js';

interface Options {
  readonly baseUrl: string;
  readonly paths: Partial<Record<Endpoint, string>>;
  readonly apiKey: string | undefined;
  readonly headers?: Headers;
}

/** An account with a fixed path for each endpoint, and a bearer key if it has one. */
export function keyedAccount({ baseUrl, paths, apiKey, headers }: Options): Account {
  return {
    url: ({ endpoint }) => paths[endpoint] && urlUnder(baseUrl, paths[endpoint]),
    headers: { ...headers, ...(apiKey !== undefined && { authorization: `Bearer ${apiKey}` }) },
  };
}

/** A query of the base URL is kept. */
export function urlUnder(baseUrl: string, path: string): string {
  const url = new URL(baseUrl);
  url.pathname = url.pathname.replace(/\/+$/, '') + path;
  return url.href;
}

/** A model's name as one segment of a path, whatever a caller has put in it. */
export function segmentOf(name: string): string {
  return encodeURIComponent(name).replaceAll('%40', '@');
}
