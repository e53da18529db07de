import type { IncomingMessage } from 'node:http';
import { unescape } from 'node:querystring';
import { generatePathOf, usualPathOf, type Envelope } from '#protocol';

const envelopes = new WeakMap<IncomingMessage, Envelope>();
const EMPTY: Envelope = {};

/** Gives each operation one path in the router, however its caller spells it. */
export function rewriteUrl(request: IncomingMessage): string {
  const { url = '' } = request;
  if (url.startsWith('/v1/') && !url.startsWith('/v1/models/')) return url;
  const usual: (Envelope & { url: string }) | undefined = generatePathOf(url) ?? usualPathOf(url);
  if (usual?.route !== undefined) {
    envelopes.set(request, { route: unescape(usual.route), query: usual.query });
  }
  return usual?.url ?? url;
}

/** What the URL said before it was rewritten. Its route wins over the body's `model`. */
export function envelopeOf(request: IncomingMessage): Envelope {
  return envelopes.get(request) ?? EMPTY;
}
