import type { IncomingMessage } from 'node:http';
import { unescape } from 'node:querystring';
import { usualPathOf } from '#protocol';

const routesInPaths = new WeakMap<IncomingMessage, string>();

/** Gives each operation one path in the router, however its caller spells it. */
export function rewriteUrl(request: IncomingMessage): string {
  const { url = '' } = request;
  const usual = url.startsWith('/v1/') ? undefined : usualPathOf(url);
  if (usual?.deployment !== undefined) routesInPaths.set(request, unescape(usual.deployment));
  return usual?.url ?? url;
}

/** It wins over the body's `model`. */
export function routeInPathOf(request: IncomingMessage): string | undefined {
  return routesInPaths.get(request);
}
