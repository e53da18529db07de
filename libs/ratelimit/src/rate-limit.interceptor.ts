import { Injectable } from '@nestjs/common';
import type { Admitted, Exchange, Interceptor, Next, Outcome } from '#core';
import { CallReservation } from './call-reservation.js';
import { refuse } from './denial-error.js';
import { Limiter } from './limiter.service.js';
import { Profiles, type Profile } from './profiles.service.js';
import { UncappedSpend } from './spend/uncapped-spend.service.js';
import { claimsFor, Ticket } from './ticket.js';
import { leaveOutUnpriced } from './unpriced.js';
import { UsageLedger } from './usage/usage-ledger.service.js';
import { allowanceOf, usedBy } from './decision.js';
import { WaitingRoom } from './waiting-room.service.js';

/** Reserves against the user's, key's, tenant's and global limits, and settles on what was used. */
@Injectable()
export class RateLimitInterceptor implements Interceptor {
  constructor(
    private readonly profiles: Profiles,
    private readonly room: WaitingRoom,
    private readonly limiter: Limiter,
    private readonly ledger: UsageLedger,
    private readonly uncapped: UncappedSpend,
  ) {}

  async intercept({ exchange }: Admitted, next: Next): Promise<Outcome> {
    const { limits, failover } = exchange;
    const profile = this.profiles.ofCaller(exchange);
    leaveOutUnpriced(exchange, profile.meters);
    const ticket = ticketFor(exchange, profile);
    const decision =
      ticket.claims.length > 0 ? await this.room.admit(ticket, exchange, profile) : undefined;
    if (decision?.levels) limits.allowance = allowanceOf(ticket, decision.levels, limits.allowance);
    if (decision?.granted === false) throw refuse(decision, ticket, exchange);

    const earlierAttempts = failover.attempts.length;
    const setAside = decision?.setAside;
    const reservation = setAside && new CallReservation(exchange, ticket, setAside, this.limiter);
    limits.reservation = reservation;
    try {
      return await next();
    } finally {
      const attempts = failover.attempts.slice(earlierAttempts);
      decision?.settle?.(usedBy(attempts));
      reservation?.release();
      for (const attempt of attempts) {
        this.uncapped.record(exchange, profile.uncapped, attempt);
        this.ledger.record(exchange, attempt);
      }
    }
  }
}

function ticketFor(exchange: Exchange, { meters, ticket }: Profile): Ticket {
  if (ticket && exchange.conversation.round === 0) return ticket;
  // The rounds of a tool loop are one request to the caller.
  const due =
    exchange.conversation.round === 0 ? meters : meters.filter(({ limit }) => limit !== 'requests');
  const models = exchange.plan.map(({ model }) => model);
  return new Ticket(claimsFor(due, exchange, models));
}
