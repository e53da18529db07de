import { inRuns } from '#core';
import { loadScript, type Fleet, type Keys, type LuaScript } from '#redis';
import { DAY_MS } from '../calendar.js';
import { isHeadroom, type Meter } from '../meter.js';
import type { Ticket } from '../ticket.js';
import type { Charge, LimitStore, StoreReply } from './limit.store.js';

/** See settle.lua. */
export type SettleMode = 'first' | 'repeat' | 'arrears';

export interface Lease {
  readonly meter: Meter;
  readonly id: string;
}

interface Admission {
  readonly ticket: Ticket;
  readonly id: string;
  readonly resolve: (reading: StoreReply | undefined) => void;
}

interface Settlement {
  readonly id: string;
  readonly charges: readonly Charge[];
  readonly mode: SettleMode;
  readonly resolve: (levels: readonly number[] | undefined) => void;
}

/** Redis serves nobody else during a run, which at this size takes about a millisecond at most. */
const CALLS_A_RUN = 64;
const METERS_A_READ = 500;

/** The longest that a dead replica keeps a slot. */
export const LEASE_MS = 10_000;

const KINDS = { requests: 1, tokens: 2, concurrency: 3, spend: 4 };
const HEADROOM = 5;
export const SPEND_KEPT_MS = { day: 2 * DAY_MS, month: 32 * DAY_MS };

const lua = (name: string) => new URL(`lua/${name}.lua`, import.meta.url);

export class RedisLimitStore implements LimitStore {
  private readonly scripts: Record<'admit' | 'settle' | 'renew' | 'read', LuaScript>;
  private readonly admissions: Admission[] = [];
  private readonly settlements: Settlement[] = [];

  /** `clock` is a Lua prelude that sets `now`. */
  constructor(
    private readonly fleet: Fleet,
    private readonly keys: Keys,
    clock = lua('clock'),
  ) {
    const load = (name: string) => loadScript(clock, lua('leases'), lua('meters'), lua(name));
    this.scripts = {
      admit: load('admit'),
      settle: load('settle'),
      renew: loadScript(clock, lua('leases'), lua('renew')),
      read: load('read-levels'),
    };
    fleet.onFlush(this.settleWaiting);
  }

  /** Tickets that come together share one run of the script, which costs both sides far less. */
  admit(ticket: Ticket, id: string): Promise<StoreReply | undefined> {
    return new Promise((resolve) => {
      if (this.admissions.push({ ticket, id, resolve }) === 1) process.nextTick(this.admitWaiting);
    });
  }

  settle(
    id: string,
    charges: readonly Charge[],
    mode: SettleMode = 'first',
  ): Promise<readonly number[] | undefined> {
    return new Promise((resolve) => {
      const count = this.settlements.push({ id, charges, mode, resolve });
      if (count === 1) process.nextTick(this.settleWaiting);
    });
  }

  async renew(leases: readonly Lease[]): Promise<void> {
    const keys = leases.map(({ meter }) => meter.key);
    const args = [...keys, LEASE_MS, ...leases.map(({ id }) => id)];
    // By its source: a second try after NOSCRIPT could come behind a release, and take the slot again.
    await this.fleet.call((client) => client.eval(this.scripts.renew.source, keys.length, ...args));
  }

  async readLevels(meters: readonly Meter[]): Promise<readonly number[] | undefined> {
    this.settleWaiting();
    const levels: number[] = [];
    for (const some of inRuns(meters, METERS_A_READ)) {
      const encoded = JSON.stringify(some.map((meter) => [kindOf(meter), paceOf(meter)]));
      const reply = await this.fleet.run(
        this.scripts.read,
        some.map(({ key }) => key),
        [encoded],
      );
      if (!reply) return undefined;
      levels.push(
        ...decodeLevels(
          some.map((meter) => ({ meter })),
          reply as number[],
          0,
        ),
      );
    }
    return levels;
  }

  private readonly admitWaiting = (): void => {
    // A retry needs the room that its last call has just given back.
    this.settleWaiting();
    while (this.admissions.length > 0) void this.admitAll(this.admissions.splice(0, CALLS_A_RUN));
  };

  private readonly settleWaiting = (): void => {
    while (this.settlements.length > 0) {
      void this.settleAll(this.settlements.splice(0, CALLS_A_RUN));
    }
  };

  private async admitAll(admissions: readonly Admission[]): Promise<void> {
    const keys: string[] = [];
    const args: string[] = [];
    for (const { ticket, id } of admissions) {
      const encoded = (ticket.encoded ??= encode(ticket));
      const holds = ticket.held.length > 0;
      keys.push(...encoded.keys);
      if (holds) keys.push(this.keys.reservation(id));
      args.push(encoded.claims, holds ? id : '');
    }
    const replies = await this.fleet.run(this.scripts.admit, keys, args, admissions.length);
    admissions.forEach(({ ticket, resolve }, index) => {
      const reply = (replies as number[][] | undefined)?.[index];
      resolve(reply && decodeReply(ticket, reply));
    });
  }

  private async settleAll(settlements: readonly Settlement[]): Promise<void> {
    const keys: string[] = [];
    const args: string[] = [];
    for (const { id, charges, mode } of settlements) {
      const rows = charges.map(({ meter, amount }) => [kindOf(meter), paceOf(meter), amount]);
      keys.push(...charges.map(({ meter }) => meter.key), this.keys.reservation(id));
      args.push(JSON.stringify(rows), id, mode);
    }
    const replies = await this.fleet.run(this.scripts.settle, keys, args, settlements.length);
    settlements.forEach(({ charges, resolve }, index) => {
      const reply = (replies as number[][] | undefined)?.[index];
      resolve(reply && decodeLevels(charges, reply, 0));
    });
  }
}

function kindOf(meter: Meter): number {
  return isHeadroom(meter) ? HEADROOM : KINDS[meter.limit];
}

function paceOf({ limit, period, drainPerMs, lapsesAt }: Meter): number {
  if (lapsesAt !== undefined) return lapsesAt;
  if (period) return SPEND_KEPT_MS[period.unit];
  return limit === 'concurrency' ? LEASE_MS : drainPerMs;
}

function encode({ claims }: Ticket): NonNullable<Ticket['encoded']> {
  const rows = claims.map(({ meter, least, most, usual, isCap = false }) => [
    kindOf(meter),
    paceOf(meter),
    meter.capacity,
    least,
    most,
    ...(usual === undefined ? [] : [usual, isCap]),
  ]);
  return { keys: claims.map(({ meter }) => meter.key), claims: JSON.stringify(rows) };
}

function decodeReply({ claims, isFlexible }: Ticket, reply: number[]): StoreReply {
  const amounts = isFlexible ? reply.slice(-claims.length) : undefined;
  return { granted: reply[0] === 1, levels: decodeLevels(claims, reply, 1), amounts };
}

function decodeLevels(of: readonly { meter: Meter }[], reply: number[], start: number): number[] {
  const levels: number[] = [];
  let next = start;
  for (const { meter } of of) {
    const units = reply[next++];
    if (units === undefined) break;
    levels.push(meter.drainPerMs > 0 ? units + (reply[next++] ?? 0) / 1e6 : units);
  }
  return levels;
}
