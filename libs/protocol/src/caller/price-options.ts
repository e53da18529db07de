import { TOOL_FEES, type ServiceTier } from '#catalog';
import type { PriceOptions } from '#core';
import { asObject } from '../json/json-values.js';
import type { RequestDraft } from './request-draft.js';

/** `priority` is the older name of `fast`: https://developers.openai.com/api/docs/guides/fast-mode */
export function decodeServiceTier(given: unknown): ServiceTier | undefined {
  if (typeof given !== 'string') return undefined;
  // Google also has `SERVICE_TIER_PRIORITY`: https://ai.google.dev/gemini-api/docs/priority-inference
  const name = given.toLowerCase().replace('service_tier_', '');
  if (name === 'priority') return 'fast';
  if (name === 'flex' || name === 'fast' || name === 'ultrafast') return name;
  return name === 'default' || name === 'standard' ? 'standard' : undefined;
}

export function decodePriceOptions(draft: RequestDraft): PriceOptions | undefined {
  const tier = draft.body.value.service_tier ?? draft.body.value.serviceTier;
  const { speed, inference_geo: region } = draft.body.value;
  const { prompt_cache_options: cacheOptions, cache_control: cacheMark } = draft.body.value;
  const cache = cacheOptions ?? cacheMark;
  const search = draft.body.value.web_search_options;
  if ((tier ?? speed ?? region ?? cache ?? search) === undefined) return undefined;

  const asked = decodeServiceTier(speed) ?? decodeServiceTier(tier);
  const serviceTier = asked === 'standard' ? undefined : asked;
  const { ttl } = asObject(cache);
  const cacheTtl = ttl === '1h' || ttl === '12h' ? ttl : undefined;
  // Chat Completions searches once for each call, and its usage does not say so.
  const toolFees = search ? TOOL_FEES.webSearch : undefined;
  return { serviceTier, isRegional: region === 'us', cacheTtl, toolFees };
}
