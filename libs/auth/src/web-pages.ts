import type { IncomingHttpHeaders } from 'node:http';
import type { Config } from '#config';
import { GatewayError } from '#core';

const LOOPBACK = /^(localhost|[\w.-]+\.localhost|127(\.\d{1,3}){3}|\[::1\])\.?(:\d+)?$/i;
const WEB_SCHEME = /^https?:\/\//;

/**
 * Any page in the user's browser can send requests to loopback, and a keyless gateway would spend
 * the user's provider keys on them. Browsers say where such a request comes from. A page that points
 * its own name at 127.0.0.1 counts as the same site, but then shows that name in Host.
 */
export function refuseWebPages(
  headers: IncomingHttpHeaders,
  { auth: { open }, server }: Config,
): void {
  const { origin, host } = headers;
  const isNamed = origin !== undefined && server.corsOrigins.includes(origin);
  const foreignOrigin =
    origin !== undefined &&
    !(WEB_SCHEME.test(origin) && LOOPBACK.test(origin.replace(WEB_SCHEME, '')));
  if (!isNamed && (headers['sec-fetch-site'] === 'cross-site' || (foreignOrigin && !open))) {
    throw new GatewayError(
      'forbidden',
      'A gateway without keys does not serve web pages of other sites. Set auth.keys.',
    );
  }
  if (!open && host !== undefined && !LOOPBACK.test(host)) {
    throw new GatewayError(
      'forbidden',
      'A gateway without keys answers only as localhost. Set auth.keys, or auth.open: true.',
    );
  }
}
