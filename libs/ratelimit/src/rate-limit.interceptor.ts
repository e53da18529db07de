import { Injectable } from '@nestjs/common';
import { ExchangeInterceptor, type Exchange, type Next, type Outcome } from '#core';
import { errorFor } from './denial-error.js';
import { Profiles, type Profile } from './profiles.service.js';
import { claimsFor, Ticket } from './ticket.js';
import { UsageLedger } from './usage/usage-ledger.service.js';
import { allowanceOf, usedBy, type Grant, type Verdict } from './verdict.js';
import { WaitingRoom } from './waiting-room.service.js';

/** Reserves against the user's, key's, tenant's and global limits, and settles on what was used. */
@Injectable()
export class RateLimitInterceptor extends ExchangeInterceptor {
  constructor(
    private readonly profiles: Profiles,
    private readonly room: WaitingRoom,
    private readonly ledger: UsageLedger,
  ) {
    super();
  }

  /** A caller without limits still has usage to record. */
  protected appliesTo(): boolean {
    return true;
  }

  protected async around(exchange: Exchange, next: Next): Promise<Outcome> {
    const profile = this.profiles.ofCaller(exchange);
    const ticket = ticketFor(exchange, profile);
    const grant =
      ticket.claims.length === 0
        ? undefined
        : accept(await this.room.admit(ticket, exchange, profile), ticket, exchange);

    const earlierAttempts = exchange.attempts.length;
    try {
      return await next();
    } finally {
      const attempts = exchange.attempts.slice(earlierAttempts);
      grant?.settle?.(usedBy(attempts));
      for (const attempt of attempts) this.ledger.record(exchange, attempt);
    }
  }
}

function ticketFor(exchange: Exchange, { meters, ticket }: Profile): Ticket {
  if (ticket && exchange.round === 0) return ticket;
  // The rounds of a tool loop are one request to the caller.
  const due = exchange.round === 0 ? meters : meters.filter(({ limit }) => limit !== 'requests');
  const models = exchange.plan.map(({ model }) => model);
  return new Ticket(claimsFor(due, exchange, models));
}

/** Notes the verdict on the exchange, and throws if it is a denial. */
function accept(verdict: Verdict, ticket: Ticket, exchange: Exchange): Grant {
  if (verdict.levels) exchange.allowance = allowanceOf(ticket, verdict.levels, exchange.allowance);
  if (verdict.granted) return verdict;
  const { scope, limit } = verdict.meter;
  if (!verdict.unchecked) exchange.refusal = { scope, limit };
  throw errorFor(verdict, ticket);
}
