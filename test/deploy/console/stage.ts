import { hash } from 'node:crypto';
import { afterAll, afterEach, beforeAll, expect } from '@jest/globals';
import { admin, ask, startCompany } from '../../e2e/company/stage.js';
import { GATEWAY_MAIN, startProcess, times } from '../../support/index.js';
import { startBrowser } from '../support/browser.js';
import { SETUP_TIMEOUT_MS } from '../support/commands.js';

export const MARKUP = '<img src=x onerror=alert(1)>';
export const LONG_MODEL = 'us.anthropic.claude-sonnet-5-6-20270101-v1:0';

/** A browser for the tests of one `describe`. Any complaint fails the test that caused it. */
export function useBrowser(name: string, theme?: string) {
  let browser;
  beforeAll(async () => void (browser = await startBrowser(name, theme)), SETUP_TIMEOUT_MS);
  afterEach(async () => {
    await browser.closeTabs();
    expect(browser.complaints.splice(0)).toEqual([]);
  });
  afterAll(() => browser.close());
  return (url: string, width?: number) => browser.open(url, width);
}

export async function startDev({ opsPort = '0', env = {} } = {}) {
  const dev = startProcess(
    process.execPath,
    [GATEWAY_MAIN, 'dev', '--port', '0', '--ops-port', opsPort],
    { env },
  );
  return { ...dev, link: await dev.until(() => /http:\S+#key=\S+/.exec(dev.output())?.[0]) };
}

/** Two replicas with 40 routes and 1,000 keys, and usage on two days. */
export async function startLargeCompany() {
  const company = await startCompany({ retry: { baseDelay: '20ms' } });
  const { config, fleet, redis } = company;
  config.models[LONG_MODEL] = { ...config.models.b, notice: 'From the spare account.' };
  config.routes[MARKUP] = { models: [[{ model: 'a', weight: 3 }, 'b']] };
  for (const index of times(36, String)) {
    config.routes[`team-${index}`] = { models: [LONG_MODEL, 'b'] };
  }
  await Promise.all(fleet.map((replica) => replica.reload(config)));

  const entries = times(999, (index) => {
    const name = index === 0 ? MARKUP : `app-${String(index).padStart(3, '0')}`;
    const settings = { tenant: 'acme', limits: { spend: '5/day', requests: '100/s' } };
    return {
      version: 1,
      entry: {
        kind: 'key',
        name,
        settings,
        digest: hash('sha256', `key-${index}`, 'base64'),
        createdAt: 0,
      },
    };
  });
  await admin(fleet[0], 'POST backup', { format: 'seawall-keys-v1', entries });
  await admin(fleet[0], 'PUT tenants/acme', { spend: '900/month', priority: 'normal' });
  const yesterday = Temporal.Now.plainDateISO('UTC').subtract({ days: 1 });
  await redis.client.hset(`seawall:v1:{usage}:day:${yesterday}`, {
    'requests\tb\tweb\t': 1252,
    'costNanos\tb\tweb\t': 2_345_600_000,
  });
  for (const index of times(12, Number)) await ask(fleet[index % 2], `key-${index}`);
  // A replica writes its usage once a second, or when it is asked for a report.
  await admin(fleet[1], 'GET usage');
  return company;
}

/** Calls the second replica until the function that it gives is called. */
export function keepAsking({ fleet }, key: string) {
  const timer = setInterval(() => ask(fleet[1], key).catch(() => undefined), 200).unref();
  return () => clearInterval(timer);
}
