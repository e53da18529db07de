import { createHash } from 'node:crypto';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { WindowCounter } from '#redis';
import { joinFleet, type TestFleet } from '../support/fleet.js';
import { freePort, startRedis, waitFor, type TestRedis } from '../support/index.js';

const source = "return redis.call('INCR', KEYS[1])";
const INCREMENT = { source, sha: createHash('sha1').update(source).digest('hex') };

const increment = ({ fleet, prefix }: TestFleet) => fleet.run(INCREMENT, [prefix], []);
const messages = ({ log }: TestFleet) => log.lines.map(({ msg }) => msg);

describe('a fleet on a healthy Redis', () => {
  let redis: TestRedis;
  beforeAll(async () => {
    redis = await startRedis();
  });

  it('runs a script once after Redis has forgotten it', async () => {
    const replica = await joinFleet({ url: redis.url });
    expect(await increment(replica)).toBe(1);
    await redis.client.script('FLUSH');
    expect(await increment(replica)).toBe(2);
  });

  it('counts replicas as they come and go', async () => {
    const first = await joinFleet({ url: redis.url });
    const second = await joinFleet({ url: redis.url, prefix: first.prefix });
    expect(second.fleet.replicas).toBe(2);
    await waitFor(() => first.fleet.replicas === 2);
    await second.fleet.onApplicationShutdown();
    await waitFor(() => first.fleet.replicas === 1);
  });

  it('gives a hint to every replica, the sender included', async () => {
    const first = await joinFleet({ url: redis.url });
    const second = await joinFleet({ url: redis.url, prefix: first.prefix });
    const heard: string[] = [];
    for (const { fleet } of [first, second]) fleet.subscribe('topic', (hint) => heard.push(hint));
    await waitFor(async () => (await redis.client.pubsub('NUMSUB', first.keys.hints()))[1] === 2);
    first.fleet.publish('other', 'unheard');
    first.fleet.publish('topic', 'two\nlines');
    await waitFor(() => heard.length === 2);
    expect(heard).toEqual(['two\nlines', 'two\nlines']);
  });

  it('does not blame Redis for a stall of its own event loop', async () => {
    const replica = await joinFleet({ url: redis.url, timeoutMs: 400 });
    await increment(replica);
    const replies = Promise.all([1, 2, 3, 4].map(() => increment(replica)));
    await new Promise(setImmediate);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 600);
    expect(await replies).toEqual([2, 3, 4, 5]);
  });

  it('stays up, and logs once, when Redis refuses a command', async () => {
    const replica = await joinFleet({ url: redis.url });
    for (let i = 0; i < 5; i++) {
      expect(await replica.fleet.call((client) => client.call('NOPE', 'a prompt'))).toBeUndefined();
    }
    expect(replica.fleet.up).toBe(true);
    expect(messages(replica)).toEqual(['redis up', 'redis refused a command']);
    expect(JSON.stringify(replica.log.lines)).not.toContain('a prompt');
  });

  it('shares a window count between replicas', async () => {
    const { fleet, prefix } = await joinFleet({ url: redis.url });
    await new WindowCounter(fleet, 60).add(prefix, 2);
    const total = await new WindowCounter(fleet, 60).add(prefix, 3);
    expect(total).toMatchObject({ count: 5, fleetWide: true });
  });
});

describe('a fleet whose Redis fails', () => {
  it('gives up on a frozen Redis, asks it nothing more, and returns by itself', async () => {
    const redis = await startRedis();
    const replica = await joinFleet({ url: redis.url, timeoutMs: 400 });
    await increment(replica);
    await redis.freeze();
    const replies = await Promise.all([1, 2, 3].map(() => increment(replica)));
    expect(replies).toEqual([undefined, undefined, undefined]);
    expect(replica.fleet.up).toBe(false);
    await increment(replica);

    await redis.thaw();
    await waitFor(() => replica.fleet.up);
    expect(await increment(replica)).toBe(5);
    expect(messages(replica)).toEqual(['redis up', 'redis down', 'redis up']);
  });

  it('starts without Redis, and joins when it appears', async () => {
    const port = await freePort();
    const replica = await joinFleet({ url: `redis://:hush-hush@127.0.0.1:${port}` });
    expect(await increment(replica)).toBeUndefined();
    await startRedis({ port, args: ['--requirepass', 'hush-hush'] });
    await waitFor(() => replica.fleet.up);
    expect(messages(replica)).toEqual(['redis down', 'redis up']);
    expect(JSON.stringify(replica.log.lines)).not.toContain('hush-hush');
  });

  it('names a wrong password as the cause, without showing it', async () => {
    const { port } = await startRedis({ args: ['--requirepass', 'right'] });
    const { log } = await joinFleet({ url: `redis://:hush-hush@127.0.0.1:${port}` });
    expect(log.lines).toMatchObject([{ reason: expect.stringContaining('WRONGPASS') }]);
    expect(JSON.stringify(log.lines)).not.toContain('hush-hush');
  });

  it('stays down after running out of memory until there is room to spare', async () => {
    const redis = await startRedis();
    const replica = await joinFleet({ url: redis.url });
    await redis.client.setrange('ballast', 40_000_000, 'x');
    await redis.client.config('SET', 'maxmemory', '10mb');
    expect(await increment(replica)).toBeUndefined();
    expect(replica.fleet.up).toBe(false);

    const stat = async (section: string, pattern: RegExp) =>
      Number(pattern.exec(await redis.client.info(section))?.[1]);
    const used = await stat('memory', /used_memory:(\d+)/);
    await redis.client.config('SET', 'maxmemory', Math.round(used * 1.02));
    await new Promise((resolve) => setTimeout(resolve, 1100));
    expect(replica.fleet.up).toBe(false);

    await redis.client.del('ballast');
    await waitFor(() => replica.fleet.up);
    expect(messages(replica)).toEqual(['redis up', 'redis down', 'redis up']);
  });

  it('is down while its server is a read-only replica', async () => {
    const redis = await startRedis();
    const replica = await joinFleet({ url: redis.url });
    await redis.client.replicaof('127.0.0.1', await freePort());
    expect(await increment(replica)).toBeUndefined();
    expect(replica.fleet.up).toBe(false);
    await redis.client.replicaof('NO', 'ONE');
    await waitFor(() => replica.fleet.up);
  });

  it('warns of a Redis that may evict', async () => {
    const { url } = await startRedis({ args: ['--maxmemory-policy', 'allkeys-lru'] });
    const { log } = await joinFleet({ url });
    await waitFor(() => log.lines.some(({ policy }) => policy === 'allkeys-lru'));
  });
});

describe('a fleet of one', () => {
  it('answers no command, and still hears its own hints', async () => {
    const replica = await joinFleet();
    const heard: string[] = [];
    replica.fleet.subscribe('topic', (hint) => heard.push(hint));
    replica.fleet.publish('topic', 'hello');
    expect(heard).toEqual(['hello']);
    expect(await increment(replica)).toBeUndefined();
  });
});
