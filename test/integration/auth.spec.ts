import { afterEach, beforeAll, describe, expect, it, jest } from '@jest/globals';
import { SignJWT, UnsecuredJWT } from 'jose';
import { startIdentityProvider, type IdentityProvider } from '../support/identity-provider.js';
import { startRedis, waitFor } from '../support/index.js';
import { limitsConfig, redisOf, startLimitsReplica } from '../support/limits-replica.js';
import { bearer, tally } from '../support/traffic.js';

afterEach(() => void jest.useRealTimers());

async function start(settings: object) {
  const { auth, live, log } = await startLimitsReplica(limitsConfig({ ...settings }));
  const identify = async (headers, address = '10.0.0.1') =>
    auth.identify(headers, address, live.current);
  const statusOf = (outcome: Promise<unknown>) =>
    outcome.then(
      () => 200,
      (error) => error.status,
    );
  return {
    log,
    live,
    identify,
    status: (headers, address?: string) => statusOf(identify(headers, address)),
    adminStatus: (headers) =>
      statusOf((async () => auth.checkAdmin(headers, '10.0.0.1', live.current))()),
  };
}

describe('keys', () => {
  const auth = {
    adminKey: 'admin-key',
    keys: [
      { name: 'web', key: 'web-key', trusted: true },
      { name: 'web:ann', key: 'lookalike-key' },
      { name: 'acme', key: 'acme-key', trusted: true, tenant: 'acme' },
      { name: 'partner', key: 'partner-key', tier: 'pro' },
    ],
  };
  const named = { 'x-user-id': 'ann', 'x-user-tier': 'Enterprise', 'x-tenant-id': 'globex' };

  it.each([
    [bearer('partner-key'), 200],
    [{ authorization: 'bearer  partner-key' }, 200],
    [{ 'x-api-key': 'partner-key' }, 200],
    [{ ...bearer('placeholder'), 'x-api-key': 'partner-key' }, 200],
    [{}, 401],
    [bearer(''), 401],
    [bearer('partner-ke'), 401],
    [bearer('admin-key'), 401],
    [bearer('__proto__'), 401],
    [{ authorization: 'Basic partner-key' }, 401],
    [{ ...bearer('web-key'), 'x-user-id': 'u'.repeat(256) }, 200],
    [{ ...bearer('web-key'), 'x-user-id': 'u'.repeat(257) }, 400],
    [{ ...bearer('web-key'), 'x-tenant-id': 't'.repeat(257) }, 400],
  ])('answer headers number %# as they should', async (headers, status) => {
    expect(await (await start({ auth })).status(headers)).toBe(status);
  });

  it('name users and tenants only if trusted, and never over their own tenant', async () => {
    const { identify } = await start({ auth });
    const as = (key: string) => identify({ ...bearer(key), ...named });
    expect(await as('web-key')).toMatchObject({
      user: 'ann',
      tier: 'enterprise',
      tenant: 'globex',
    });
    expect(await as('acme-key')).toMatchObject({ user: 'ann', tenant: 'acme' });
    expect(await as('partner-key')).toEqual(await identify(bearer('partner-key')));
  });

  it('give different callers different ids, none of which holds a key', async () => {
    const { identify } = await start({ auth });
    const callers = await Promise.all([
      identify(bearer('web-key')),
      identify(bearer('lookalike-key')),
      identify({ ...bearer('web-key'), ...named }),
      identify({ ...bearer('acme-key'), ...named }),
    ]);
    expect(new Set(callers.map(({ id }) => id)).size).toBe(4);
    expect(callers.map(({ id }) => id).join()).not.toContain('-key');
  });

  it('stop working as soon as a reload removes them', async () => {
    const { status, live } = await start({ auth });
    expect(await status(bearer('partner-key'))).toBe(200);
    live.replace(limitsConfig({ auth: { keys: auth.keys.slice(0, 1) } }));
    expect(await status(bearer('partner-key'))).toBe(401);
  });

  it('throttle an address that keeps failing, over the fleet, and still let a good key in', async () => {
    const redis = redisOf(await startRedis());
    const fleet = [await start({ auth, redis }), await start({ auth, redis })];
    expect(await tally(30, (i) => fleet[i % 2].status(bearer('wrong')))).toEqual({
      401: 20,
      429: 10,
    });
    expect(await fleet[0].status(bearer('partner-key'))).toBe(200);
    expect(await fleet[0].adminStatus(bearer('admin-key'))).toBe(200);
    expect(await fleet[0].status(bearer('wrong'), '10.0.0.2')).toBe(401);
    const warnings = fleet
      .flatMap(({ log }) => log.lines)
      .filter((line) => line.address === '10.0.0.1');
    expect(warnings).toHaveLength(1);
  });

  it('open the admin API only with the admin key, and not at all without one', async () => {
    const { adminStatus } = await start({ auth });
    expect(await adminStatus({})).toBe(401);
    expect(await adminStatus(bearer('web-key'))).toBe(401);
    expect(await (await start({})).adminStatus(bearer('admin-key'))).toBe(404);
  });
});

describe('a gateway without keys', () => {
  it.each([
    [{ host: 'localhost:8080' }, 200, 200],
    [{ host: '[::1]:8080' }, 200, 200],
    [
      { host: '127.0.0.1:8080', origin: 'http://127.0.0.1:9464', 'sec-fetch-site': 'same-site' },
      200,
      200,
    ],
    [{ host: 'localhost', origin: 'https://site.test', 'sec-fetch-site': 'cross-site' }, 403, 403],
    [{ host: 'localhost', origin: 'http://localhost.site.test' }, 403, 200],
    [{ host: 'localhost', origin: 'null' }, 403, 200],
    [{ host: 'site.test:8080', 'sec-fetch-site': 'same-origin' }, 403, 200],
    [{ host: '127.0.0.1.site.test' }, 403, 200],
  ])('answers %j with %i, or with %i under auth.open', async (headers, shut, open) => {
    expect(await (await start({})).status(headers)).toBe(shut);
    expect(await (await start({ auth: { open: true } })).status(headers)).toBe(open);
  });
});

describe('JWTs', () => {
  let provider: IdentityProvider;
  beforeAll(async () => {
    provider = await startIdentityProvider();
  });
  const startWith = ({ jwt }: IdentityProvider) =>
    start({ auth: { jwt: { ...jwt, tenantClaim: 'org' } } });
  const fakeClocks = () =>
    jest.useFakeTimers({
      doNotFake: [
        'nextTick',
        'queueMicrotask',
        'setImmediate',
        'clearImmediate',
        'setInterval',
        'clearInterval',
        'setTimeout',
        'clearTimeout',
      ],
    });
  const pass = (ms: number) => jest.advanceTimersByTime(ms);

  it('name the user, tier and tenant, whatever the headers say', async () => {
    const { identify } = await startWith(provider);
    const token = await provider.sign({ tier: 'PRO', org: 'acme' });
    const caller = await identify({
      ...bearer(token),
      'x-user-id': 'bob',
      'x-tenant-id': 'globex',
    });
    expect(caller).toMatchObject({ user: 'ann', tier: 'pro', tenant: 'acme' });
    expect(await identify(bearer(await provider.sign()))).toMatchObject({ tier: 'free' });
  });

  it.each([
    [{ exp: 1 }, 'expired'],
    [{ exp: undefined }, '"exp"'],
    [{ nbf: 9e9 }, '"nbf"'],
    [{ iss: 'https://other.test' }, '"iss"'],
    [{ aud: 'other' }, '"aud"'],
    [{ sub: '' }, '"sub"'],
    [{ org: ['acme'] }, '"org"'],
  ])('are refused with the claims %j', async (claims, reason) => {
    const { identify } = await startWith(provider);
    await expect(identify(bearer(await provider.sign(claims)))).rejects.toMatchObject({
      status: 401,
      message: expect.stringContaining(reason),
    });
  });

  it("are refused unless one of the provider's keys signed them", async () => {
    const { status } = await startWith(provider);
    const claims = { iss: provider.jwt.issuer, aud: 'seawall', sub: 'ann', exp: 9e9 };
    const tokens = [
      await (await startIdentityProvider()).sign(),
      new UnsecuredJWT(claims).encode(),
      await new SignJWT(claims).setProtectedHeader({ alg: 'HS256' }).sign(new Uint8Array(32)),
      await provider.sign({ padding: 'x'.repeat(8192) }),
      'not.a.token',
    ];
    expect(await tally(tokens.length, (i) => status(bearer(tokens[i])))).toEqual({ 401: 5 });
  });

  it('are refused once they expire, though they were accepted a moment before', async () => {
    const { status } = await startWith(provider);
    fakeClocks();
    const headers = bearer(await provider.sign({ exp: Math.floor(Date.now() / 1000) + 10 }));
    expect(await status(headers)).toBe(200);
    pass(20_000);
    expect(await status(headers)).toBe(401);
  });

  it('are accepted under a key that the provider added later', async () => {
    const { status } = await startWith(provider);
    fakeClocks();
    await status(bearer(await provider.sign()));
    await provider.rotate();
    pass(31_000);
    expect(await status(bearer(await provider.sign()))).toBe(200);
  });

  it('get a 503 while the JWKS is down, without hammering it', async () => {
    const down = await startIdentityProvider();
    const { status } = await startWith(down);
    fakeClocks();
    down.state.status = 500;
    const headers = bearer(await down.sign());
    for (let i = 0; i < 30; i++) expect(await status(headers)).toBe(503);
    expect(down.state.fetches).toBe(1);
    down.state.status = 200;
    pass(2001);
    expect(await status(headers)).toBe(200);
  });

  it('are checked against the last known keys for the first hour of an outage', async () => {
    const flaky = await startIdentityProvider();
    const { status, log } = await startWith(flaky);
    fakeClocks();
    const headers = bearer(await flaky.sign());
    await status(headers);
    flaky.state.status = 500;
    pass(59 * 60_000);
    expect(await status(headers)).toBe(200);
    await waitFor(() => log.lines.some(({ msg }) => msg === 'jwks unavailable'));
    pass(2 * 60_000);
    expect(await status(headers)).toBe(503);
  });
});
