import type { Model } from '#config';
import type { Affordable, Exchange, GatewayError, Reservation } from '#core';
import { capsWithinBudget, claimBudgets, claimSpent } from './budget-claims.js';
import { denialOf, usedBy, type Grant, type SetAside } from './decision.js';
import { refuse } from './denial-error.js';
import type { Limiter } from './limiter.service.js';
import { isHeadroom } from './meter.js';
import { Ticket } from './ticket.js';
import { capWithinTokens } from './token-claims.js';

/** The caps for a call to `model`, of the `models` for which this was set aside. Unset if it needs none. */
export function affordableWith(
  { nanos, tokens }: SetAside,
  exchange: Exchange,
  models: readonly Model[],
  model: Model,
): Affordable | undefined {
  const byMoney =
    nanos === undefined ? undefined : capsWithinBudget(nanos, exchange, models, model);
  if (tokens === undefined) return byMoney;
  const byTokens = capWithinTokens(tokens, exchange);
  return { ...byMoney, tokens: Math.min(byMoney?.tokens ?? Infinity, byTokens) };
}

/** What the limits have set aside for one round of a request. */
export class CallReservation implements Reservation {
  private readonly earlierAttempts: number;
  private readonly additions: Grant[] = [];
  private replenished = 0;

  constructor(
    private readonly exchange: Exchange,
    private readonly ticket: Ticket,
    private setAside: SetAside,
    private readonly limiter: Limiter,
  ) {
    this.earlierAttempts = exchange.failover.attempts.length;
  }

  private get models(): Model[] {
    return this.exchange.plan.map(({ model }) => model);
  }

  affordable(model: Model): Affordable | undefined {
    return affordableWith(this.setAside, this.exchange, this.models, model);
  }

  async replenish(): Promise<GatewayError | undefined> {
    const { exchange } = this;
    const { nanos } = this.setAside;
    const spent =
      usedBy(exchange.failover.attempts.slice(this.earlierAttempts)).nanos - this.replenished;
    if (spent <= 0 || nanos === undefined) return undefined;
    this.replenished += spent;
    const budgets = this.ticket.claims
      .map(({ meter }) => meter)
      .filter((meter) => meter.limit === 'spend' && !isHeadroom(meter));
    const ticket = new Ticket(claimSpent(budgets, exchange, spent));
    const decision = await this.limiter.admit(ticket);
    if (decision.granted) {
      this.additions.push(decision);
      return undefined;
    }
    // The next call can pay for the last with a lower cap, down to the usual one.
    const usual = claimBudgets(budgets, exchange, this.models).find(({ meter }) =>
      isHeadroom(meter),
    )?.least;
    if (nanos - spent >= (usual ?? Infinity)) {
      this.setAside = { ...this.setAside, nanos: nanos - spent };
      return undefined;
    }
    // This request is itself among the running calls, so those are no reason to come back soon.
    return refuse(decision.levels ? denialOf(ticket, decision.levels) : decision, ticket, exchange);
  }

  /** For once the round's own grant has been settled, on all that was used. */
  release(): void {
    for (const grant of this.additions) grant.settle?.(usedBy([]));
  }
}
