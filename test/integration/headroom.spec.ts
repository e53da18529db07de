import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { headroomOf, metersOf } from '../../libs/ratelimit/src/meter.js';
import { MemoryLimitStore } from '../../libs/ratelimit/src/store/memory-limit.store.js';
import { RedisLimitStore } from '../../libs/ratelimit/src/store/redis-limit.store.js';
import { Ticket } from '../../libs/ratelimit/src/ticket.js';
import { joinFleet } from '../support/fleet.js';
import { startRedis, tempDir } from '../support/index.js';

const CAPACITY = 10_000;

let link, redisStore;

beforeAll(async () => {
  link = await joinFleet({ url: (await startRedis()).url });
  redisStore = new RedisLimitStore(link.fleet, link.keys);
});

function newBudget() {
  const limits = { spend: [{ period: 'day', usd: CAPACITY / 1e9 }] };
  return metersOf({ scope: 'key', name: randomUUID(), limits }, link.keys, 'normal', Date.now())[0];
}

const ticketOf = (budget, { least, charged, usual, most, isCap }, timeLeftMs = 60_000) =>
  new Ticket([
    { meter: budget, least, most: charged },
    {
      meter: headroomOf(budget, timeLeftMs),
      least: usual,
      usual: usual - charged,
      most: most - charged,
      isCap,
    },
  ]);

it('never sets aside more than a budget has, and agrees in Lua and in the process', async () => {
  const amounts = fc.oneof(
    fc.constant({ least: 10, charged: 100, usual: 800, most: 6000 }),
    fc.constant({ least: 900, charged: 900, usual: 900, most: 7000, isCap: true }),
    fc.integer({ min: 1, max: 3000 }).map((n) => ({ least: n, charged: n, usual: n, most: n })),
  );
  const step = fc.oneof(
    fc.record({ amounts }),
    fc.record({ amounts }),
    fc.record({ which: fc.nat(), percent: fc.nat(100) }),
  );
  const verdicts = new Set();
  const history = fc.property(fc.array(step, { minLength: 20, maxLength: 50 }), async (steps) => {
    const [budget, memoryStore, running] = [newBudget(), new MemoryLimitStore(), []];
    let spent = 0;
    for (const { amounts, which, percent } of steps) {
      if (amounts) {
        const [ticket, id] = [ticketOf(budget, amounts), randomUUID()];
        const reading = await redisStore.admit(ticket, id);
        expect(reading).toEqual(memoryStore.admit(ticket, id));
        verdicts.add(reading.granted);
        if (reading.granted) running.push({ ticket, id, reserved: reading.amounts[1] });
      } else if (running.length > 0) {
        const [{ ticket, id, reserved }] = running.splice(which % running.length, 1);
        const amount = Math.floor((reserved * percent) / 100);
        const charges = ticket.held.map(({ meter }, index) => ({
          meter,
          amount: index === 0 ? amount : 0,
        }));
        spent += amount;
        expect(await redisStore.settle(id, charges)).toEqual(memoryStore.settle(id, charges));
      }
      expect(running.reduce((sum, { reserved }) => sum + reserved, spent)).toBeLessThanOrEqual(
        CAPACITY,
      );
    }
  });
  await fc.assert(history, { seed: 13, numRuns: 60 });
  expect(verdicts.size).toBe(2);
});

it("lets a killed replica's headroom lapse, and keeps only what it was charged", async () => {
  const budget = newBudget();
  const greedy = { least: 10, charged: 100, usual: 9000, most: 9000 };
  await redisStore.admit(ticketOf(budget, greedy), randomUUID());
  expect((await redisStore.admit(ticketOf(budget, greedy), randomUUID())).granted).toBe(false);

  const clock = join(tempDir(), 'clock.lua');
  writeFileSync(clock, `local now = ${Date.now() + 4 * 60_000}`);
  const later = new RedisLimitStore(link.fleet, link.keys, pathToFileURL(clock));
  expect(await later.admit(ticketOf(budget, greedy, 5 * 60_000), randomUUID())).toMatchObject({
    granted: true,
    amounts: [100, 9000],
  });
});

it('keeps headroom until its last call lapses, and no longer than it is held', async () => {
  const [budget, ids] = [newBudget(), [randomUUID(), randomUUID()]];
  const amounts = { least: 10, charged: 100, usual: 800, most: 800 };
  const tickets = [10, 1].map((minutes) => ticketOf(budget, amounts, minutes * 60_000));
  const minutesLeft = async () =>
    (await link.fleet.call((redis) => redis.pttl(tickets[0].held[1].meter.key))) / 60_000;
  const settle = (index) =>
    redisStore.settle(
      ids[index],
      tickets[index].held.map(({ meter }) => ({ meter, amount: 0 })),
    );
  for (const index of [0, 1]) await redisStore.admit(tickets[index], ids[index]);
  expect(await minutesLeft()).toBeGreaterThan(10);
  await settle(0);
  expect(await minutesLeft()).toBeGreaterThan(1);
  expect(await minutesLeft()).toBeLessThanOrEqual(3);
  await settle(1);
  expect(await minutesLeft()).toBeLessThan(0);
});
