/** US dollars for a million tokens. */
export interface Rates {
  readonly input: number;
  readonly cachedInput: number;
  readonly cacheWrite: number;
  readonly output: number;
}

/** US dollars for what is not sold by the token. */
export interface UnitRates {
  /** Of audio that is transcribed. */
  readonly minute?: number;
  /** For a million that are spoken. */
  readonly characters?: number;
  readonly image?: number;
  /** For one query that is reranked. */
  readonly search?: number;
}

type MediaRates = Partial<Pick<Rates, 'input' | 'output'>>;

export interface Price extends Rates, UnitRates {
  /** For the tokens of speech and of pictures, where those have rates of their own. */
  readonly audio?: MediaRates;
  readonly pictures?: MediaRates;
  /** In rising order. A prompt of more than `above` tokens has its whole call charged at these rates. */
  readonly tiers?: readonly (Rates & { readonly above: number })[];
}

export type ServiceTier = 'standard' | 'flex' | 'fast' | 'ultrafast';

/** What one source says of one model. */
export interface ModelData {
  readonly price?: Price;
  readonly contextWindow?: number;
  readonly maxOutput?: number;
  /** Its price in a service tier at this moment, as a multiple of the standard one. */
  readonly tierFactor?: (tier: ServiceTier) => number | undefined;
  readonly source: string;
}

/** What OpenAI and Anthropic charge for a cache write, as a multiple of the input price. */
const CACHE_WRITE_FACTOR = 1.25;

/** Fills in the rates that are not given. */
export function withUsualRates(given: Partial<Rates> & UnitRates): Rates & UnitRates {
  const { input = 0, output = 0 } = given;
  const { cachedInput = input, cacheWrite = input * CACHE_WRITE_FACTOR } = given;
  return { ...given, input, cachedInput, cacheWrite, output };
}

export function ratesFor(price: Price, inputTokens: number): Rates {
  return price.tiers?.findLast(({ above }) => inputTokens > above) ?? price;
}

export function scaled(price: Price, factor: number): Price {
  // Rounded, since 0.1 times 1.1 is not quite 0.11.
  const scale = (rate: number) => Number((rate * factor).toPrecision(12));
  const times = <Given extends Rates>(rates: Given): Given => ({
    ...rates,
    input: scale(rates.input),
    cachedInput: scale(rates.cachedInput),
    cacheWrite: scale(rates.cacheWrite),
    output: scale(rates.output),
  });
  return { ...times(price), tiers: price.tiers?.map(times) };
}
