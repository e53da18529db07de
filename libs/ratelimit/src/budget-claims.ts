// What a call may cost, and how long an answer the money that it was given will pay for.
import { priceOf, type Model } from '#config';
import type { Affordable, Exchange } from '#core';
import { dearestInputOf, highestCost } from './highest-cost.js';
import { headroomOf, UNCAPPED, type Meter } from './meter.js';
import { ASSUMED_OUTPUT_TOKENS, sentCapOf, USUAL_CAP } from './output-caps.js';
import type { Claim } from './ticket.js';

/** The Responses API refuses a lower one. */
const LOWEST_CAP = 16;
/** A call for which this many uses of its hosted tools are set aside gets no cap on them. */
const MOST_TOOL_USES = 100;
const TOOL_USE_CAPS = [MOST_TOOL_USES, 50, 25, 12, 6, 3, 2];

/** Each budget's claim, followed by one on its headroom if it has a cap. */
export function claimBudgets(
  budgets: readonly Meter[],
  exchange: Exchange,
  models: readonly Model[],
): Claim[] {
  const { demand } = exchange;
  const isCap = demand.outputTokens !== undefined;
  const input = dearestInputOf(exchange, models);
  const costUpTo = (cap: number, toolUses = 1) =>
    Math.max(
      0,
      ...models.map((model) =>
        highestCost(
          exchange,
          input,
          model,
          Math.min(cap, sentCapOf(demand, model) ?? model.longestAnswer) * demand.choices,
          toolUses,
        ),
      ),
    );
  const usual = costUpTo(USUAL_CAP);
  const charged = isCap ? usual : costUpTo(ASSUMED_OUTPUT_TOKENS);
  // Free models stay open to a caller whose money is spent.
  if (charged === 0) return [];
  const least = isCap ? usual : costUpTo(LOWEST_CAP);
  return claimAmounts(
    budgets,
    exchange,
    { least, charged, usual, most: costUpTo(Infinity, MOST_TOOL_USES) },
    isCap,
  );
}

/** For money that has been spent already. */
export function claimSpent(budgets: readonly Meter[], exchange: Exchange, nanos: number): Claim[] {
  return claimAmounts(budgets, exchange, {
    least: nanos,
    charged: nanos,
    usual: nanos,
    most: nanos,
  });
}

function claimAmounts(
  budgets: readonly Meter[],
  { deadline }: Exchange,
  { least, charged, usual, most }: Record<'least' | 'charged' | 'usual' | 'most', number>,
  isCap = false,
): Claim[] {
  const claims: Claim[] = [];
  for (const meter of budgets) {
    claims.push({ meter, least, most: charged });
    if (meter.capacity === UNCAPPED) continue;
    claims.push({
      meter: headroomOf(meter, deadline - performance.now()),
      // While others hold headroom, it is better to wait for them than to get a cap that cuts the answer.
      least: Math.min(usual, meter.capacity),
      usual: usual - charged,
      most: most - charged,
      isCap,
    });
  }
  return claims;
}

/** The caps for a call to `model`, of the `models` for which `nanos` were set aside. Unset if it needs none. */
export function capsWithinBudget(
  nanos: number,
  exchange: Exchange,
  models: readonly Model[],
  model: Model,
): Affordable | undefined {
  // No cap makes a picture or a clip cheaper.
  if (!priceOf(model)?.output || exchange.request.media) return undefined;
  const cap = sentCapOf(exchange.demand, model);
  const longest = cap ?? model.longestAnswer;
  const input = dearestInputOf(exchange, models);
  const { choices } = exchange.demand;
  const costWith = (tokens: number, uses: number) =>
    highestCost(exchange, input, model, tokens * choices, uses);

  const isOpenEnded = exchange.request.extraWork?.some(({ times }) => times === undefined);
  const uses = isOpenEnded ? toolUsesWithin(nanos, longest, costWith) : MOST_TOOL_USES;
  const toolUses = uses < MOST_TOOL_USES ? uses : undefined;
  const costOf = (tokens: number) => costWith(tokens, uses);
  if (nanos >= costOf(longest)) {
    // A `maxOutput` may be below the model's own limit, and then holds only if it is sent.
    const tokens = model.maxOutput;
    return (tokens ?? toolUses) === undefined ? undefined : { tokens, toolUses };
  }
  const aToken = (costOf(1000) - costOf(0)) / 1000;
  const lowest = cap === undefined ? LOWEST_CAP : USUAL_CAP;
  return { tokens: Math.max(lowest, Math.floor((nanos - costOf(0)) / aToken)), toolUses };
}

/** Tools get half of what is left after a usual answer, or all that is left after the longest. */
function toolUsesWithin(
  nanos: number,
  longest: number,
  costWith: (tokens: number, uses: number) => number,
): number {
  const usual = Math.min(longest, USUAL_CAP);
  const halfway = (nanos + costWith(usual, 1)) / 2;
  const fits = (uses: number) =>
    costWith(usual, uses) <= halfway || costWith(longest, uses) <= nanos;
  return TOOL_USE_CAPS.find(fits) ?? 1;
}
