import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeAll, describe, expect, it } from '@jest/globals';
import { Pool } from 'undici';
import type { Simulator } from '#simulator';
import { LEASE_MS } from '../../libs/ratelimit/src/store/redis-limit.store.js';
import {
  simulated,
  startFleet,
  startRedis,
  startSimulator,
  waitFor,
  type TestGateway,
} from '../support/index.js';
import { bearer, countEach, paced, statusOf, tally } from '../support/traffic.js';

let simulator: Simulator;
let fleet: TestGateway[] = [];

beforeAll(async () => {
  simulator = await startSimulator();
});
afterEach(() => Promise.all(fleet.map(({ kill }) => kill())));

async function start(size: number, settings: object, env?: Record<string, string>) {
  const redis = await startRedis();
  const models = simulated(simulator, { default: 'openai', hanging: 'openai' });
  const config = { ...models, redis: { url: redis.url, timeout: '5s' }, ...settings };
  fleet = await startFleet(size, config, { env });
  return redis;
}

const status = (replica: number, key: string, model = 'default') =>
  statusOf(fleet[replica % fleet.length].chat({ model }, bearer(key)));

describe('a global limit of 50 a second on three replicas', () => {
  it('lets 99% of normal traffic through a low-priority flood of five times the rate', async () => {
    const keys = [
      { name: 'batch', key: 'batch-key', limits: { priority: 'low' } },
      { name: 'app', key: 'app-key' },
    ];
    await start(3, { auth: { keys }, global: { requests: '50/s' } });
    const [low, normal] = await Promise.all([
      paced(250, 20, (i) => status(i, 'batch-key')).then(countEach),
      paced(10, 20, (i) => status(i, 'app-key')).then(countEach),
    ]);
    expect(normal[200]).toBeGreaterThanOrEqual(198);
    expect(low[200] + low[503]).toBe(5000);
    // 70% of the rate for 20 s, and of the burst.
    expect(low[200]).toBeGreaterThan(650);
    expect(low[200]).toBeLessThan(770);
  });
});

describe('a slot', () => {
  it('lasts through a call longer than its lease, and no longer than the lease once its replica is killed', async () => {
    await start(3, {
      auth: { keys: [{ name: 'app', key: 'app-key', limits: { concurrency: 2 } }] },
    });
    simulator.script('hanging', { fault: 'silence' });
    const hang = (replica: number) => void status(replica, 'app-key', 'hanging').catch(() => 'cut');
    hang(0);
    hang(1);
    await waitFor(() => simulator.openCalls('hanging') === 2);
    await sleep(LEASE_MS + 2000);
    expect(await status(2, 'app-key')).toBe(429);

    // The other replica's renewals keep the key alive, so only the lease itself can free the slot.
    await fleet[0].kill();
    const killedAt = performance.now();
    await waitFor(async () => (await status(2, 'app-key')) === 200, { intervalMs: 100 });
    expect(performance.now() - killedAt).toBeLessThan(LEASE_MS + 500);
  });
});

describe('distinct users', () => {
  it('leave a bounded number of keys in Redis, and 150,000 of them fit a heap of 128 MB', async () => {
    const settings = {
      tiers: { free: { requests: '5/s', concurrency: 5 } },
      auth: { keys: [{ name: 'web', key: 'web-key', trusted: true }] },
    };
    const redis = await start(1, settings, { NODE_OPTIONS: '--max-old-space-size=128' });
    const pool = new Pool(fleet[0].url, { connections: 32 });
    const body = JSON.stringify({ model: 'default', messages: [{ role: 'user', content: 'hi' }] });
    const statuses: number[] = [];
    let users = 0;
    await tally(32, async () => {
      while (users < 150_000) {
        const named = { 'x-user-id': `user-${users}`, 'x-tenant-id': `tenant-${users++}` };
        const headers = { ...bearer('web-key'), 'content-type': 'application/json', ...named };
        const reply = await pool.request({
          path: '/v1/chat/completions',
          method: 'POST',
          headers,
          body,
        });
        await reply.body.dump();
        statuses.push(reply.statusCode);
      }
    });
    await pool.close();

    expect(countEach(statuses)).toEqual({ 200: 150_000 });
    // A day's and a month's spend of 5,000 users and tenants, and of the key, the model and the fleet.
    const spendKeys = 2 * (5000 + 3);
    // Not DBSIZE, which counts expired keys that Redis has yet to reclaim.
    await waitFor(async () => (await redis.client.keys('*')).length < spendKeys + 20);
    const spend = await redis.client.keys('*:spend:*');
    expect(spend).toHaveLength(spendKeys);
    expect(
      Math.min(...(await Promise.all(spend.map((key) => redis.client.ttl(key))))),
    ).toBeGreaterThan(0);
    const [usage] = await redis.client.keys('*{usage}:day:*');
    expect(await redis.client.hlen(usage)).toBeLessThan(1000);
  }, 600_000);
});
