import { afterEach, beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import type { Locator, Page } from 'playwright-core';
import {
  GATEWAY_MAIN,
  simulated,
  startFleet,
  startProcess,
  startRedis,
  startSimulator,
  waitFor,
} from '../support/index.js';
import { startBrowser } from './support/browser.js';
import { SETUP_TIMEOUT_MS } from './support/commands.js';

let browser: Awaited<ReturnType<typeof startBrowser>>;

const card = (page: Page, model: string) =>
  page.getByRole('article', { name: model, exact: true }).first();
const press = (within: Page | Locator, name: string) =>
  within.getByRole('button', { name, exact: true }).click();
const see = (within: Page | Locator, text: string | RegExp) =>
  within.getByText(text).first().waitFor();

beforeAll(async () => {
  browser = await startBrowser();
}, SETUP_TIMEOUT_MS);

afterEach(async () => {
  await browser.closePages();
  expect(browser.complaints.splice(0)).toEqual([]);
});

describe('the console of `seawall dev`', () => {
  let link: string;

  beforeEach(async () => {
    const dev = startProcess(process.execPath, [
      GATEWAY_MAIN,
      'dev',
      '--port',
      '0',
      '--ops-port',
      '0',
    ]);
    link = await dev.until(() => /http:\S+#key=\S+/.exec(dev.output())?.[0]);
  });

  it('takes a newcomer from the printed link through a failover and back', async () => {
    const page = await browser.open(link);
    const [gpt, claude] = [card(page, 'gpt'), card(page, 'claude')];
    // With SCREENSHOT=docs/console.png this test takes the manual's picture, and lets the charts fill first.
    const { SCREENSHOT } = process.env;
    const letChartsFill = (ms: number) => page.waitForTimeout(SCREENSHOT ? ms : 0);

    await press(page, 'Start sample traffic');
    expect(page.url()).not.toContain('key');
    await see(gpt, /^Answering/);
    await see(page.getByRole('figure', { name: 'Latency' }), /p99: \d/);
    await letChartsFill(38_000);

    await press(gpt, 'Down');
    await see(gpt, 'Breaker open');
    await see(claude, /^Answering/);
    await see(page.getByRole('figure', { name: 'Fallbacks' }), 'circuit open');
    await see(page.getByRole('figure', { name: 'Spend' }), 'claude');
    await letChartsFill(20_000);
    await press(page, 'Send');
    await see(page, 'Answered by claude');
    await see(page, /A fallback: the first model/);
    if (SCREENSHOT) await page.screenshot({ path: SCREENSHOT });

    await press(gpt, 'Up');
    await gpt.getByText(/^Answering/).waitFor({ timeout: 40_000 });
    await waitFor(async () => (await page.locator('#guide .done').count()) === 3);
    await see(page.getByRole('table', { name: 'Usage by model' }), 'claude');
  }, 150_000);

  it.each([
    ['Hang', 'the first model timed out'],
    ['429', 'the first model is rate limited'],
  ])('explains the fallback when the first provider is switched to %s', async (position, why) => {
    const page = await browser.open(link);
    await press(card(page, 'gpt'), position);
    await card(page, 'gpt').getByRole('button', { name: position, pressed: true }).waitFor();
    await press(page, 'Send');
    await see(page, why);
  });

  it('shows the static answer when every breaker is forced open', async () => {
    const page = await browser.open(link);
    for (const model of ['gpt', 'claude', 'qwen', 'local']) {
      await press(card(page, model), 'Force open');
      await see(card(page, model), 'Forced open');
    }
    await press(page, 'Send');
    await see(page, 'No model of the route could answer.');
  });

  it('fits a phone without scrolling sideways', async () => {
    const page = await browser.open(link);
    await page.setViewportSize({ width: 375, height: 700 });
    await see(page, 'Recent calls failed');
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(375);
  });
});

describe('the console of a fleet', () => {
  const ADMIN_KEY = 'made-up+admin/key=';
  const MARKUP = '<img src=x onerror=alert(1)>';
  let simulator, redis, replicas, config;
  const signedIn = (replica = replicas[0]) => browser.open(`${replica.opsUrl}/#key=${ADMIN_KEY}`);

  beforeAll(async () => {
    [simulator, redis] = await Promise.all([startSimulator(), startRedis()]);
    const routes = { default: [[{ model: 'a', weight: 3 }, 'b']], [MARKUP]: ['b'] };
    config = {
      ...simulated(simulator, { a: 'openai', b: 'anthropic' }, routes),
      redis: { url: redis.url },
      auth: { adminKey: ADMIN_KEY, keys: [{ name: MARKUP, key: 'made-up-caller-key' }] },
    };
    replicas = await startFleet(2, config);
  });

  it('asks for the admin key, refuses a wrong one, and forgets the right one on signing out', async () => {
    const page = await browser.open(replicas[0].opsUrl);
    const signIn = async (key: string) => {
      await page.getByLabel('Admin key').fill(key);
      await press(page, 'Open the console');
    };
    await signIn('wrong');
    await see(page, 'The admin key is not valid.');
    await signIn(ADMIN_KEY);
    await see(page, 'Redis up · 2 replicas');
    await see(page, '75% of the load');
    expect(
      await page
        .getByText(/Watch a failover|Simulated/)
        .filter({ visible: true })
        .count(),
    ).toBe(0);

    await Promise.all([page.waitForEvent('load'), press(page, 'Sign out')]);
    await page.getByLabel('Admin key').waitFor();
    expect(await page.evaluate('sessionStorage.length')).toBe(0);
  });

  it('shows on one replica the breaker that was forced open and reset on another', async () => {
    const [here, there] = [await signedIn(), await signedIn(replicas[1])];
    await press(card(here, 'a'), 'Force open');
    await see(card(there, 'a'), 'Forced open');
    await press(card(there, 'a'), 'Reset');
    await see(card(here, 'a'), 'Breaker closed');
  });

  it("needs a caller's key in the playground, and shows names and answers as text", async () => {
    simulator.script('b', { text: MARKUP });
    const page = await signedIn();
    await page.getByRole('combobox').fill(MARKUP);
    await press(page, 'Send');
    await see(page, 'Refused with 401');

    await page.getByLabel('Caller key').fill('made-up-caller-key');
    await press(page, 'Send');
    await see(page.getByRole('blockquote'), MARKUP);
    await see(page.getByRole('table', { name: 'Usage by key' }), MARKUP);
    await page.getByRole('heading', { name: MARKUP }).waitFor();
    expect(await page.locator('main img').count()).toBe(0);
  });

  it('draws a route that a reload adds', async () => {
    const page = await signedIn();
    await see(page, 'Standing by');
    await replicas[0].reload({ ...config, routes: { ...config.routes, added: { models: ['a'] } } });
    await page.getByRole('region', { name: 'Route added' }).waitFor();
  });

  it.each([
    ['GET', 'overview'],
    ['POST', 'playground'],
    ['POST', 'simulator/traffic'],
    ['POST', 'simulator/providers/a'],
  ])('refuses %s /admin/%s without the admin key', async (method, path) => {
    expect((await fetch(`${replicas[0].opsUrl}/admin/${path}`, { method })).status).toBe(401);
  });

  it.each([
    ['playground', {}, 400, 'route'],
    ['playground', { route: 'a', message: 'hi', key: 'two\nlines' }, 400, 'key'],
    ['simulator/providers/a', { fault: 'constructor' }, 400, 'fault'],
    ['simulator/providers/a', { fault: 'down' }, 404, 'seawall dev'],
    ['simulator/traffic', {}, 404, 'seawall dev'],
  ])('answers /admin/%s with %j by a %i that names "%s"', async (path, body, status, cause) => {
    const response = await replicas[0].admin(`/admin/${path}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(body),
    });
    expect([response.status, (await response.json()).message]).toEqual([
      status,
      expect.stringContaining(cause),
    ]);
  });

  it('sends the page no key, and serves no file but its own', async () => {
    const overview = await (await replicas[0].admin('/admin/overview')).text();
    expect(overview).toContain('claude-sonnet');
    expect(overview).not.toMatch(/provider-key|made-up/);
    const response = await fetch(`${replicas[0].opsUrl}/console/..%2F..%2Fgateway%2Fsrc%2Fmain.js`);
    expect(response.status).toBe(404);
  });

  it('says when Redis is down, and when the gateway is', async () => {
    const page = await signedIn();
    await see(page, "The breakers are the whole fleet's.");
    await redis.kill();
    await see(page, "The breakers are this replica's own.");
    await press(card(page, 'a'), 'Force open');
    await see(page, 'the fleet may not have this change');
    await replicas[0].kill();
    await see(page, 'The gateway does not answer.');
  });
});
