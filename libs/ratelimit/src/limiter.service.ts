import { randomBytes } from 'node:crypto';
import { Injectable, type BeforeApplicationShutdown } from '@nestjs/common';
import { LiveConfig } from '#config';
import { Log } from '#core';
import { Fleet, Keys } from '#redis';
import { isHeadroom, type Meter } from './meter.js';
import { BudgetWatch } from './spend/budget-watch.service.js';
import { SpendCopy } from './spend/spend-copy.service.js';
import { LeaseKeeper } from './store/lease-keeper.js';
import type { Charge } from './store/limit.store.js';
import { MemoryLimitStore } from './store/memory-limit.store.js';
import { LEASE_MS, RedisLimitStore } from './store/redis-limit.store.js';
import { Settler } from './store/settler.js';
import { shareOfCharges, shareOfTicket } from './store/share.js';
import type { Ticket } from './ticket.js';
import {
  denialOf,
  setAsideOf,
  type Denial,
  type Grant,
  type Used,
  type Decision,
} from './decision.js';

const UPKEEP_INTERVAL_MS = LEASE_MS / 4;
const REDIS_DOWN_RETRY_MS = 1000;
const NOTHING_USED: Used = { tokens: 0, nanos: 0 };

/** Admits on Redis while it answers, and on this replica's share while it does not. */
@Injectable()
export class Limiter implements BeforeApplicationShutdown {
  private readonly local = new MemoryLimitStore();
  private readonly shared: RedisLimitStore;
  private readonly settler: Settler;
  private readonly leases: LeaseKeeper;
  private readonly upkeepTimer: NodeJS.Timeout;
  private readonly rejectsWhenDown: boolean;
  private readonly idPrefix = randomBytes(9).toString('base64url');
  private reservations = 0;

  constructor(
    private readonly fleet: Fleet,
    keys: Keys,
    config: LiveConfig,
    private readonly spendCopy: SpendCopy,
    private readonly budgets: BudgetWatch,
    private readonly log: Log,
  ) {
    this.shared = new RedisLimitStore(fleet, keys);
    this.settler = new Settler(fleet, this.shared, (charges, levels, askedAt) => {
      this.local.mirror(charges, levels, askedAt);
      spendCopy.noteLevels(charges, levels);
      budgets.noteLevels(charges, levels);
    });
    this.leases = new LeaseKeeper(this.shared);
    this.rejectsWhenDown = config.current.redis?.whenDown === 'reject';
    this.upkeepTimer = setInterval(() => this.upkeep(), UPKEEP_INTERVAL_MS).unref();
    fleet.onChange(() => this.upkeep());
    fleet.onBeat((isEmptied) => {
      if (isEmptied) this.settler.chargeDeferredInFull();
    });
  }

  admit(ticket: Ticket): Decision | Promise<Decision> {
    if (!ticket.canEverFit) return { ...denialOf(ticket, []), levels: undefined };
    if (!this.fleet.up) return this.admitAlone(ticket, { requestsCharged: false });
    const now = performance.now();
    const levels = this.local.recallRefusal(ticket, now);
    return levels ? denialOf(ticket, levels) : this.admitShared(ticket, now);
  }

  /** The refusal that a ticket of `requests` claims would get, if that is known here. */
  recallRefusal(ticket: Ticket): Denial | undefined {
    const levels = this.fleet.up ? this.local.recallRefusal(ticket, performance.now()) : undefined;
    return levels && denialOf(ticket, levels);
  }

  /** The fleet's level on each meter. If Redis does not answer, this replica's last knowledge of it. */
  async readLevels(meters: readonly Meter[]) {
    const levels = await this.shared.readLevels(meters);
    const read = meters.map((meter) => ({ meter }));
    if (levels) this.local.mirror(read, levels, performance.now());
    return {
      levels: levels ?? meters.map((meter) => this.local.levelOf(meter)),
      complete: levels !== undefined || !this.fleet.configured,
    };
  }

  /** For spend that had no reservation, where there is no Redis. */
  chargeAlone(charge: Charge): void {
    this.local.charge(charge);
  }

  async beforeApplicationShutdown(): Promise<void> {
    clearInterval(this.upkeepTimer);
    await this.settler.finish();
    if (this.settler.isBehind) this.log.warn({}, 'redis is down: unsettled spend is lost');
  }

  private async admitShared(ticket: Ticket, askedAt: number): Promise<Decision> {
    const id = this.idFor(ticket);
    const reply = await this.shared.admit(ticket, id);
    if (!reply) {
      // The script may have run, or may yet. Its `requests` stand; the rest is called off.
      if (ticket.held.length > 0) {
        this.settler.settle(id, chargesOf(ticket, NOTHING_USED), 'repeat');
      }
      return this.admitAlone(ticket, { requestsCharged: true });
    }
    const { granted, levels, amounts } = reply;
    this.local.mirror(ticket.claims, levels, askedAt);
    if (!granted) return this.noteDenial(ticket, denialOf(ticket, levels, amounts));
    const setAside = setAsideOf(ticket, amounts);
    return this.grant(ticket, id, { levels, setAside }, (charges) =>
      this.settler.settle(id, charges, 'first'),
    );
  }

  private admitAlone(ticket: Ticket, { requestsCharged }: { requestsCharged: boolean }): Decision {
    const { configured, replicas } = this.fleet;
    const meter = ticket.claims[0]?.meter;
    if (this.rejectsWhenDown && meter) {
      return { granted: false, meter, retryAfterMs: REDIS_DOWN_RETRY_MS, unchecked: true };
    }
    const id = this.idFor(ticket);
    const share = shareOfTicket(ticket, replicas);
    const { granted, levels, amounts } = this.local.admit(share, id);
    if (!granted) {
      const denial = denialOf(share, levels, amounts);
      // A share's levels are only an estimate of the fleet's.
      return configured ? denial : this.noteDenial(share, denial);
    }
    if (configured && !requestsCharged) this.settler.owe(requestsOf(ticket));
    const setAside = setAsideOf(ticket, amounts, replicas);
    return this.grant(ticket, id, { levels, setAside }, (charges) => {
      const settled = this.local.settle(id, shareOfCharges(charges, replicas));
      if (this.fleet.up) this.settler.settle(id, charges, 'arrears');
      else if (configured) this.settler.owe(charges);
      else this.budgets.noteLevels(charges, settled);
    });
  }

  private noteDenial({ claims }: Ticket, denial: Denial): Denial {
    const { meter, levels = [] } = denial;
    if (meter.limit !== 'spend' || isHeadroom(meter)) return denial;
    const level = levels[claims.findIndex((claim) => claim.meter === meter)];
    if (level !== undefined) this.budgets.noteRefusal(meter, level);
    return denial;
  }

  /** Holds the ticket's slots, here and in Redis, until it is settled. */
  private grant(
    ticket: Ticket,
    id: string,
    { levels, setAside }: Pick<Grant, 'levels' | 'setAside'>,
    record: (charges: readonly Charge[]) => void,
  ): Grant {
    if (ticket.held.length === 0) return { granted: true, levels };
    const slots = ticket.held.map(({ meter }) => meter).filter(isSlots);
    for (const meter of slots) this.local.hold(meter, id);
    this.leases.keep(id, slots);
    let settled = false;
    const settle = (used: Used) => {
      if (settled) return;
      settled = true;
      for (const meter of slots) this.local.release(meter, id);
      this.leases.drop(id);
      record(chargesOf(ticket, used));
    };
    return { granted: true, levels, setAside, settle };
  }

  private upkeep(): void {
    if (!this.fleet.up) return;
    this.leases.renew();
    void this.settler.catchUp();
  }

  private idFor({ held }: Ticket): string {
    return held.length === 0 ? '' : this.idPrefix + (this.reservations++).toString(36);
  }
}

function isSlots({ limit }: Meter): boolean {
  return limit === 'concurrency';
}

function chargesOf({ held }: Ticket, { tokens, nanos }: Used): Charge[] {
  return held.map(({ meter }) => {
    if (isSlots(meter) || isHeadroom(meter)) return { meter, amount: 0 };
    return { meter, amount: meter.limit === 'tokens' ? tokens : nanos };
  });
}

function requestsOf({ claims }: Ticket): Charge[] {
  const requests = claims.filter(({ meter }) => meter.limit === 'requests');
  return requests.map(({ meter }) => ({ meter, amount: 1 }));
}
