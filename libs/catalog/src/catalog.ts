import { readFileSync } from 'node:fs';
import { LRUCache } from 'lru-cache';
import { isClaude } from './cloud-ids.js';
import { findInLibrary, sellerAt } from './price-library.js';
import { scaled, type ModelData, type Price, type ServiceTier } from './price.js';
import { REGIONAL_FACTOR } from './surcharges.js';

/** By seller, and then by the model's name. */
type Entries = Partial<Record<string, Record<string, ModelData>>>;

/** `npm run catalog` writes `refreshed`. `manual` has what its source lacks or gets wrong. */
const data = JSON.parse(readFileSync(new URL('models.json', import.meta.url), 'utf8')) as {
  date: string;
  manual: Entries;
  refreshed: Entries;
};

/** The day of the newest data. */
export const CATALOG_DATE = data.date;

const BY_OPENAI = /^(?:gpt-|o\d|text-embedding-|tts-|whisper-)/;
const SNAPSHOT_DATE = /-\d{4}-?\d\d-?\d\d$/;

/** What is known of one model at one seller. */
export class Listing {
  /** Where the figures come from. Empty if there are none. */
  readonly sources: readonly string[];
  readonly contextWindow?: number;
  readonly maxOutput?: number;
  readonly #entries: readonly ModelData[];

  /** Of two entries that give a figure, the earlier counts. */
  constructor(entries: readonly ModelData[]) {
    this.#entries = entries;
    this.sources = entries.map(({ source }) => source);
    this.contextWindow = entries.find((entry) => entry.contextWindow)?.contextWindow;
    this.maxOutput = entries.find((entry) => entry.maxOutput)?.maxOutput;
  }

  /** The price that holds at this moment. */
  get price(): Price | undefined {
    for (const { price } of this.#entries) if (price) return price;
    return undefined;
  }

  tierFactor(tier: ServiceTier): number | undefined {
    return this.#entries.find((entry) => entry.tierFactor)?.tierFactor?.(tier);
  }
}

export const UNLISTED = new Listing([]);

/** The clouds sell these makers' models at the makers' own prices. */
function makerOf(seller: string, name: string): string {
  if (seller === 'azure' && BY_OPENAI.test(name)) return 'openai';
  return (seller === 'aws' || seller === 'google') && isClaude(name) ? 'anthropic' : seller;
}

interface Place {
  /** If it is a known seller's address, that one's figures apply. */
  readonly baseUrl?: string;
  /** A cloud keeps the calls within one region, and charges more for that. */
  readonly isRegional?: boolean;
}

export function lookUpModel(usualSeller: string, name: string, place: Place = {}): Listing {
  const seller = makerOf((place.baseUrl && sellerAt(place.baseUrl)) ?? usualSeller, name);
  const entries = [
    entryOf(data.manual[seller] ?? {}, name),
    findInLibrary(seller, name),
    entryOf(data.refreshed[seller] ?? {}, name),
  ].filter((entry) => entry !== undefined);
  if (!place.isRegional) return new Listing(entries);
  return new Listing(
    entries.map((entry) => ({
      ...entry,
      price: entry.price && scaled(entry.price, REGIONAL_FACTOR),
    })),
  );
}

/** The names in the catalog's own file, of which there are few. The price library takes patterns. */
export function namesSoldBy(seller: string): string[] {
  return [...new Set([seller, 'anthropic', 'openai'])].flatMap((maker) =>
    Object.keys({ ...data.manual[maker], ...data.refreshed[maker] }).filter(
      (name) => makerOf(seller, name) === maker,
    ),
  );
}

export function withoutDate(name: string): string {
  return name.replace(SNAPSHOT_DATE, '');
}

const helpers = new LRUCache<string, Listing>({
  max: 100,
  memoMethod: (name) => lookUpModel('anthropic', name),
});

/** Of a model that the provider runs beside the one that was called, such as an advisor. */
export function priceOfHelper(name: string): Price | undefined {
  return helpers.memo(name).price;
}

/** A dated snapshot has its model's price and window, but an early one may write less. */
function entryOf(entries: Record<string, ModelData>, name: string): ModelData | undefined {
  const find = (key: string) => (Object.hasOwn(entries, key) ? entries[key] : undefined);
  const undated = find(withoutDate(name));
  return find(name) ?? (undated && { ...undated, maxOutput: undefined });
}
