// What is charged beside a model's list price, and holds for a price from the config too.
// https://platform.claude.com/docs/en/about-claude/pricing
// https://developers.openai.com/api/docs/pricing
import type { Listing } from './catalog.js';
import type { ServiceTier } from './price.js';
import type { Traits } from './traits.js';

export type CacheTtl = keyof typeof CACHE_WRITE_FACTORS;

/** As multiples of the input price. */
export const CACHE_WRITE_FACTORS = { '1h': 2, '12h': 2.5 };
export const REGIONAL_FACTOR = 1.1;

/** US dollars for one use of a hosted tool. A container's is for the smallest. */
export const TOOL_FEES = { webSearch: 0.01, fileSearch: 0.0025, container: 0.03 };

/** US dollars for this many of Google's searches in one call: https://ai.google.dev/gemini-api/docs/pricing */
export function googleSearchFee(queries: number, { paysOnceForSearches }: Traits = {}): number {
  return paysOnceForSearches ? Math.min(queries, 1) * 0.035 : queries * 0.014;
}

/** For one generated image, at the largest size of its quality. */
export function imageFee(quality: unknown): number {
  if (quality === 'low') return 0.016;
  return quality === 'medium' ? 0.063 : 0.25;
}

/** What the catalog knows of a model. */
export interface Catalogued {
  readonly listing: Listing;
  readonly traits: Traits;
}

export function tierFactor(tier: ServiceTier | undefined, { listing, traits }: Catalogued): number {
  if (tier === undefined || tier === 'standard') return 1;
  return listing.tierFactor(tier) ?? usualTierFactor(tier, traits);
}

/** Not every seller lowers its price for `flex`, so only a known family gets that. */
function usualTierFactor(tier: ServiceTier, traits: Traits): number {
  // The rate once an introductory one has ended: https://developers.openai.com/api/docs/models/gpt-6.2-sol
  if (tier === 'ultrafast') return 6;
  return tier === 'fast' ? (traits.fastPriceFactor ?? 2) : (traits.flexPriceFactor ?? 1);
}
