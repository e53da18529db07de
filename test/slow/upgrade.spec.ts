import { beforeAll, expect, it } from '@jest/globals';
import { admin, ask, startCompany, usedBy } from '../e2e/company/stage.js';
import { startGateway, waitFor } from '../support/index.js';
import { buildRelease } from '../support/release.js';

let main;
beforeAll(async () => void (main = await buildRelease('d0fbcd0')), 600_000);

it('shares spend and usage with release 0.1.0, before an upgrade and during it', async () => {
  const keys = [
    { name: 'capped', key: 'capped-key', limits: { spend: '0.45/month' } },
    { name: 'free', key: 'free-key', tenant: 'acme' },
  ];
  const { config, fleet } = await startCompany({ auth: { keys } }, { main });
  const [leaving, old] = fleet;
  await Promise.all(
    fleet.flatMap((replica) => [ask(replica, 'capped-key'), ask(replica, 'free-key')]),
  );
  await leaving.stop();
  const upgraded = await startGateway(config);
  expect(await usedBy(upgraded, 'capped-key')).toBe(0.2);

  for (const replica of [upgraded, old]) {
    await ask(replica, 'capped-key', {}, { 'x-seawall-tags': 'mixed' });
    await ask(replica, 'free-key');
  }
  expect([
    (await ask(old, 'capped-key')).status,
    (await ask(upgraded, 'capped-key')).status,
  ]).toEqual([429, 429]);
  for (const replica of [old, upgraded]) {
    await waitFor(async () => {
      expect((await admin(replica, 'usage')).body.rows).toMatchObject([
        { model: 'a', key: 'capped', tenant: null, requests: 4, outputTokens: 400, costUsd: 0.4 },
        { model: 'a', key: 'free', tenant: 'acme', requests: 4, outputTokens: 400, costUsd: 0.4 },
      ]);
      return true;
    });
  }
  expect((await admin(upgraded, 'usage?groupBy=tag')).body.rows).toMatchObject([
    { tag: null, costUsd: 0.7 },
    { tag: 'mixed', costUsd: 0.1 },
  ]);

  // A first cap counts what either release has let through.
  await admin(upgraded, 'PUT tenants/acme', { spend: '1/month' });
  await waitFor(async () => (await usedBy(upgraded, 'free-key')) === 0.4);
});
