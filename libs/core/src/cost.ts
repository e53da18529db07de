import {
  CACHE_WRITE_FACTORS,
  priceOfHelper,
  ratesFor,
  REGIONAL_FACTOR,
  tierFactor,
  type CacheTtl,
  type Catalogued,
  type Price,
  type Rates,
} from '#catalog';
import type { MediaTokens, Units, Usage } from './usage.js';

/** Money is counted in whole nano-dollars, so that sums are exact up to nine million dollars. */
export const NANOS_A_DOLLAR = 1e9;

const NANOS_A_TOKEN_AT_ONE_DOLLAR_A_MILLION = 1000;

export function costInNanos(usage: Usage, price: Price | undefined, model: Catalogued): number {
  const { iterations, cacheTtl, toolFees = 0, billed = 0 } = usage;
  const least = Math.round(billed * NANOS_A_DOLLAR);
  if (!price) return least;
  const priceFor = ({ helper }: Usage) => (helper ? priceOfHelper(helper) : undefined) ?? price;
  const listed = iterations
    ? iterations.reduce((sum, run) => sum + listCostOf(run, priceFor(run), cacheTtl), 0)
    : listCostOf(usage, price, cacheTtl);
  const factor = tierFactor(usage.serviceTier, model) * (usage.isRegional ? REGIONAL_FACTOR : 1);
  const byUnit = usage.units ? dollarsFor(usage.units, price) : 0;
  // A model that is priced at nothing stays free, whatever tools it runs.
  if (price.input === 0 && price.output === 0 && byUnit === 0) return 0;
  return Math.max(least, Math.round(listed * factor + (toolFees + byUnit) * NANOS_A_DOLLAR));
}

function dollarsFor(units: Units, price: Price): number {
  const { seconds = 0, characters = 0, images = 0, searches = 0 } = units;
  return (
    (seconds / 60) * (price.minute ?? 0) +
    (characters / 1e6) * (price.characters ?? 0) +
    images * (price.image ?? 0) +
    searches * (price.search ?? 0)
  );
}

function listCostOf(usage: Usage, price: Price, usualTtl: CacheTtl | undefined): number {
  const { inputTokens, cachedTokens, cacheWriteTokens, outputTokens, cacheTtl = usualTtl } = usage;
  const plainTokens = Math.max(0, inputTokens - cachedTokens - cacheWriteTokens);
  const rates = ratesFor(price, inputTokens);
  let weighted =
    plainTokens * rates.input +
    cachedTokens * rates.cachedInput +
    cacheWriteTokens * rates.cacheWrite +
    outputTokens * rates.output;
  if (cacheTtl) {
    const more = Math.max(0, rates.input * CACHE_WRITE_FACTORS[cacheTtl] - rates.cacheWrite);
    weighted += (usage.longCacheWriteTokens ?? cacheWriteTokens) * more;
  }
  weighted += surchargeOn(usage.audioTokens, price.audio, rates);
  weighted += surchargeOn(usage.pictureTokens, price.pictures, rates);
  return weighted * NANOS_A_TOKEN_AT_ONE_DOLLAR_A_MILLION;
}

function surchargeOn(tokens: MediaTokens | undefined, own: Price['audio'], rates: Rates): number {
  if (!tokens || !own) return 0;
  const { input = rates.input, output = rates.output } = own;
  return tokens.input * (input - rates.input) + tokens.output * (output - rates.output);
}

/** Not String(), which writes small amounts with an exponent. */
export function inDollars(nanos: number): string {
  return (nanos / NANOS_A_DOLLAR).toFixed(9).replace(/\.?0+$/, '');
}
