// Every page during an outage, at several widths and in both themes. With SCREENSHOTS=FOLDER it saves a picture of each.
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { ADMIN_KEY, admin, ask } from '../../e2e/company/stage.js';
import { BROWSERS, named } from '../support/browser.js';
import { keepAsking, LONG_MODEL, startDev, startLargeCompany, useBrowser } from './stage.js';

let company, dev, failed, stop;

beforeAll(async () => {
  [company, dev] = await Promise.all([startLargeCompany(), startDev()]);
  company.simulator.script('a', { fault: 'overloaded' });
  failed = await ask(company.fleet[1], 'key-3');
  await admin(company.fleet[0], `POST breakers/${LONG_MODEL}/open`);
  await admin(company.fleet[0], 'PATCH keys/app-007', { limits: { spend: '900/day' } });
  stop = keepAsking(company, 'key-7');
});
afterAll(() => stop());

/** Whatever reaches past the window, a word that is broken though it would fit a line, and a button too small to tap. */
function findFlaws() {
  const { clientWidth, scrollWidth } = document.documentElement;
  const flaws = scrollWidth > clientWidth ? [`the page is ${scrollWidth} px wide`] : [];
  for (const element of document.querySelectorAll('main *:not(.plot *, input, textarea, .plot)')) {
    if (element.clientWidth > 0 && element.scrollWidth > element.clientWidth + 1) {
      flaws.push(`overflow: ${element.outerHTML.slice(0, 80)}`);
    }
  }
  for (const name of document.querySelectorAll('.model h3')) {
    if (name.textContent.length < 20 && name.offsetHeight > 30) {
      flaws.push(`broken: ${name.textContent}`);
    }
  }
  for (const button of document.querySelectorAll('button, .button, summary, nav a')) {
    const { width, height } = button.getBoundingClientRect();
    if (width > 0 && Math.min(width, height) < 32) flaws.push(`small: ${button.textContent}`);
  }
  return flaws;
}

describe.each(
  BROWSERS.flatMap((browser) => ['light', 'dark'].map((theme) => ({ browser, theme }))),
)('in $browser, $theme', ({ browser, theme }) => {
  const open = useBrowser(browser, theme);

  async function check(tab, name) {
    expect(await tab.page.evaluate(`matchMedia('(prefers-color-scheme: ${theme})').matches`)).toBe(
      true,
    );
    for (const width of [375, 768, 1024, 1280]) {
      await tab.page.setViewport({ width, height: 900 });
      await tab.page.evaluate(
        'new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))',
      );
      const isEnd = width === 375 || width === 1280;
      const flaws = [
        ...(await tab.page.evaluate(findFlaws)),
        ...(isEnd ? await tab.inaccessible() : []),
      ];
      const { SCREENSHOTS } = process.env;
      if (SCREENSHOTS && isEnd) {
        await tab.page.screenshot({
          path: `${SCREENSHOTS}/${browser}-${theme}-${width}-${name}.png`,
          fullPage: true,
        });
      }
      expect({ name, width, flaws }).toEqual({ name, width, flaws: [] });
    }
  }

  it('the demo and the sign-in are whole and accessible', async () => {
    const tab = await open(dev.link);
    await tab.press('Start sample traffic');
    await tab.press('Down', named('gpt'));
    await tab.see('Breaker open', named('gpt'), 40_000);
    await check(tab, 'demo');
    await tab.press('Sign out');
    await tab.see('Sign in');
    await check(tab, 'sign-in');
  });

  it.each(
    [
      ['overview', '#/', 'Forced open'],
      ['route', '#/?search=team-35', LONG_MODEL],
      ['requests', '#/requests?limit=12', 'fallback'],
      ['request', '#/requests/FAILED', 'answered'],
      ['usage', '#/usage', 'Total'],
      ['keys', '#/keys?search=00', 'in all', 'New key'],
      ['key', '#/keys/app-003', 'Rotation'],
      ['tenants', '#/tenants', 'in all', 'New tenant'],
      ['tenant', '#/tenants/acme', 'Save'],
      ['fleet', '#/fleet', 'backup.import'],
      ['playground', '#/playground', 'Caller key', 'Send'],
    ].map(([name, address, text, button]) => ({ name, address, text, button })),
  )('the page $name is whole and accessible', async ({ name, address, text, button }) => {
    const tab = await open(`${company.fleet[0].opsUrl}/#key=${ADMIN_KEY}`);
    await tab.go(address.replace('FAILED', failed.id));
    await tab.see(text, 'main');
    if (name === 'playground') await tab.fill('Caller key', 'web-key');
    if (button) await tab.press(button);
    if (name === 'playground') await tab.see('Calls to providers');
    await check(tab, name);
  });
});
