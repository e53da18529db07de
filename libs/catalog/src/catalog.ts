import { readFileSync } from 'node:fs';
import { LRUCache } from 'lru-cache';
import { findInLibrary, sellerAt } from './price-library.js';
import type { ModelData, Price } from './price.js';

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
}

export const UNLISTED = new Listing([]);

/** The seller is the one at `baseUrl`, if that is a known one's address, and else `usualSeller`. */
export function lookUpModel(usualSeller: string, name: string, baseUrl?: string): Listing {
  const seller = (baseUrl && sellerAt(baseUrl)) ?? usualSeller;
  const entries = [
    entryOf(data.manual[seller] ?? {}, name),
    findInLibrary(seller, name),
    entryOf(data.refreshed[seller] ?? {}, name),
  ];
  return new Listing(entries.filter((entry) => entry !== undefined));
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
  const undated = find(name.replace(SNAPSHOT_DATE, ''));
  return find(name) ?? (undated && { ...undated, maxOutput: undefined });
}
