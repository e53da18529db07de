import { setTimeout as sleep } from 'node:timers/promises';
import { beforeEach, afterEach, describe, expect, it } from '@jest/globals';
import { startSimulator, waitFor } from '../../support/index.js';
import { BROWSERS, named } from '../support/browser.js';
import { startDev, useBrowser } from './stage.js';

const STATUS = named('Status');
const rateIn = (text) => Number(/([\d.]+)\/s/.exec(text)[1]);

describe.each(BROWSERS)('the console of `seawall dev` in %s', (browser) => {
  const open = useBrowser(browser);
  let dev, tab;
  const ticks = () => tab.count('.guide .done');

  beforeEach(async () => {
    dev = await startDev();
    tab = await open(dev.link);
    await tab.press('Start sample traffic');
    await tab.see('Answering', named('gpt'));
  });
  afterEach(() => dev.kill());

  it('takes a newcomer through a failover and back, and ticks only what has happened', async () => {
    // With SCREENSHOT=docs/console.png this test takes the manual's picture, and lets the charts fill first.
    const { SCREENSHOT } = browser === 'chromium' ? process.env : {};
    expect(tab.page.url()).not.toContain('key');
    await tab.see(/p99: \d/, named('Latency'));

    await tab.press('Down', named('qwen'));
    await tab.press('429', named('gpt'));
    await tab.see('Rate limited', named('gpt'));
    await tab.see('rate limited', named('Fallbacks'));
    await tab.press('Flaky', named('gpt'));
    await tab.see(/Flaky[^]*Retrying [\d.]+\/s[^]*of calls fail: server error/, named('gpt'));
    expect(await ticks()).toBe(1);

    await tab.press('Up', named('qwen'));
    await tab.press('Down', named('gpt'));
    await tab.see('Answering', named('claude'));
    await tab.see(
      /no caller is left without[^]*Breaker open[^]*overload[^]*on default[^]*Next probe[^]*instead: claude/,
      STATUS,
    );
    await waitFor(async () => (await ticks()) === 2);
    if (SCREENSHOT) {
      await sleep(60_000).then(() => tab.page.screenshot({ path: SCREENSHOT, fullPage: true }));
    }

    await tab.press('Up', named('gpt'));
    await waitFor(async () => (await ticks()) === 3, { timeoutMs: 40_000 });
    await tab.see('All is well', STATUS);
  }, 200_000);

  it('shows the last model failing and the static answer serving, and counts a fallback once', async () => {
    for (const model of ['gpt', 'claude', 'qwen', 'local']) await tab.press('Down', named(model));
    await tab.see(/Failing[^]*queue full \(503\)/, named('local'));
    await tab.see('The static answer is serving', '.last-resort');
    await tab.see(/stand-in answers[^]*No model left/, STATUS);
    await tab.see('local', named('Failed calls'));
    await tab.see('circuit open', named('Fallbacks'));
    const [requests, fallbacks] = (await tab.text('.charts'))
      .match(/(Requests|Fallbacks)\s+[\d.]+\/s/g)
      .map(rateIn);
    expect(fallbacks).toBeGreaterThan(0);
    expect(fallbacks).toBeLessThanOrEqual(requests);
    expect(await tab.text(named('Fallbacks'))).not.toContain('rate limited');
  });

  it('leaves a gap in the charts while the tab is hidden', async () => {
    const hide = (value) =>
      tab.page.evaluate(
        `Object.defineProperty(document, 'hidden', { value: ${value}, configurable: true }), 0`,
      );
    const paintedRuns = () =>
      tab.page.$eval(`${named('Requests')} canvas`, (canvas) => {
        const { data } = canvas
          .getContext('2d')
          .getImageData(0, canvas.height - 40, canvas.width, 1);
        const isGreen = (at) => data[at + 3] > 200 && data[at + 1] > data[at] + 60;
        return data.filter((_, at) => at % 4 === 0 && isGreen(at) && !isGreen(at - 4)).length;
      });
    await waitFor(async () => (await paintedRuns()) === 1);
    await hide(true);
    await sleep(6000);
    await hide(false);
    await waitFor(async () => (await paintedRuns()) === 2);
  });

  it('says so, and shows no rate, while the gateway is suspended', async () => {
    dev.signal('SIGSTOP');
    await tab.see('The gateway does not answer', '[role=alert]', 8000);
    expect(await tab.text('main')).not.toMatch(/Answering|\d\/s/);
    dev.signal('SIGCONT');
    await tab.see('Answering', named('gpt'));
    expect(await tab.count('[role=alert]')).toBe(0);
  });

  it('takes the link of a restart with a real provider in the same tab', async () => {
    const simulator = await startSimulator();
    const opsPort = new URL(dev.link).port;
    await dev.kill();
    dev = await startDev({ opsPort, env: { OLLAMA_BASE_URL: simulator.baseUrl('ollama') } });
    await tab.go(new URL(dev.link).hash);
    await tab.see('All is well', STATUS);
    await sleep(2500);
    expect(await tab.text()).toMatch(/^(?![^]*(not valid|Watch a failover))[^]*Routes/);
  });

  it('keeps the focus on a button, and does not call an idle breaker probing', async () => {
    await tab.press('Force open', named('qwen'));
    await tab.see('Forced open', named('qwen'));
    expect(await tab.focused()).toBe('Force open');
    await tab.press('Down', named('gpt'));
    await tab.see('Breaker open', named('gpt'));
    await tab.press('Stop sample traffic');
    await tab.see(/Half open[^]*Its next requests will be probes/, named('gpt'), 40_000);
  });
});
