import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { startIdentityProvider } from '../../support/identity-provider.js';
import {
  codeBlocks,
  GATEWAY_MAIN,
  startGateway,
  tempDir,
  times,
  waitFor,
} from '../../support/index.js';
import {
  ADMIN_KEY,
  admin,
  ask,
  contentsOf,
  makeKey,
  me,
  startCompany,
  statusesOf,
  unique,
  usedBy,
} from './stage.js';

let company, identity, fleet, one, two;

beforeAll(async () => {
  identity = await startIdentityProvider();
  company = await startCompany({
    auth: {
      keys: [
        {
          name: 'web',
          key: 'web-key',
          trusted: true,
          limits: { requests: { rate: '90/h', burst: 80 } },
        },
        { name: 'leaky', key: 'leaky-key' },
        { name: 'old', key: 'old-key', expiresAt: '2020-01-01' },
      ],
      jwt: { ...identity.jwt, routes: ['b'] },
    },
    tiers: { free: {}, metered: { spend: '1/day' } },
    tenants: { Acme: { spend: '100/month' } },
  });
  fleet = company.fleet;
  [one, two] = fleet;
});

describe('a stored key', () => {
  it('works on the other replica the moment it is made, and stops the moment it is revoked', async () => {
    for (let round = 0; round < 8; round++) {
      const { key, name } = await makeKey(fleet[round % 2]);
      expect(await statusesOf(fleet, key)).toEqual([200, 200]);
      expect((await admin(one, `DELETE keys/${name}`)).status).toBe(204);
      expect(await statusesOf(fleet, key)).toEqual([401, 401]);
      await company.redis.client.del(...(await company.redis.client.keys('*failed-logins*')));
    }
  });

  it('is shown once, and is then in no reply, log or Redis value', async () => {
    const { key, name } = await makeKey(one, { tenant: 'acme', limits: { concurrency: 4 } });
    await ask(two, key);
    const paths = ['keys', `keys/${name}`, 'audit', 'backup', 'requests'];
    const replies = await Promise.all(paths.map((path) => admin(two, path)));
    expect(replies[1].body).toMatchObject({
      name,
      source: 'stored',
      status: 'active',
      limits: { concurrency: 4 },
    });
    const everything = [
      ...replies.map(({ text }) => text),
      one.output(),
      two.output(),
      await contentsOf(company.redis),
    ];
    expect(
      everything.filter((text) => text.includes(key.slice(3)) || text.includes('web-key')),
    ).toEqual([]);
    expect(everything.slice(0, 5).every((text) => text.includes(name))).toBe(true);
  });

  it('keeps to its routes and limits for the fleet, and a change lifts no other limit', async () => {
    const { key, name } = await makeKey(one, {
      routes: ['a'],
      limits: { requests: '2/h', spend: '5/day' },
    });
    const call = async (replica, model = 'a') => (await ask(replica, key, { model })).status;
    expect([await call(one, 'b'), await call(one), await call(two), await call(one)]).toEqual([
      404, 200, 200, 429,
    ]);

    const { body } = await admin(two, `PATCH keys/${name}`, {
      routes: null,
      limits: { requests: '9/h' },
    });
    expect([body.routes, body.limits]).toEqual([undefined, { requests: '9/h', spend: '5/day' }]);
    expect(await call(one, 'b')).toBe(200);
  });

  it('loses no change when two replicas make one each at once', async () => {
    const { name } = await makeKey(one);
    const limits = { requests: '1/s', tokens: '2/s', concurrency: 3, maxWait: '4s' };
    await Promise.all(
      Object.entries(limits).map(([limit, value], index) =>
        admin(fleet[index % 2], `PATCH keys/${name}`, { limits: { [limit]: value } }),
      ),
    );
    expect((await admin(one, `keys/${name}`)).body.limits).toEqual(limits);
    const twin = { name: unique('twin') };
    const made = await Promise.all(times(4, (index) => admin(fleet[index % 2], 'POST keys', twin)));
    expect(made.map(({ status }) => status).sort()).toEqual([201, 409, 409, 409]);
  });

  it('keeps its old value for the grace, and its spend for good', async () => {
    const { key, name } = await makeKey(one, { limits: { spend: '5/day' } });
    await ask(one, key);
    const rotate = async (body) => (await admin(two, `POST keys/${name}/rotate`, body)).body.key;
    const second = await rotate({ grace: '1 h' });
    expect([await usedBy(one, key), await usedBy(one, second)]).toEqual([0.1, 0.1]);
    const third = await rotate({ grace: '300ms' });
    await waitFor(async () => (await me(one, key)).message?.includes('replaced'), {
      intervalMs: 200,
    });
    expect([await statusesOf([two], second), await statusesOf([two], third)]).toEqual([
      [401],
      [200],
    ]);
    await rotate();
    expect(await statusesOf([one], third)).toEqual([401]);
  });

  it('expires, as a key of the file does, and says when', async () => {
    const { key, name } = await makeKey(one, { expiresAt: '2999-01-01' });
    expect((await me(two, key)).expiresAt).toBe('2999-01-01T00:00:00.000Z');
    const { body } = await admin(one, `PATCH keys/${name}`, {
      expiresAt: '2020-01-01 01:00+01:00',
    });
    expect(body.status).toBe('expired');
    for (const expired of [key, 'old-key']) {
      expect((await me(two, expired)).message).toContain('expired at 2020-01-01T00:00:00.000Z');
    }
  });

  it('may have any text as its name', async () => {
    const name = '__proto__ / 堤 {x}?';
    const { key } = await makeKey(one, { name });
    expect((await me(two, key)).key).toBe(name);
    expect((await admin(two, `keys?search=${encodeURIComponent('堤')}`)).body).toMatchObject({
      keys: [{ name }],
      total: 1,
    });
    expect((await admin(two, `DELETE keys/${encodeURIComponent(name)}`)).status).toBe(204);
  });

  it('is listed in pages beside those of the file, which are spelt as there', async () => {
    const { keys, total } = (await admin(one, 'keys')).body;
    const first = (await admin(one, 'keys?limit=2')).body;
    const rest = (await admin(one, `keys?after=${encodeURIComponent(first.next)}`)).body;
    expect([[...first.keys, ...rest.keys], rest.next, total]).toEqual([keys, null, keys.length]);
    expect(keys.at(-1)).toMatchObject({
      name: 'web',
      source: 'file',
      limits: { requests: { rate: '90/h', burst: 80 } },
    });
  });

  it.each([
    ['POST keys', {}, 400, 'name: It is missing'],
    ['POST keys', '{"name":', 400, 'not valid JSON'],
    ['POST keys', [], 400, 'JSON object'],
    ['POST keys', { name: 'x', limit: {} }, 400, 'Did you mean "limits"?'],
    ['POST keys', { name: 'x', limits: { spend: 5 } }, 400, 'limits.spend: Cannot use "5"'],
    ['POST keys', { name: 'x', routes: ['defualt'] }, 400, 'Did you mean "default"?'],
    ['POST keys', { name: 'x', routes: [] }, 400, 'The list is empty'],
    ['POST keys', { name: 'x', tier: 'gold' }, 400, 'no tier "gold"'],
    ['POST keys', { name: 'x', expiresAt: '2030-01-01T09:00' }, 400, 'with its zone'],
    ['POST keys', { name: 'x', expiresAt: '2030-02-30' }, 400, 'expiresAt'],
    ['POST keys', { name: 'a\tb' }, 400, 'one line'],
    ['POST keys', `{"name":"x","limits":${'['.repeat(9999)}${']'.repeat(9999)}}`, 400, 'limits'],
    ['POST keys', { name: '..' }, 400, 'A URL cannot'],
    ['POST keys', { name: 'web' }, 409, 'Another key'],
    ['PATCH keys/web', { tier: 'pro' }, 409, 'config file'],
    ['PATCH keys/nobody', {}, 404, 'no key'],
    ['POST keys/web/rotate', { grace: 60 }, 400, 'with its unit'],
    ['DELETE keys/nobody', undefined, 404, 'no key'],
    ['keys?limt=2', undefined, 400, 'Did you mean "limit"?'],
    ['PUT tenants/x', { spned: '1/day' }, 400, 'Did you mean "spend"?'],
    ['DELETE tenants/acme', undefined, 409, 'config file'],
    ['POST backup', { format: 'other', entries: [] }, 400, 'format'],
  ])('case %#: %s is refused by name', async (request, body, status, cause) => {
    expect(await admin(one, request, body)).toMatchObject({
      status,
      body: { message: expect.stringContaining(cause) },
    });
  });
});

it('revokes a value of the file for the fleet, until the file gives that name another', async () => {
  await admin(one, 'DELETE keys/leaky');
  expect((await me(two, 'leaky-key')).message).toContain('revoked');
  expect((await admin(two, 'keys/leaky')).body).toMatchObject({
    source: 'file',
    status: 'revoked',
  });
  const { auth } = company.config;
  const keys = [
    auth.keys[0],
    { name: 'leaky', key: 'fresh-key' },
    { name: 'renamed', key: 'leaky-key' },
  ];
  await two.reload({ ...company.config, auth: { ...auth, keys } });
  expect([(await me(two, 'fresh-key')).key, (await me(two, 'leaky-key')).key]).toEqual([
    'leaky',
    undefined,
  ]);

  const entries = await waitFor(async () => {
    const { body } = await admin(one, 'audit?limit=2');
    return body.entries[0].action === 'config.reload' && body.entries;
  });
  expect(entries).toMatchObject([
    {
      changes: {
        added: ['auth.keys.renamed'],
        changed: ['auth.keys.leaky'],
        removed: ['auth.keys.old'],
      },
    },
    { action: 'key.revoke', name: 'leaky', from: '127.0.0.1', at: expect.stringMatching(/Z$/) },
  ]);
  expect(JSON.stringify(entries)).not.toContain('-key');
});

describe('a tenant', () => {
  it('is limited on every replica, in any letter case, until it is deleted', async () => {
    const { key } = await makeKey(one, { tenant: 'GLOBEX' });
    await admin(one, 'PUT tenants/globex', { requests: '2/h' });
    const named = async (replica) =>
      (await ask(replica, 'web-key', {}, { 'x-tenant-id': 'Globex' })).status;
    expect([(await ask(two, key)).status, await named(two), await named(one)]).toEqual([
      200, 200, 429,
    ]);
    expect((await admin(two, 'DELETE tenants/Globex')).status).toBe(204);
    expect(await named(one)).toBe(200);
  });

  it("overrides the file's limits, which come back when it is deleted", async () => {
    await admin(one, 'PUT tenants/ACME', { limits: { spend: '7/month' } });
    expect((await admin(two, 'tenants')).body.tenants).toMatchObject([
      { name: 'Acme', source: 'stored', limits: { spend: '7/month' }, budgets: [{ limitUsd: 7 }] },
    ]);
    await admin(one, 'DELETE tenants/acme');
    expect((await admin(two, 'tenants/acme')).body).toMatchObject({
      source: 'file',
      limits: { spend: '100/month' },
    });
  });
});

describe('budgets', () => {
  it('are shown to their caller at no cost, and named with their amounts in a refusal', async () => {
    const { key, name } = await makeKey(one, {
      routes: ['default'],
      limits: { spend: '0.25/day', requests: '10/day', concurrency: 2 },
    });
    await ask(one, key);
    await ask(two, key);
    await waitFor(async () => (await me(one, key)).limits[1].used === 0);
    const resetsAt = `${Temporal.Now.plainDateISO('UTC').add({ days: 1 })}T00:00:00.000Z`;
    expect(await me(one, key)).toMatchObject({
      key: name,
      routes: ['default'],
      limits: [
        { scope: 'key', type: 'requests', limit: 10, used: 2, remaining: 8 },
        { type: 'concurrency', limit: 2, remaining: 2 },
      ],
      budgets: [
        { scope: 'key', period: 'day', limitUsd: 0.25, usedUsd: 0.2, remainingUsd: 0.05, resetsAt },
      ],
      complete: true,
    });
    const { status, error } = await ask(two, key);
    expect([status, error.code]).toEqual([429, 'insufficient_quota']);
    expect(error.message).toMatch(new RegExp(`\\$0.05 of \\$0.25.*${resetsAt}`));
    expect(await two.metric('seawall_spend_used_ratio', { name })).toBe(0.8);
  });

  it.each([
    ['key', ({ name }) => [`PATCH keys/${name}`, { limits: { spend: '0.25/month' } }]],
    ['tenant', ({ tenant }) => [`PUT tenants/${tenant}`, { spend: '0.25/day' }]],
  ])('count what a %s spent before its first cap, on both replicas', async (_, cap) => {
    const made = await makeKey(one, { tenant: unique('tenant') });
    await ask(one, made.key);
    await ask(two, made.key);
    await admin(one, ...cap(made));
    expect(await usedBy(one, made.key)).toBe(0.2);
    expect((await ask(one, made.key)).status).toBe(429);
  });

  it('count what a user or a key spent before coming under a tier with a cap', async () => {
    const user = { 'x-user-id': unique('user') };
    const { key, name } = await makeKey(one);
    await Promise.all([ask(one, 'web-key', {}, user), ask(two, key)]);
    await admin(one, `PATCH keys/${name}`, { tier: 'metered' });
    expect(await usedBy(two, 'web-key', { ...user, 'x-user-tier': 'metered' })).toBe(0.1);
    expect(await usedBy(one, key)).toBe(0.1);
  });
});

it('holds JWT callers to their routes', async () => {
  const token = await identity.sign();
  expect(await me(one, token)).toMatchObject({
    key: null,
    user: 'ann',
    tier: 'free',
    routes: ['b'],
  });
  expect([(await ask(two, token)).status, (await ask(two, token, { model: 'b' })).status]).toEqual([
    404, 200,
  ]);
});

describe('seawall keys', () => {
  const run = (command, args, env = {}, cwd = undefined) =>
    new Promise((resolve) => {
      const all = {
        PATH: process.env.PATH,
        SEAWALL_ADMIN_KEY: ADMIN_KEY,
        SEAWALL_OPS_URL: one.opsUrl,
        ...env,
      };
      execFile(command, args, { env: all, cwd }, (error, stdout, stderr) =>
        resolve({ code: error?.code ?? 0, stdout, stderr }),
      );
    });
  const keys = (args, env) => run(process.execPath, [GATEWAY_MAIN, 'keys', ...args], env);

  it.each(['docs/keys.md', 'docs/usage.md', 'docs/requests.md', 'docs/runbook.md'])(
    'runs the examples of %s',
    async (page) => {
      const { key } = await makeKey(one, {
        name: page === 'docs/runbook.md' ? 'partner' : unique('key'),
      });
      const { id } = await ask(one, key);
      const blocks = codeBlocks(page, 'sh').filter((block) => !block.includes('kubectl'));
      const script = blocks
        .join('')
        .replaceAll(/http:\/\/[\w.]+:9464/g, one.opsUrl)
        .replaceAll(/http:\/\/[\w.]+:8080/g, two.url);
      const prelude = `seawall() { "${process.execPath}" "${GATEWAY_MAIN}" "$@"; }; curl() { command curl -sS --fail-with-body "$@"; }`;
      const env = { KEY: key, LEAKED_KEY: key, REQUEST_ID: id };
      const result = await run('bash', ['-e', '-c', `${prelude}\n${script}`], env, tempDir());
      expect([blocks.length > 0, result]).toMatchObject([true, { code: 0 }]);
    },
  );

  it('prints only the key, so that a script can take it', async () => {
    const { stdout } = await keys([
      'create',
      'cli',
      '--routes',
      'a, b',
      '--spend',
      '1,000/month',
      '--spend',
      '2/day',
    ]);
    expect(await me(two, stdout.replace(/\n$/, ''))).toMatchObject({
      routes: ['a', 'b'],
      budgets: [{ limitUsd: 2 }, { limitUsd: 1000 }],
    });
    expect((await keys(['list'])).stdout).toMatch(
      /^cli +active +stored +- +- +\$0.00 of \$2\/day/m,
    );
  });

  it('imports a backup as an editor saves it, and brings back no revoked key', async () => {
    const { key, name } = await makeKey(one);
    const path = join(tempDir(), 'backup.json');
    writeFileSync(path, `\ufeff${(await keys(['export'])).stdout.replaceAll('\n', '\r\n')}`);
    await admin(one, `DELETE keys/${name}`);
    expect((await keys(['import', path])).stdout).toMatch(/^Imported 0\. Skipped [1-9]/);
    expect((await me(two, key)).message).toContain('revoked');
  });

  it.each([
    [['list'], { SEAWALL_ADMIN_KEY: '' }, 'Set SEAWALL_ADMIN_KEY'],
    [['revoke', 'nobody'], {}, 'There is no key of this name.'],
    [['import', GATEWAY_MAIN], {}, 'not a whole backup'],
  ])('says why %j fails, in one line', async (args, env, cause) => {
    const { code, stderr } = await keys(args, env);
    expect([code, stderr.trim().split('\n')]).toEqual([1, [expect.stringContaining(cause)]]);
  });
});

describe('what would not hold is refused', () => {
  it('without Redis', async () => {
    const gateway = await startGateway({ ...company.config, redis: undefined });
    for (const request of ['POST keys', 'PUT tenants/x', 'DELETE keys/web']) {
      expect(await admin(gateway, request, { name: 'x' })).toMatchObject({
        status: 409,
        text: expect.stringContaining('restart'),
      });
    }
  });

  it('where no key is required, and where a budget would reach a model with no price', async () => {
    const { providers, redis } = company.config;
    const config = {
      providers,
      routes: { default: { models: ['a/unheard-of'] } },
      redis: { ...redis, prefix: 'other' },
    };
    const gateway = await startGateway({ ...config, auth: { adminKey: ADMIN_KEY } });
    expect((await admin(gateway, 'POST keys', { name: 'x' })).text).toContain('auth.keys: []');
    await gateway.reload({ ...config, auth: { adminKey: ADMIN_KEY, keys: [] } });
    const { text } = await admin(gateway, 'POST keys', { name: 'x', limits: { spend: '1/day' } });
    expect(text).toContain('which has no price');
  });
});
