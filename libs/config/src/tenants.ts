import type { Config, Limits } from './config.js';

type Tenants = Pick<Config, 'tenants' | 'tenantSpellings'>;

export function listTenants(tenants: ReadonlyMap<string, Limits>): Tenants {
  const spellings = tenants.keys().map((name) => [name.toLowerCase(), name] as const);
  return { tenants, tenantSpellings: new Map(spellings) };
}

/** A listed tenant under its listed spelling, so that another letter case escapes no limit. */
export function tenantNamed<Name extends string | undefined>(
  name: Name,
  { tenants, tenantSpellings }: Tenants,
): Name | string {
  if (name === undefined || tenants.has(name)) return name;
  return tenantSpellings.get(name.toLowerCase()) ?? name;
}
