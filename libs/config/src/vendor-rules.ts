import type { z } from 'zod';

/** What the config has to know of a vendor. */
export interface VendorRules<Settings = unknown> {
  /** Its own keys under a provider, beside those that every provider has. */
  readonly settings?: z.ZodRawShape;
  /** Where a provider with no `baseUrl` must have an `apiKey`. */
  readonly needsApiKey: boolean;
  /** It has no address of its own. */
  readonly needsBaseUrl?: boolean;
  /** Its own hosts, which need a key whatever the provider's type. */
  readonly keyedHosts?: RegExp;
  /** The mistake in a `baseUrl`, with its fix. */
  checkBaseUrl?(url: URL): string | undefined;
  /** The values of a model's `api`, where there is a choice. */
  readonly apis?: readonly string[];
  /** Whose prices in the catalog apply. Unset where the catalog has none for it. */
  readonly seller?: string;
  /** How it knows a model, given either its own id or the maker's name. Unset, both are the name as it is. */
  identify?(name: string, settings: Settings): Identity;
  /** Its models need no price under a budget. */
  readonly isFree?: boolean;
  /** The cap for a request that names none, where its API requires one. */
  readonly defaultTokenCap?: (base: string) => number | undefined;
  /** The callers' dialects whose ids of stored state, such as `previous_response_id`, it issues. */
  readonly storesStateFor?: readonly string[];
}

export interface Identity {
  /** What calls name. */
  readonly id: string;
  /** What the catalog names. */
  readonly base: string;
  /** What the price library names, where that differs. */
  readonly listedAs?: string;
  readonly isRegional?: boolean;
}

/** By a provider's `type`. */
export type Vendors = Readonly<Record<string, VendorRules>>;
