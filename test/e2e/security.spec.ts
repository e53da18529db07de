import { once } from 'node:events';
import { request } from 'node:http';
import { beforeAll, describe, expect, it } from '@jest/globals';
import type { Simulator } from '#simulator';
import { startIdentityProvider, type IdentityProvider } from '../support/identity-provider.js';
import {
  simulated,
  startGateway,
  startRedis,
  startSimulator,
  waitFor,
  type TestGateway,
  type TestRedis,
} from '../support/index.js';
import { startProxy } from '../support/proxy.js';
import { bearer, statusOf, tally } from '../support/traffic.js';

let simulator: Simulator;
beforeAll(async () => {
  simulator = await startSimulator();
});

describe('a gateway with keys and a JWKS', () => {
  let gateway: TestGateway;
  let provider: IdentityProvider;
  let proxy: Awaited<ReturnType<typeof startProxy>>;
  let redis: TestRedis;

  beforeAll(async () => {
    [provider, proxy, redis] = await Promise.all([
      startIdentityProvider(),
      startProxy(),
      startRedis(),
    ]);
    const model = { type: 'openai' as const, price: { input: 1, output: 1 } };
    const keys = [
      { name: 'app', key: 'app-key', routes: ['default'] },
      { name: 'spent', key: 'marker-spent', limits: { spend: '0.01/day' } },
    ];
    const config = {
      ...simulated(simulator, { default: model, costly: model, unreached: model }),
      redis: { url: redis.url, timeout: '10s' },
      auth: { adminKey: 'marker-admin', keys, jwt: provider.jwt },
    };
    const env = { HTTP_PROXY: proxy.url, NO_PROXY: new URL(simulator.url).host };
    gateway = await startGateway(config, { env });
  });

  it("limits a JWT's subject by its tier, and fetches the JWKS through the proxy", async () => {
    const headers = bearer(await provider.sign());
    expect(await tally(8, () => statusOf(gateway.chat({}, headers)))).toEqual({ 200: 5, 429: 3 });
    expect(proxy.targets).toEqual([new URL(provider.jwt.jwksUrl).host]);
  });

  it('keeps a key to its routes', async () => {
    expect(await statusOf(gateway.chat({ model: 'unreached' }, bearer('app-key')))).toBe(404);
  });

  it('repeats no expired, unknown or over-budget credential anywhere', async () => {
    simulator.script('costly', { usage: { input: 10_000, output: 1 } });
    await statusOf(gateway.chat({ model: 'costly' }, bearer('marker-spent')));
    await waitFor(async () => (await gateway.metric('spend_used_ratio')) > 1);
    const expired = await provider.sign({ exp: 1 });
    const seen: string[] = [];
    for (const [credential, status] of [
      [expired, 401],
      ['marker-unknown', 401],
      ['marker-spent', 429],
    ] as const) {
      const body = {
        model: 'unreached',
        max_tokens: 9,
        messages: [{ role: 'user', content: 'hi' }],
      };
      for (const reply of [
        await gateway.chat(body, bearer(credential)),
        await gateway.post('/v1/messages', body, { 'x-api-key': credential }),
        await gateway.post('/api/chat', { message: 'hi', route: 'unreached' }, bearer(credential)),
      ]) {
        expect(reply.status).toBe(status);
        seen.push(await reply.text(), JSON.stringify([...reply.headers]));
      }
    }
    seen.push(await (await gateway.admin('/admin/usage')).text(), await gateway.metrics());
    await waitFor(() => gateway.logs.some(({ route }) => route === 'unreached'));
    seen.push(gateway.output(), ...(await redis.client.keys('*')));

    for (const secret of ['marker', ...expired.split('.')]) {
      expect(seen.join()).not.toContain(secret);
    }
    expect(simulator.calls('unreached')).toEqual([]);
  });

  it('throttles failed log-ins, and lets a good key from the same address in', async () => {
    await tally(20, () => statusOf(gateway.chat({}, bearer('wrong'))));
    const throttled = await gateway.chat({}, bearer('wrong'));
    expect(throttled.status).toBe(429);
    expect(Number(throttled.headers.get('retry-after'))).toBeGreaterThan(0);
    expect(await statusOf(gateway.chat({}, bearer('app-key')))).toBe(200);
    expect(await statusOf(gateway.admin('/admin/usage'))).toBe(200);
  });
});

describe('a gateway without keys', () => {
  it('refuses to start on a public address', async () => {
    const config = simulated(simulator, { default: 'openai' });
    await expect(startGateway(config, { args: ['--host', '0.0.0.0'] })).rejects.toThrow(
      /exited with [1-9][^]*auth\.open: true/,
    );
  });

  it('serves programs on loopback, and no web page of another site', async () => {
    const gateway = await startGateway(simulated(simulator, { keyless: 'openai' }));
    // fetch would overwrite these headers.
    const statusWith = async (headers: object) => {
      const sent = request(`${gateway.url}/v1/chat/completions`, {
        method: 'POST',
        headers: { 'content-type': 'application/json', ...headers },
      }).end(JSON.stringify({ model: 'keyless', messages: [{ role: 'user', content: 'hi' }] }));
      const [response] = await once(sent, 'response');
      return response.resume().statusCode;
    };
    expect(await statusWith({ origin: 'https://site.test' })).toBe(403);
    expect(await statusWith({ 'sec-fetch-site': 'cross-site' })).toBe(403);
    expect(await statusWith({ host: 'site.test', 'sec-fetch-site': 'same-origin' })).toBe(403);
    expect(simulator.calls('keyless')).toEqual([]);
    expect(await statusWith({})).toBe(200);
    expect(await statusOf(fetch(`${gateway.opsUrl}/admin/usage`))).toBe(404);
  });
});
