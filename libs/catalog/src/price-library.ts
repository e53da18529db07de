// Prices and context windows from genai-prices, which ships its data and calls no server for it.
import {
  calcPrice,
  findProvider,
  type ModelPrice,
  type PriceContext,
} from '@pydantic/genai-prices';
import {
  withUsualRates,
  type ModelData,
  type Price,
  type Rates,
  type ServiceTier,
} from './price.js';

const SOURCE = '@pydantic/genai-prices';

const KEYS = {
  input: 'input_mtok',
  cachedInput: 'cache_read_mtok',
  cacheWrite: 'cache_write_mtok',
  output: 'output_mtok',
} as const;

/** Prices change at whole minutes. */
const MINUTE_MS = 60_000;

/** The library's id for whoever sells models at this address, if it knows. */
export function sellerAt(baseUrl: string): string | undefined {
  // The origin alone, since a proxy's path may quote the address that it leads to.
  return findProvider({ providerApiUrl: new URL(baseUrl).origin })?.id;
}

export function findInLibrary(seller: string, name: string): ModelData | undefined {
  const read = (priceContext?: PriceContext) =>
    calcPrice({}, name, { providerId: seller, timestamp: new Date(Date.now()), priceContext });
  const found = findProvider({ providerId: seller }) && read();
  if (!found) return undefined;
  const { context_window: contextWindow, prices } = found.model;
  const priceIn = (context?: PriceContext) => toPrice(read(context)?.model_price);
  const fixed = toPrice(found.model_price);
  const price = Array.isArray(prices) ? keptForAMinute(priceIn) : () => fixed;
  const tierFactors = keptForAMinute(() => tierFactorsOf(price(), priceIn));
  return {
    source: SOURCE,
    contextWindow,
    get price() {
      return price();
    },
    tierFactor: (tier) => tierFactors()[tier],
  };
}

/** For what goes by the date or the hour. A look-up costs as much as a whole request. */
function keptForAMinute<Value>(read: () => Value): () => Value {
  let kept: { minute: number; value: Value } | undefined;
  return () => {
    const minute = Math.floor(Date.now() / MINUTE_MS);
    if (kept?.minute !== minute) kept = { minute, value: read() };
    return kept.value;
  };
}

/** The library gives the standard price for a tier that it does not list. */
function tierFactorsOf(
  standard: Price | undefined,
  priceIn: (context: PriceContext) => Price | undefined,
): Partial<Record<ServiceTier, number>> {
  if (!standard?.output) return {};
  const factorIn = (...contexts: PriceContext[]) =>
    contexts
      .map((context) => (priceIn(context)?.output ?? standard.output) / standard.output)
      .find((factor) => factor !== 1);
  return {
    flex: factorIn({ service_tier: 'flex' }),
    fast: factorIn({ service_tier: 'fast' }, { service_tier: 'priority' }, { speed: 'fast' }),
    ultrafast: factorIn({ service_tier: 'ultrafast' }),
  };
}

/** Undefined for a model that is sold by no unit that we count. */
function toPrice(listed: ModelPrice | undefined): Price | undefined {
  if (listed?.[KEYS.input] === undefined) return listed && unitPriceOf(listed);
  const starts = Object.values(KEYS).flatMap((key) => {
    const rate = listed[key];
    return typeof rate === 'object' ? rate.tiers.map(({ start }) => start) : [];
  });
  const tiers = [...new Set(starts)]
    .sort((a, b) => a - b)
    .map((above) => ({ above, ...ratesAbove(listed, above) }));
  const [audio, pictures] = ['audio', 'image'].map((medium) => {
    const [input, output] = ['input', 'output'].map((way) =>
      baseOf(listed[`${way}_${medium}_mtok`]),
    );
    return (input ?? output) === undefined ? undefined : { input, output };
  });
  return {
    ...ratesAbove(listed, 0),
    ...(tiers.length > 0 && { tiers }),
    ...(audio && { audio }),
    ...(pictures && { pictures }),
  };
}

function unitPriceOf(listed: ModelPrice): Price | undefined {
  const [hour, characters] = [baseOf(listed.input_audio_hours), baseOf(listed.input_mchars)];
  if (hour !== undefined) return withUsualRates({ minute: Number((hour / 60).toPrecision(9)) });
  return characters === undefined ? undefined : withUsualRates({ characters });
}

function baseOf(rate: ModelPrice[string]): number | undefined {
  return typeof rate === 'object' ? rate.base : rate;
}

function ratesAbove(listed: ModelPrice, tokens: number): Rates {
  const rate = (name: keyof Rates) => {
    const value = listed[KEYS[name]];
    if (typeof value !== 'object') return value;
    return value.tiers.findLast(({ start }) => start <= tokens)?.price ?? value.base;
  };
  const input = rate('input') ?? 0;
  // The library lists a rate for cache writes wherever there is one.
  const cacheWrite = rate('cacheWrite') ?? input;
  return withUsualRates({
    input,
    cachedInput: rate('cachedInput'),
    cacheWrite,
    output: rate('output'),
  });
}
