import { beforeAll, expect, it } from '@jest/globals';
import { admin } from './company/stage.js';
import { simulated, startGateway, startSimulator } from '../support/index.js';

let gateway;

beforeAll(async () => {
  gateway = await startGateway({
    ...simulated(await startSimulator(), { a: 'anthropic' }),
    auth: { adminKey: 'made-up-admin-key', keys: [{ name: 'web', key: 'made-up-key' }] },
  });
});

it.each([
  ...['overview', 'keys', 'keys/web', 'tenants', 'backup', 'audit', 'requests', 'usage'].map(
    (path) => ['GET', path],
  ),
  ...['playground', 'simulator/traffic', 'simulator/providers/a', 'keys', 'backup'].map((path) => [
    'POST',
    path,
  ]),
  ['DELETE', 'keys/web'],
  ['PUT', 'tenants/acme'],
])("refuses %s /admin/%s to a caller's key", async (method, path) => {
  const headers = { authorization: 'Bearer made-up-key' };
  expect((await fetch(`${gateway.opsUrl}/admin/${path}`, { method, headers })).status).toBe(401);
});

it.each([
  ['playground', {}, 400, 'route'],
  ['playground', { route: 'a', message: 'hi', key: 'two\nlines' }, 400, 'key'],
  ['simulator/providers/a', { fault: 'constructor' }, 400, 'fault'],
  ['simulator/providers/a', { fault: 'down' }, 404, 'seawall dev'],
  ['simulator/traffic', {}, 404, 'seawall dev'],
])('answers /admin/%s with %j by a %i that names "%s"', async (path, body, status, cause) => {
  expect(await admin(gateway, `POST ${path}`, body)).toMatchObject({
    status,
    body: { message: expect.stringContaining(cause) },
  });
});

it('sends the page no key, and serves no file but its own', async () => {
  const { text } = await admin(gateway, 'overview');
  expect(text).toContain('claude-sonnet');
  expect(text).not.toMatch(/provider-key|made-up/);
  expect((await fetch(`${gateway.opsUrl}/console/main.js`)).status).toBe(200);
  expect((await fetch(`${gateway.opsUrl}/console/..%2F..%2Fgateway%2Fsrc%2Fmain.js`)).status).toBe(
    404,
  );
});
