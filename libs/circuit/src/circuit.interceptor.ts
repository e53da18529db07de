import { Injectable } from '@nestjs/common';
import type { Candidate } from '#config';
import type { Admitted, Exchange, Interceptor, Next, Outcome, Plan } from '#core';
import { Breakers } from './breakers.js';
import { ConversationDraws } from './conversation-draws.js';
import { hasGroups, shareLoad } from './share-load.js';

/** Even a sick member keeps this much of its weight, or nobody would see it recover. */
const LEAST_HEALTH = 0.05;
/** Below this share of bad calls a member keeps its conversations, since each move costs a cold prompt. */
const MOSTLY_WELL = 0.25;

/** Orders the plan by each model's health, with no I/O. */
@Injectable()
export class CircuitInterceptor implements Interceptor {
  private readonly draws = new ConversationDraws();

  constructor(private readonly breakers: Breakers) {}

  intercept({ exchange }: Admitted, next: Next): Promise<Outcome> {
    const plan = this.arrange(exchange);
    exchange.routing.firstChoice = plan[0]?.model;
    exchange.routing.order = this.passOverUnfit(exchange, plan);
    return next();
  }

  private arrange(exchange: Exchange): Plan {
    const { plan, preferred, recalled } = exchange;
    const shared = hasGroups(plan) ? this.share(exchange) : plan;
    const issuer = recalled?.issuer;
    if (!preferred && !issuer) return shared;
    const rank = ({ model }: Candidate) =>
      model === preferred ? 0 : model.provider === issuer ? 1 : 2;
    return shared.toSorted((a, b) => rank(a) - rank(b));
  }

  private share(exchange: Exchange): Plan {
    const draw = this.draws.of(exchange);
    const weightOf = (candidate: Candidate) =>
      candidate.weight * this.healthOf(candidate, exchange, draw ? MOSTLY_WELL : 0);
    return shareLoad(exchange.plan, weightOf, draw);
  }

  private healthOf({ model }: Candidate, exchange: Exchange, toleratedShare: number): number {
    const breaker = this.breakers.of(model);
    if (breaker.blockedReason(exchange) ?? breaker.warningFor(exchange.caller)) {
      return Number.EPSILON;
    }
    const { state, badShare = 0 } = breaker;
    if (state === 'half_open' || badShare < toleratedShare) return 1;
    return Math.max(LEAST_HEALTH, (1 - badShare) ** 4);
  }

  /**
   * Drops the open models at the plan's front, and moves those best avoided to its back. Later ones
   * stay, since they may have recovered by the time the request gets to them.
   */
  private passOverUnfit(exchange: Exchange, plan: Plan): Plan {
    const avoided: Candidate[] = [];
    for (const [index, candidate] of plan.entries()) {
      const breaker = this.breakers.of(candidate.model);
      const blocked = breaker.blockedReason(exchange);
      const warning = breaker.warningFor(exchange.caller);
      if (blocked && breaker.takesLastResorts) {
        exchange.routing.noteFallback(blocked);
        avoided.push(candidate);
      } else if (blocked) {
        exchange.routing.noteFallback(breaker.refuse(blocked));
      } else if (
        warning &&
        plan.slice(index + 1).some(({ model }) => !this.breakers.of(model).blockedReason(exchange))
      ) {
        exchange.routing.noteFallback(warning);
        avoided.push(candidate);
      } else {
        return index === 0 ? plan : [...plan.slice(index), ...avoided];
      }
    }
    return avoided;
  }
}
