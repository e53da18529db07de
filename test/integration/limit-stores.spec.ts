import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, describe, expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { metersOf, type Meter } from '../../libs/ratelimit/src/meter.js';
import type { LimitStore } from '../../libs/ratelimit/src/store/limit.store.js';
import { MemoryLimitStore } from '../../libs/ratelimit/src/store/memory-limit.store.js';
import { LEASE_MS, RedisLimitStore } from '../../libs/ratelimit/src/store/redis-limit.store.js';
import { Ticket } from '../../libs/ratelimit/src/ticket.js';
import { denialOf } from '../../libs/ratelimit/src/decision.js';
import { joinFleet, type TestFleet } from '../support/fleet.js';
import { startRedis, tempDir, type TestRedis } from '../support/index.js';

const MINUTE = 60_000;

let redis: TestRedis;
let link: TestFleet;
let memoryStore: MemoryLimitStore;
let redisStore: RedisLimitStore;
let now = 1_800_000_000_000;

/** Moves the clock of both stores. */
async function advance(ms: number) {
  await redis.client.set('test-clock', (now += ms));
}

beforeAll(async () => {
  redis = await startRedis();
  link = await joinFleet({ url: redis.url });
  const clock = join(tempDir(), 'clock.lua');
  writeFileSync(clock, "local now = tonumber(redis.call('GET', 'test-clock'))");
  redisStore = new RedisLimitStore(link.fleet, link.keys, pathToFileURL(clock));
  memoryStore = new MemoryLimitStore(() => now);
  await advance(0);
});

const meter = (limit: Meter['limit'], capacity: number, drainAMinute = 0): Meter => ({
  scope: 'key',
  limit,
  key: link.keys.limit(limit, 'key', randomUUID()),
  capacity,
  drainPerMs: drainAMinute / MINUTE,
  period: limit === 'spend' ? { unit: 'day', endsAt: Infinity } : undefined,
});

const ticketOf = (...claims: [Meter, number?, number?][]) =>
  new Ticket(claims.map(([meter, least = 1, most = least]) => ({ meter, least, most })));

const rounded = (levels: readonly number[] = []) => levels.map((level) => +level.toFixed(4));

async function admit(store: LimitStore, ticket: Ticket, id: string = randomUUID()) {
  const reading = await store.admit(ticket, id);
  return { granted: reading?.granted, levels: rounded(reading?.levels) };
}

describe.each([
  ['memory', (): LimitStore => memoryStore],
  ['Redis', (): LimitStore => redisStore],
])('the %s store', (_, store) => {
  it('admits exactly the burst of parallel requests', async () => {
    const ticket = ticketOf([meter('requests', 5, 5)]);
    const readings = await Promise.all(Array.from({ length: 20 }, () => admit(store(), ticket)));
    expect(readings.filter(({ granted }) => granted)).toHaveLength(5);
  });

  it('admits when the quoted wait has passed, and no sooner', async () => {
    const ticket = ticketOf([meter('requests', 1, 7)]);
    await admit(store(), ticket);
    await advance(1234);
    const refused = await store().admit(ticket, '');
    const { retryAfterMs } = denialOf(ticket, refused?.levels ?? []);
    await advance(retryAfterMs - 1);
    expect((await admit(store(), ticket)).granted).toBe(false);
    await advance(1);
    expect((await admit(store(), ticket)).granted).toBe(true);
  });

  it('charges nothing when one claim does not fit', async () => {
    const [requests, slots] = [meter('requests', 2, 2), meter('concurrency', 1)];
    const ticket = ticketOf([requests], [slots]);
    await admit(store(), ticket);
    expect(await admit(store(), ticket)).toEqual({ granted: false, levels: [1, 1] });
    expect(await admit(store(), ticketOf([requests]))).toEqual({ granted: true, levels: [2] });
  });

  it('takes only the room there is for a claim that can make do with less', async () => {
    const ticket = ticketOf([meter('spend', 100), 10, 70]);
    expect((await admit(store(), ticket)).levels).toEqual([70]);
    expect((await admit(store(), ticket)).levels).toEqual([100]);
    expect((await admit(store(), ticket)).granted).toBe(false);
  });

  it('leaves a debt when a call used more than the limit', async () => {
    const [tokens, id] = [meter('tokens', 100, 100), randomUUID()];
    await admit(store(), ticketOf([tokens, 10]), id);
    expect(await store().settle(id, [{ meter: tokens, amount: 250 }])).toEqual([250]);
    await advance(MINUTE);
    expect(await admit(store(), ticketOf([tokens]))).toEqual({ granted: false, levels: [150] });
  });

  it('refunds no more than the burst', async () => {
    const [tokens, id] = [meter('tokens', 100, 100), randomUUID()];
    await admit(store(), ticketOf([tokens, 80]), id);
    await advance(MINUTE);
    await store().settle(id, [{ meter: tokens, amount: 0 }]);
    expect((await admit(store(), ticketOf([tokens, 101]))).granted).toBe(false);
  });

  it('counts a million dollars to the nano-dollar', async () => {
    const [spend, id] = [meter('spend', 1e15), randomUUID()];
    await admit(store(), ticketOf([spend, 1e15 - 7]), id);
    expect(await store().settle(id, [{ meter: spend, amount: 1e15 - 1 }])).toEqual([1e15 - 1]);
  });
});

describe('the Redis store', () => {
  it('frees a slot whose lease is not renewed, and keeps one whose lease is', async () => {
    const slots = meter('concurrency', 2);
    const ticket = ticketOf([slots]);
    await admit(redisStore, ticket, 'dead');
    await admit(redisStore, ticket, 'alive');
    await advance(LEASE_MS - 1);
    await redisStore.renew([{ meter: slots, id: 'alive' }]);
    expect((await admit(redisStore, ticket)).granted).toBe(false);
    await advance(1);
    expect(await admit(redisStore, ticket)).toEqual({ granted: true, levels: [2] });
  });

  it('does not take a slot again by a renewal that was sent before its release', async () => {
    const slots = meter('concurrency', 1);
    const release = (id: string) => redisStore.settle(id, [{ meter: slots, amount: 0 }]);
    // Redis then knows the script that settles, but not the one that renews.
    await redis.client.script('FLUSH');
    await release('earlier');
    await admit(redisStore, ticketOf([slots]), 'ending');
    await Promise.all([redisStore.renew([{ meter: slots, id: 'ending' }]), release('ending')]);
    expect((await admit(redisStore, ticketOf([slots]))).granted).toBe(true);
  });

  it.each([
    ['first', 'repeat'],
    ['repeat', 'first'],
    ['repeat', 'repeat'],
  ] as const)('settles once when sent as %s and then as %s', async (...modes) => {
    for (const inOneRun of [false, true]) {
      const [spend, id] = [meter('spend', 100), randomUUID()];
      await admit(redisStore, ticketOf([spend, 50]), id);
      for (const mode of modes) {
        const settled = redisStore.settle(id, [{ meter: spend, amount: 20 }], mode);
        if (!inOneRun) await settled;
      }
      expect(await redisStore.readLevels([spend])).toEqual([20]);
    }
  });

  it('frees a slot ahead of the admissions that are waiting with its release', async () => {
    const slots = meter('concurrency', 1);
    await admit(redisStore, ticketOf([slots]), 'ending');
    const other = admit(redisStore, ticketOf([meter('requests', 1, 1)]));
    const released = redisStore.settle('ending', [{ meter: slots, amount: 0 }]);
    expect((await admit(redisStore, ticketOf([slots]))).granted).toBe(true);
    await Promise.all([other, released]);
  });

  it('takes arrears once, however often they are sent', async () => {
    const [spend, id] = [meter('spend', 100), randomUUID()];
    for (let i = 0; i < 3; i++) {
      await redisStore.settle(id, [{ meter: spend, amount: 9 }], 'arrears');
    }
    expect(await redisStore.readLevels([spend])).toEqual([9]);
  });

  it('ignores an admission that arrives after it was called off', async () => {
    const [slots, id] = [meter('concurrency', 1), randomUUID()];
    await redisStore.settle(id, [{ meter: slots, amount: 0 }], 'repeat');
    await admit(redisStore, ticketOf([slots]), id);
    expect((await admit(redisStore, ticketOf([slots]))).granted).toBe(true);
  });

  it('reads spend that was stored in format v1', async () => {
    await redis.client.set(`${link.prefix}:v1:{limits}:spend:2027-01-02:key:batch`, '1500000000');
    await redis.client.set(`${link.prefix}:v1:{limits}:spend:2027-01:key:batch`, '41500000000');
    const limits = { spend: [{ usd: 2, period: 'day' as const }] };
    const subject = { scope: 'key' as const, name: 'batch', limits };
    const [day, month] = metersOf(subject, link.keys, 'normal', Date.UTC(2027, 0, 2, 12));

    expect(await redisStore.readLevels([day, month])).toEqual([1.5e9, 41.5e9]);
    expect((await admit(redisStore, ticketOf([day, 0.5e9 + 1]))).granted).toBe(false);
    expect((await admit(redisStore, ticketOf([day, 0.5e9]))).granted).toBe(true);
    await redis.client.del(month.key);
  });

  it('gives every key an expiry', async () => {
    const meters = [meter('requests', 1, 1), meter('concurrency', 1), meter('spend', 1)];
    await admit(redisStore, ticketOf(...meters.map((one): [Meter] => [one])));
    const keys = await redis.client.keys(`${link.prefix}:*`);
    expect(keys.length).toBeGreaterThan(3);
    expect(await Promise.all(keys.map((key) => redis.client.pttl(key)))).not.toContain(-1);
  });
});

describe('both stores', () => {
  const SHAPES = [
    ['requests', 4, 1],
    ['requests', 9, 2],
    ['tokens', 100, 7],
    ['concurrency', 3, 0],
    ['spend', 400, 0],
  ] as const;
  const amount = fc.integer({ min: 0, max: 70 });
  const step = fc.oneof(
    {
      weight: 3,
      arbitrary: fc.record({
        claim: fc.subarray([0, 1, 2, 3, 4], { minLength: 1 }),
        least: amount,
        extra: amount,
      }),
    },
    { weight: 2, arbitrary: fc.record({ settle: fc.nat(), used: fc.nat(150) }) },
    { weight: 1, arbitrary: fc.record({ minutes: fc.integer({ min: 1, max: 5 }) }) },
  );

  /** The model is whole numbers in an array, drained minute by minute. */
  async function holdsToModel(steps: (typeof step extends fc.Arbitrary<infer S> ? S : never)[]) {
    const meters = SHAPES.map(([limit, capacity, drain]) => meter(limit, capacity, drain));
    const levels = SHAPES.map(() => 0);
    const open: { id: string; taken: Map<number, number> }[] = [];
    const stores = [memoryStore, redisStore];
    const sized = (index: number) => index === 2 || index === 4;

    for (const action of steps) {
      if ('claim' in action) {
        const { claim, least, extra } = action;
        const wish = (i: number) => (sized(i) ? [least, least + extra] : [1, 1]);
        const room = (i: number) => SHAPES[i][1] - levels[i];
        const granted = claim.every((i) => wish(i)[0] <= room(i));
        const taken = new Map(claim.map((i) => [i, granted ? Math.min(wish(i)[1], room(i)) : 0]));
        for (const [i, took] of taken) levels[i] += took;

        const id = randomUUID();
        const ticket = ticketOf(...claim.map((i) => [meters[i], ...wish(i)] as [Meter]));
        const expected = { granted, levels: claim.map((i) => levels[i]) };
        for (const store of stores) expect(await admit(store, ticket, id)).toEqual(expected);
        const held = new Map([...taken].filter(([i]) => SHAPES[i][0] !== 'requests'));
        if (granted && held.size > 0) open.push({ id, taken: held });
      } else if ('minutes' in action) {
        SHAPES.forEach(
          ([, , drain], i) => (levels[i] = Math.max(0, levels[i] - drain * action.minutes)),
        );
        await advance(action.minutes * MINUTE);
        const running = open.filter(({ taken }) => taken.has(3));
        await redisStore.renew(running.map(({ id }) => ({ meter: meters[3], id })));
      } else if (open.length > 0) {
        const [{ id, taken }] = open.splice(action.settle % open.length, 1);
        const used = (i: number) => (sized(i) ? action.used : 0);
        for (const [i, took] of taken) levels[i] = Math.max(0, levels[i] - took + used(i));

        const charges = [...taken.keys()].map((i) => ({ meter: meters[i], amount: used(i) }));
        const expected = [...taken.keys()].map((i) => (sized(i) ? levels[i] : 0));
        for (const store of stores) {
          expect(rounded(await store.settle(id, charges))).toEqual(expected);
        }
        expect(await redisStore.readLevels([meters[3]])).toEqual([levels[3]]);
        expect(memoryStore.levelOf(meters[3])).toBe(levels[3]);
        expect(memoryStore.settle(id, charges)).toEqual([]);
        expect(await redisStore.settle(id, charges, 'repeat')).toEqual([]);
      }
    }
  }

  it('hold to one model through any run of admissions, settlements and waits', async () => {
    const runs = fc.array(step, { minLength: 10, maxLength: 50 });
    await fc.assert(fc.property(runs, holdsToModel), { seed: 20270102, numRuns: 120 });
  });

  it('decide tickets that come together as they would one by one, and keep what each took', async () => {
    const wish = fc.record({
      claim: fc.subarray([0, 1, 2, 3, 4], { minLength: 1 }),
      least: amount,
    });
    const agree = fc.property(fc.array(wish, { maxLength: 150, size: 'max' }), async (wishes) => {
      const meters = SHAPES.map(([limit, capacity, drain]) => meter(limit, capacity * 12, drain));
      const size = (i, least) => (i === 2 || i === 4 ? least : 1);
      const visits = wishes.map(({ claim, least }) => ({
        id: randomUUID(),
        ticket: ticketOf(...claim.map((i) => [meters[i], size(i, least)])),
      }));
      const play = async (store) => {
        const readings = await Promise.all(
          visits.map(({ ticket, id }) => admit(store, ticket, id)),
        );
        const refunds = visits
          .filter(({ ticket }, index) => readings[index].granted && ticket.held.length > 0)
          .map(async ({ ticket, id }) => {
            const unused = ticket.held.map(({ meter }) => ({ meter, amount: 0 }));
            return rounded(await store.settle(id, unused));
          });
        return [readings, await Promise.all(refunds)];
      };
      expect(await play(redisStore)).toEqual(await play(memoryStore));
    });
    await fc.assert(agree, { seed: 20270102, numRuns: 25 });
  });
});
