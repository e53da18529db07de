import { tenantNamed, type ApiKey, type Config, type Limits, type Model } from '#config';
import type { Caller } from '#core';
import type { Subject } from './meter.js';

const NO_LIMITS: Limits = { spend: [] };

/** A tier that has left the config must not free the stored keys that name it. */
function limitsOfTier(tier: string | undefined, { tiers }: Config): Limits {
  return tier === undefined ? NO_LIMITS : (tiers.get(tier) ?? tiers.get('free') ?? NO_LIMITS);
}

export function subjectsOfKey({ name, limits, tier }: ApiKey, config: Config): Subject[] {
  return [
    { scope: 'key', name, limits: limits ?? NO_LIMITS },
    { scope: 'key', name, limits: limitsOfTier(tier, config), byTier: true },
  ];
}

export function subjectOfTenant(tenant: string, config: Config): Subject {
  const name = tenantNamed(tenant, config);
  return { scope: 'tenant', name, limits: config.tenants.get(name) ?? NO_LIMITS };
}

/** The caller's own subjects, with limits or without, the most specific first. */
export function subjectsOfCaller(
  { id, key, user, tier, tenant }: Caller,
  config: Config,
): Subject[] {
  const subjects = key ? subjectsOfKey(key, config) : [];
  if (user !== undefined) {
    // A named user's tier takes the place of the key's.
    subjects.splice(1);
    subjects.unshift({ scope: 'user', name: id, limits: limitsOfTier(tier, config) });
  }
  if (tenant !== undefined) subjects.push(subjectOfTenant(tenant, config));
  return subjects;
}

export function globalSubject({ global = NO_LIMITS }: Config): Subject {
  return { scope: 'global', name: 'global', limits: global };
}

export function subjectOfModel({ id, limits = NO_LIMITS }: Model): Subject {
  return { scope: 'model', name: id, limits };
}

export function isCapped({ limits }: Subject): boolean {
  return limits.spend.length > 0;
}

/** Every subject that the config names, which is all but users and stored keys. */
export function namedSubjects(config: Config): Subject[] {
  return [
    ...config.auth.keys.flatMap((key) => subjectsOfKey(key, config)),
    ...config.tenants.keys().map((name) => subjectOfTenant(name, config)),
    ...config.models.values().map(subjectOfModel),
    globalSubject(config),
  ];
}
