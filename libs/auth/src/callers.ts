import type { IncomingHttpHeaders } from 'node:http';
import { tenantNamed, type ApiKey, type Config } from '#config';
import { invalidRequest, type Caller, type Holder } from '#core';

export const LONGEST_NAME = 256;

/** What came of checking a key or a token. */
export type Check = { readonly caller: Caller } | { readonly problem: string };

export const ANONYMOUS = callerOf('anonymous', {});

/** The name is quoted, so that no key and user can spell the id of another pair. */
export function callerOfKey(key: ApiKey): Caller {
  const { name, tier, tenant, routes } = key;
  return callerOf(`key:${JSON.stringify(name)}`, { key, tier, tenant, routes });
}

export function callerOf(
  credentialId: string,
  { key, user, tier, tenant, routes }: Omit<Caller, keyof Holder>,
  userId = credentialId,
): Caller {
  // The tenant goes first, since a user's name may end in anything.
  const id = tenant === undefined ? userId : `${JSON.stringify(tenant)}:${userId}`;
  return { id, userId, credentialId, key, user, tier, tenant, routes };
}

/** A named user's tier, in any letter case. Missing or unknown means `free`. */
export function tierNamed(name: unknown, { tiers }: Config): string {
  const tier = typeof name === 'string' ? name.toLowerCase() : '';
  return tiers.has(tier) ? tier : 'free';
}

/** Adds the user and tenant that the headers name, for a caller who is trusted to name them. */
export function onBehalfOf(caller: Caller, headers: IncomingHttpHeaders, config: Config): Caller {
  const user = nameIn(headers, 'x-user-id');
  const tenant = caller.tenant ?? tenantNamed(nameIn(headers, 'x-tenant-id'), config);
  const { credentialId, key, routes } = caller;
  if (user === undefined) {
    return tenant === caller.tenant ? caller : callerOf(credentialId, { ...caller, tenant });
  }
  const tier = tierNamed(nameIn(headers, 'x-user-tier'), config);
  return callerOf(credentialId, { key, user, tier, tenant, routes }, `${credentialId}:${user}`);
}

function nameIn(headers: IncomingHttpHeaders, header: string): string | undefined {
  const name = headers[header];
  if (!name || typeof name !== 'string') return undefined;
  if (name.length <= LONGEST_NAME) return name;
  throw invalidRequest(`The ${header} header is longer than ${LONGEST_NAME} characters.`, header);
}
