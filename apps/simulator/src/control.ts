import type { IncomingMessage } from 'node:http';
import { parseScript } from './behaviour.js';
import type { Providers } from './provider.js';
import { JSON_TYPE, type JsonReply } from './wire.js';

/** Switches behaviours and reads counts. The call log holds keys and prompts, so it is not served. */
export function control(
  providers: Providers,
  name: string | undefined,
  { method, headers }: IncomingMessage,
  body: string,
): JsonReply {
  if (method === 'PUT' && name) {
    // A web page cannot send this type to another origin without a preflight, which fails here.
    if (!headers['content-type']?.startsWith(JSON_TYPE)) {
      return [415, { error: `Send the behaviour as ${JSON_TYPE}.` }];
    }
    try {
      providers.named(name).follow(parseScript(JSON.parse(body)));
    } catch (error) {
      return [400, { error: (error as Error).message }];
    }
  } else if (method === 'DELETE') {
    providers.heal(name);
  } else if (method !== 'GET') {
    return [405, { error: 'GET reads, PUT scripts one provider, and DELETE heals.' }];
  }

  if (name) return [200, providers.named(name).status];
  return [200, Object.fromEntries(providers.all.map((one) => [one.name, one.status]))];
}
