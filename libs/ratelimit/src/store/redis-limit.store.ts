import { inRuns } from '#core';
import { loadScript, type Fleet, type Keys, type LuaScript } from '#redis';
import { DAY_MS } from '../calendar.js';
import { isHeadroom, type Meter } from '../meter.js';
import type { Ticket } from '../ticket.js';
import type { Charge, LimitStore, StoreReply } from './limit.store.js';
import { ScriptQueue } from './script-queue.js';

/** See settle.lua. */
export type SettleMode = 'first' | 'repeat' | 'arrears';

export interface Lease {
  readonly meter: Meter;
  readonly id: string;
}

const METERS_A_READ = 500;

/** The longest that a dead replica keeps a slot. */
export const LEASE_MS = 10_000;

const KINDS = { requests: 1, tokens: 2, concurrency: 3, spend: 4 };
const HEADROOM = 5;
export const SPEND_KEPT_MS = { day: 2 * DAY_MS, month: 32 * DAY_MS };

const lua = (name: string) => new URL(`lua/${name}.lua`, import.meta.url);

export class RedisLimitStore implements LimitStore {
  private readonly scripts: Record<'renew' | 'read', LuaScript>;
  private readonly admissions: ScriptQueue;
  private readonly settlements: ScriptQueue;

  /** `clock` is a Lua prelude that sets `now`. */
  constructor(
    private readonly fleet: Fleet,
    private readonly keys: Keys,
    clock = lua('clock'),
  ) {
    const load = (...names: string[]) =>
      loadScript(clock, ...['commands', 'leases', ...names].map(lua));
    this.scripts = { renew: load('renew'), read: load('meters', 'read-levels') };
    this.settlements = new ScriptQueue(fleet, load('meters', 'settle'));
    // A retry needs the room that its last call has just given back.
    this.admissions = new ScriptQueue(fleet, load('meters', 'admit'), this.settlements);
    fleet.onFlush(this.settlements.flush);
  }

  admit(ticket: Ticket, id: string): Promise<StoreReply | undefined> {
    return new Promise((resolve) => {
      this.admissions.add({
        addTo: (keys, args) => {
          const encoded = (ticket.encoded ??= encode(ticket));
          const holds = ticket.held.length > 0;
          keys.push(...encoded.keys);
          if (holds) keys.push(this.keys.reservation(id));
          args.push(encoded.claims, holds ? id : '');
        },
        onReply: (reply) => resolve(reply && decodeReply(ticket, reply)),
      });
    });
  }

  settle(
    id: string,
    charges: readonly Charge[],
    mode: SettleMode = 'first',
  ): Promise<readonly number[] | undefined> {
    return new Promise((resolve) => {
      this.settlements.add({
        addTo: (keys, args) => {
          const rows = charges.map(({ meter, amount }) => [kindOf(meter), paceOf(meter), amount]);
          keys.push(...charges.map(({ meter }) => meter.key), this.keys.reservation(id));
          args.push(JSON.stringify(rows), id, mode);
        },
        onReply: (reply) => resolve(reply && decodeLevels(charges, reply, 0)),
      });
    });
  }

  async renew(leases: readonly Lease[]): Promise<void> {
    const keys = leases.map(({ meter }) => meter.key);
    const args = [...keys, LEASE_MS, ...leases.map(({ id }) => id)];
    // By its source: a second try after NOSCRIPT could come behind a release, and take the slot again.
    await this.fleet.call((client) => client.eval(this.scripts.renew.source, keys.length, ...args));
  }

  async readLevels(meters: readonly Meter[]): Promise<readonly number[] | undefined> {
    this.settlements.flush();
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
