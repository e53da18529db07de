// A model's facts: from the config, or else from the catalog.
import type { Price } from '#catalog';
import type { Model } from './config.js';

export function thinksUnasked({ reasoning, traits }: Model): boolean {
  return reasoning ?? (traits.thinking === 'by_default' || traits.thinking === 'always');
}

export function priceOf({ price, listing }: Model): Price | undefined {
  if (!price) return listing.price;
  const listed = listing.price;
  if (!listed || !(listed.tiers ?? listed.audio ?? listed.pictures)) return price;
  // A config that only repeats the list price does not mean to deny the dearer rates that go with it.
  const isListed = price.input === listed.input && price.output === listed.output;
  return isListed ? { ...listed, ...price } : price;
}

/** Its calls would cost nothing on paper, and so pass any budget. */
export function lacksPrice(model: Model): boolean {
  return !model.isFree && !priceOf(model);
}

export function maxOutputOf({ maxOutput, listing }: Model): number | undefined {
  return maxOutput ?? listing.maxOutput;
}

export function windowOf({ contextWindow, listing }: Model): number | undefined {
  return contextWindow ?? listing.contextWindow;
}

/** It is called on the Responses API, whose ids only its own account can read. */
export function storesResponses({ provider, api = 'responses' }: Model): boolean {
  return api === 'responses' && provider.storesStateFor.includes(api);
}
