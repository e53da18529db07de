import type { IncomingHttpHeaders } from 'node:http';
import type { ApiKey, Config } from '#config';
import { invalidRequest, type Caller } from '#core';

export const LONGEST_NAME = 256;

export const ANONYMOUS: Caller = { id: 'anonymous' };

/** The name is quoted, so that no key and user can spell the id of another pair. */
export function callerOfKey(key: ApiKey): Caller {
  return { id: `key:${JSON.stringify(key.name)}`, key, tier: key.tier, tenant: key.tenant };
}

/** A named user's tier, in any letter case. Missing or unknown means `free`. */
export function tierNamed(name: unknown, { tiers }: Config): string {
  const tier = typeof name === 'string' ? name.toLowerCase() : '';
  return tiers.has(tier) ? tier : 'free';
}

/** Adds the user and tenant that the headers name, for a caller who is trusted to name them. */
export function onBehalfOf(caller: Caller, headers: IncomingHttpHeaders, config: Config): Caller {
  const user = nameIn(headers, 'x-user-id');
  const tenant = caller.tenant ?? nameIn(headers, 'x-tenant-id');
  if (user === undefined) return tenant === caller.tenant ? caller : { ...caller, tenant };
  const tier = tierNamed(nameIn(headers, 'x-user-tier'), config);
  return { id: `${caller.id}:${user}`, key: caller.key, user, tier, tenant };
}

function nameIn(headers: IncomingHttpHeaders, header: string): string | undefined {
  const name = headers[header];
  if (!name || typeof name !== 'string') return undefined;
  if (name.length <= LONGEST_NAME) return name;
  throw invalidRequest(`The ${header} header is longer than ${LONGEST_NAME} characters.`, header);
}
