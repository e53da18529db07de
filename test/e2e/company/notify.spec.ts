import { readFileSync, writeFileSync } from 'node:fs';
import { beforeAll, expect, it } from '@jest/globals';
import { startHttpServer, times, waitFor } from '../../support/index.js';
import { admin, ask, makeKey, startCompany } from './stage.js';

let company, fleet, one, two;
const [taken, refusals] = [[], []];

beforeAll(async () => {
  const slack = await startHttpServer(({ body }, response) => {
    const status = refusals.shift() ?? 200;
    if (status === 200) taken.push(JSON.parse(body));
    response.writeHead(status).end('ok');
  });
  company = await startCompany({
    notify: [{ url: `${slack.url}/services/secret-path` }],
    retry: { attempts: 1 },
    breaker: { minimumCalls: 4, window: 4, openFor: '200ms', probes: 1 },
  });
  fleet = company.fleet;
  [one, two] = fleet;
});

let seen = 0;
/** The notices since the last call. One more, sent after them, shows that no repeat is on its way. */
async function notices(count) {
  await waitFor(() => taken.length >= seen + count);
  const { key, name } = await makeKey(two, { limits: { spend: '0.1/day' } });
  await ask(two, key, { model: 'b' });
  await waitFor(() => taken.filter((notice) => notice.name === name).length === 2);
  const since = taken.slice(seen).filter((notice) => notice.name !== name);
  seen = taken.length;
  return since;
}
const onBoth = (key, count = 1) =>
  Promise.all(times(2 * count, (index) => ask(fleet[index % 2], key)));

it('tells of a budget at 80% and when it is spent, once each, even after Redis has lost all', async () => {
  const { key } = await makeKey(one, { name: '<!channel> & co', limits: { spend: '1.05/month' } });
  for (let index = 0; index < 10; index++) await ask(fleet[index % 2], key);
  expect(await notices(1)).toMatchObject([
    {
      event: 'budget',
      percent: 80,
      scope: 'key',
      name: '<!channel> & co',
      limitUsd: 1.05,
      text: expect.stringMatching(
        /^Seawall: The monthly budget of the key "&lt;!channel&gt; &amp; co" has passed 80%: \$[\d.]+ of \$1.05/,
      ),
    },
  ]);
  await onBoth(key, 2);
  expect(await notices(1)).toMatchObject([{ event: 'budget', percent: 100, usedUsd: 1 }]);
  await company.restartEmpty();
  expect((await onBoth(key)).map(({ status }) => status)).toEqual([429, 429]);
  expect(await notices(0)).toEqual([]);
});

it('tells of each end of an outage, not of its probes, and tries again until it is taken', async () => {
  refusals.push(503, 429);
  company.simulator.script('a', { fault: 'overloaded' });
  const calls = company.simulator.calls('a').length;
  await waitFor(
    async () => (await onBoth('web-key')) && company.simulator.calls('a').length > calls + 8,
  );
  expect(await notices(1)).toMatchObject([{ event: 'breaker_opened', model: 'a' }]);
  company.heal();
  await waitFor(async () => (await onBoth('web-key')).every(({ model }) => model === 'a'));
  expect(await notices(1)).toMatchObject([{ event: 'breaker_closed', model: 'a' }]);
  expect(one.output() + two.output()).toContain('notice delayed');
  expect(one.output() + two.output()).not.toContain('secret-path');
});

it('tells of a refused account', async () => {
  company.simulator.script('a', { fault: 'wrong_key', headersDelayMs: 100 });
  await onBoth('web-key', 2);
  expect(await notices(1)).toMatchObject([
    { event: 'account_refused', provider: 'a', text: expect.stringContaining('bad key (401)') },
  ]);
});

it('tells of a config that both replicas ignore', async () => {
  for (const { configPath, signal } of fleet) {
    writeFileSync(configPath, `${readFileSync(configPath, 'utf8')}\nnotfy: []\n`);
    signal('SIGHUP');
  }
  await waitFor(() => fleet.every(({ logs }) => logs.some(({ msg }) => msg === 'config ignored')));
  expect(await notices(1)).toMatchObject([
    { event: 'config_ignored', text: expect.stringContaining('Did you mean "notify"?') },
  ]);
  expect((await admin(one, 'audit')).body.entries.map(({ action }) => action)).toContain(
    'config.ignore',
  );
});

it('still tells while Redis is frozen', async () => {
  await company.freeze();
  company.simulator.script('b', { fault: 'out_of_credit' });
  await ask(one, 'web-key', { model: 'b' });
  await waitFor(() => taken.length > seen);
  expect(taken.slice(seen)).toMatchObject([{ event: 'account_refused', provider: 'b' }]);
});
