import type { Model, Price } from '#config';
import { costInNanos, likelyTokens, mostTokens, NO_USAGE, type Exchange } from '#core';
import type { Meter } from './meter.js';

/** Needs room for `least` on a meter, and takes as much of `most` as there is room for. */
export interface Claim {
  readonly meter: Meter;
  readonly least: number;
  readonly most: number;
}

/** The claims of one admission, which are granted all together or not at all. */
export class Ticket {
  /** The claims to settle after the call: all but `requests`, which are never handed back. */
  readonly held: readonly Claim[];
  readonly canEverFit: boolean;
  /** The Redis store's form of the claims, kept because most tickets are used again and again. */
  encoded?: { readonly keys: readonly string[]; readonly claims: string };

  constructor(readonly claims: readonly Claim[]) {
    this.held = claims.filter(({ meter }) => meter.limit !== 'requests');
    this.canEverFit = claims.every(({ meter, least }) => least <= meter.capacity);
  }
}

/** Reserved for a request that names no cap on its output. */
const ASSUMED_OUTPUT_TOKENS = 1024;

export function claimOne(meter: Meter): Claim {
  return { meter, least: 1, most: 1 };
}

/** The same for every request: so its ticket can be made once. */
export function countsCalls({ limit }: Meter): boolean {
  return limit === 'requests' || limit === 'concurrency';
}

/** What a call of this exchange, to any of `models`, claims on each meter. */
export function claimsFor(
  meters: readonly Meter[],
  exchange: Exchange,
  models: readonly Model[],
): Claim[] {
  const claims: Claim[] = [];
  for (const meter of meters) {
    if (countsCalls(meter)) {
      claims.push(claimOne(meter));
    } else if (exchange.request.kind !== 'count') {
      const claim =
        meter.limit === 'tokens'
          ? claimTokens(meter, exchange)
          : claimSpend(meter, exchange, models);
      // Free models stay open to a caller whose money is spent.
      if (meter.limit === 'tokens' || claim.most > 0) claims.push(claim);
    }
  }
  return claims;
}

function claimTokens(meter: Meter, { demand }: Exchange): Claim {
  const input = likelyTokens(demand.prompt);
  const most = input + (demand.outputTokens ?? ASSUMED_OUTPUT_TOKENS);
  if (demand.outputTokens !== undefined) return { meter, least: most, most };
  // A small limit cannot hold the assumed output. Asking for half of it keeps it usable, yet stops
  // each trickle of refill from letting in another call that has reserved next to nothing.
  const least = Math.min(most, Math.max(input + 1, Math.ceil(meter.capacity / 2)));
  return { meter, least, most };
}

function claimSpend(meter: Meter, { demand, route }: Exchange, models: readonly Model[]): Claim {
  // The loser of a hedge is charged for its prompt too.
  const hedges = route.hedgeAfterMs !== undefined && models.length > 1;
  const input = mostTokens(demand.prompt) + (hedges ? likelyTokens(demand.prompt) : 0);
  const dearest = (output: number) =>
    Math.max(0, ...models.map(({ price }) => highestCost(input, output, price)));
  return {
    meter,
    least: dearest(demand.outputTokens ?? 1),
    most: dearest(demand.outputTokens ?? ASSUMED_OUTPUT_TOKENS),
  };
}

function highestCost(inputTokens: number, outputTokens: number, price: Price | undefined): number {
  const cacheWriteTokens = price && price.cacheWrite > price.input ? inputTokens : 0;
  return costInNanos({ ...NO_USAGE, inputTokens, cacheWriteTokens, outputTokens }, price);
}
