import { lookUpModel, withUsualRates, traitsOf, UNLISTED } from '#catalog';
import type { BreakerPolicy, Model, Provider } from './config.js';
import { DEFAULTS } from './defaults.js';
import { lookUp, mapEntries } from './entries.js';
import type { ConfigFile, ModelEntry, ProviderEntry } from './file-schema.js';
import { resolveLimits } from './resolve-limits.js';
import { ANY_NAME } from './short-models.js';
import type { Identity, Vendors } from './vendor-rules.js';

/** Expects a file that has passed the cross-checks, so that every name refers to something. */
export function resolveModels(file: ConfigFile, vendors: Vendors): Map<string, Model> {
  const providers = mapEntries(file.providers, (entry, id): Provider => ({
    ...entry,
    id,
    apiKey: entry.apiKeys[0],
    headers: entry.headers ?? {},
    storesStateFor: vendors[entry.type]?.storesStateFor ?? [],
  }));
  return mapEntries(file.models, (entry, id): Model => {
    const provider = lookUp(providers, entry.provider);
    return {
      id,
      ...factsOf(entry, provider, vendors),
      isNamedByCaller: entry.name === ANY_NAME || undefined,
      isFree: vendors[provider.type]?.isFree,
      provider,
      api: entry.api,
      price: entry.price && withUsualRates(entry.price),
      limits: entry.limits && resolveLimits(entry.limits),
      contextWindow: entry.contextWindow,
      maxOutput: entry.maxOutput,
      reasoning: entry.reasoning,
      notice: entry.notice,
      breaker: resolveBreaker(file, entry),
    };
  });
}

/** All that follows from a model's name. */
export function factsOf(
  { name, base: given, maxOutput }: Pick<ModelEntry, 'name' | 'base' | 'maxOutput'>,
  { type, baseUrl, settings }: ProviderEntry | Provider,
  vendors: Vendors,
): Pick<Model, 'name' | 'base' | 'listing' | 'traits' | 'longestAnswer'> {
  const vendor = vendors[type];
  const identify = (text: string): Identity =>
    vendor?.identify?.(text, settings) ?? { id: text, base: text };
  const own = identify(name);
  const { base, listedAs = base, isRegional } = given === undefined ? own : identify(given);
  const seller = name === ANY_NAME ? undefined : vendor?.seller;
  const listing =
    seller === undefined ? UNLISTED : lookUpModel(seller, listedAs, { baseUrl, isRegional });
  const unasked = vendor?.defaultTokenCap?.(base) ?? DEFAULTS.longestAnswer;
  return {
    name: own.id,
    base,
    listing,
    traits: traitsOf(base),
    longestAnswer: maxOutput ?? Math.min(unasked, listing.maxOutput ?? unasked),
  };
}

function resolveBreaker(file: ConfigFile, model: ModelEntry): BreakerPolicy {
  const breaker = { ...DEFAULTS.breaker, ...file.breaker, ...model.breaker };
  const openFor: { first?: number; max?: number } = {
    ...file.breaker?.openFor,
    ...model.breaker?.openFor,
  };
  const firstOpenMs = openFor.first ?? Math.min(DEFAULTS.openFor.first, openFor.max ?? Infinity);
  return {
    enabled: breaker.enabled,
    ...breaker.window,
    // A count window could never reach a minimum above its own size.
    minimumCalls: Math.min(breaker.minimumCalls, breaker.window.windowCalls || Infinity),
    failureRate: breaker.failureRate,
    slowCallMs: breaker.slowCall,
    slowCallRate: breaker.slowCallRate,
    firstOpenMs,
    maxOpenMs: Math.max(firstOpenMs, openFor.max ?? DEFAULTS.openFor.max),
    probes: breaker.probes,
  };
}
