import { beforeAll, describe, expect, it } from '@jest/globals';
import { readProjectFile, startGateway, waitFor } from '../../support/index.js';
import { admin, ask, makeKey, me, startCompany, statusesOf, usedBy } from './stage.js';

let company, fleet, one, two, kept, revoked;

beforeAll(async () => {
  company = await startCompany({ auth: { keys: [{ name: 'leaky', key: 'leaky-key' }] } });
  fleet = company.fleet;
  [one, two] = fleet;
  kept = await makeKey(one, { tenant: 'acme', limits: { spend: '10/month' } });
  revoked = await makeKey(two);
  await admin(one, 'PUT tenants/acme', { spend: '20/day' });
  await admin(one, `DELETE keys/${revoked.name}`);
  await admin(two, 'DELETE keys/leaky');
});

const verdictsOn = (replica) =>
  Promise.all(
    [kept.key, revoked.key, 'leaky-key'].map(async (key) => {
      const reply = await me(replica, key);
      return reply.key ?? /revoked|read the keys/.exec(reply.message)?.[0];
    }),
  );
const expectAllToHold = async (replica) =>
  expect(await verdictsOn(replica)).toEqual([kept.name, 'revoked', 'revoked']);
const untilSpent = (usd) =>
  waitFor(async () => {
    const { budgets } = await me(two, kept.key);
    const { total } = (await admin(one, 'usage?groupBy=tag')).body;
    expect([...budgets.map(({ usedUsd }) => usedUsd), total.costUsd]).toEqual([usd, usd, usd]);
    return true;
  });
const spend = (replica) => ask(replica, kept.key, {}, { 'x-seawall-tags': 'batch' });

describe('while Redis is frozen', () => {
  let leaked, late;
  beforeAll(async () => {
    leaked = await makeKey(one);
    await spend(one);
    await spend(two);
    await untilSpent(0.2);
    await company.freeze();
  });

  it('keys and revocations hold, and can be listed and exported', async () => {
    await Promise.all(fleet.map(expectAllToHold));
    expect(await me(one, kept.key)).toMatchObject({
      complete: false,
      budgets: [{ limitUsd: 10 }, { limitUsd: 20 }],
    });
    expect((await admin(two, 'keys')).body.total).toBe(4);
    expect((await admin(two, 'backup')).body.entries).toHaveLength(5);
  });

  it('a change is refused, and a report says that it is incomplete', async () => {
    expect(await admin(one, 'POST keys', { name: 'never' })).toMatchObject({
      status: 503,
      text: expect.stringContaining('nothing was done'),
    });
    expect((await admin(one, 'usage')).body.complete).toBe(false);
    expect((await admin(one, 'usage?format=csv')).status).toBe(503);
  });

  it('a revocation holds where it was sent, and a request has its record there', async () => {
    expect(await admin(one, `DELETE keys/${leaked.name}`)).toMatchObject({
      status: 503,
      text: expect.stringContaining('this replica only'),
    });
    expect(await statusesOf(fleet, leaked.key)).toEqual([401, 200]);
    company.answered = (await spend(one)).id;
    expect((await admin(one, `requests/${company.answered}`)).body.status).toBe(200);
    expect((await admin(two, `requests/${company.answered}`)).status).toBe(503);
  });

  it('a new replica has clients retry a key that it cannot know yet', async () => {
    late = await startGateway(company.config);
    expect(await statusesOf([late], kept.key)).toEqual([503]);
  });

  it('all of which reaches the fleet once it is back', async () => {
    await company.thaw();
    await waitFor(async () => (await statusesOf([late], kept.key))[0] === 200);
    await waitFor(async () =>
      (await statusesOf([two, late], leaked.key)).every((status) => status !== 200),
    );
    await expectAllToHold(late);
    await untilSpent(0.3);
    expect((await admin(two, `requests/${company.answered}`)).body.key).toBe(kept.name);
    expect((await admin(two, 'keys/never')).status).toBe(404);
    await late.stop();
  });
});

describe('a Redis that comes back empty', () => {
  it('gets keys, revocations, tenants, spend, usage and the audit trail back, once', async () => {
    await company.redis.kill();
    await spend(two);
    await company.restartEmpty();
    await untilSpent(0.4);
    await spend(one);
    await untilSpent(0.5);
    expect((await admin(two, 'usage?groupBy=tag')).body.rows).toMatchObject([
      { tag: 'batch', requests: 5 },
    ]);
    await waitFor(async () => (await admin(one, 'audit')).body.entries.length === 7);
  });

  it('gets them back again after a flush, which closes no connection', async () => {
    await company.redis.client.flushall();
    await untilSpent(0.5);
  });

  it('gets keys and spend from a replica that never served them', async () => {
    const heir = await startGateway(company.config);
    await expectAllToHold(heir);
    await Promise.all(fleet.map((replica) => replica.stop()));
    await company.redis.restart();
    await waitFor(() => heir.logs.some(({ msg }) => msg === 'keys restored to redis'));
    [one, two] = [heir, await startGateway(company.config)];
    await expectAllToHold(two);
    expect(await usedBy(two, kept.key)).toBe(0.5);
  });
});

it('mends a Redis that has gone back to before a revocation', async () => {
  const { client } = company.redis;
  const { key, name } = await makeKey(one);
  const names = ['entries', 'changes'].map((part) => `seawall:v1:{registry}:${part}`);
  const dumps = await Promise.all(names.map((one) => client.dumpBuffer(one)));
  await admin(one, `DELETE keys/${name}`);
  await client
    .multi(names.map((one, index) => ['restore', one, 0, dumps[index], 'REPLACE']))
    .exec();
  await waitFor(async () => (await client.hget(names[0], `key:${name}`)).includes('revokedAt'));
  expect((await me(two, key)).message).toContain('revoked');
});

it('makes and revokes keys in a Redis that is full', async () => {
  await company.redis.client.config('SET', 'maxmemory', '1');
  await waitFor(async () => (await two.metric('seawall_redis_up')) === 0);
  const { key, name } = await makeKey(one);
  expect((await me(two, key)).key).toBe(name);
  expect((await admin(two, `DELETE keys/${name}`)).status).toBe(204);
  expect((await me(one, key)).message).toContain('revoked');
  await company.redis.client.config('SET', 'maxmemory', '0');
});

it('opens a backup of format v1 in a fleet that has nothing', async () => {
  const { redis } = company.config;
  const fresh = await startGateway({ ...company.config, redis: { ...redis, prefix: 'fresh' } });
  const backup = readProjectFile('test/e2e/company/backup-v1.json');
  expect((await admin(fresh, 'POST backup', backup)).body).toEqual({ imported: 5, skipped: 0 });
  expect(await me(fresh, 'sw-former')).toMatchObject({
    key: 'kept',
    routes: ['a'],
    budgets: [{ limitUsd: 10 }, { limitUsd: 20 }],
  });
  const verdicts = ['sw-kept', 'sw-revoked', 'leaky-key'].map(
    async (key) => (await statusesOf([fresh], key))[0] === 200,
  );
  expect(await Promise.all(verdicts)).toEqual([true, false, false]);
  expect((await admin(fresh, 'backup')).body).toEqual(JSON.parse(backup));
  expect(await company.redis.client.hget('fresh:v1:{registry}:entries', 'tenant:acme')).toBe(
    '1767225600000 {"kind":"tenant","name":"acme","limits":{"spend":"20/day"}}',
  );
});
