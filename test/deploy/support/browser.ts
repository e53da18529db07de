import axe from 'axe-core';
import puppeteer from 'puppeteer-core';
import { ensureTool } from '../../../scripts/tools.js';
import { onCleanup, tempDir, waitFor } from '../../support/index.js';

export const BROWSERS = ['chromium', 'firefox'];

/** Chromium will not start as root with its sandbox on. */
const AS_ROOT = process.getuid?.() === 0 ? ['--no-sandbox'] : [];

/** The selector of the element with this label. */
export const named = (label: string) => `[aria-label=${JSON.stringify(label)}]`;

/** Starts a browser. `complaints` gathers script errors, CSP violations and requests to other origins. */
export async function startBrowser(name: string, theme = 'dark') {
  const isFirefox = name === 'firefox';
  const browser = await puppeteer.launch({
    browser: isFirefox ? 'firefox' : 'chrome',
    executablePath: await ensureTool(name),
    env: { PATH: process.env.PATH, HOME: tempDir() },
    args: isFirefox ? [] : [...AS_ROOT, '--disable-gpu', '--disable-quic'],
    extraPrefsFirefox: {
      'layout.css.prefers-color-scheme.content-override': theme === 'dark' ? 0 : 1,
    },
  });
  onCleanup(() => browser.close());
  const complaints: string[] = [];
  const contexts = [];

  async function open(url: string, width = 1360) {
    contexts.push(await browser.createBrowserContext());
    const page = await contexts.at(-1).newPage();
    await page.setViewport({ width, height: 974 });
    if (!isFirefox) {
      await page.emulateMediaFeatures([{ name: 'prefers-color-scheme', value: theme }]);
    }
    page.on('pageerror', (error) => complaints.push(error.message));
    page.on(
      'console',
      (message) => message.text().startsWith('CSP') && complaints.push(message.text()),
    );
    page.on('request', (request) => {
      // Chromium's own date picker has its icon in a data: URL.
      const { protocol, origin } = new URL(request.url());
      if (protocol !== 'data:' && origin !== new URL(url).origin) complaints.push(request.url());
    });
    await page.evaluateOnNewDocument(
      "addEventListener('securitypolicyviolation', (event) => console.log('CSP', event.violatedDirective))",
    );
    await page.goto(url);
    return tabOf(page);
  }
  const closeTabs = () => Promise.all(contexts.splice(0).map((context) => context.close()));
  return { open, closeTabs, complaints, close: () => browser.close() };
}

/** A page as its user knows it: by the words on it. `within` is a selector. */
function tabOf(page) {
  const text = (within = 'body') => page.$eval(within, (element) => element.innerText);

  /** A control whose own text, before any element inside it, is `words`. */
  const find = (kinds: string, words: string, within = 'body') =>
    waitFor(
      async () => {
        const handle = await page.evaluateHandle(
          (kinds, words, within) =>
            [...document.querySelector(within).querySelectorAll(kinds)].find(
              (element) =>
                element.checkVisibility() &&
                [element, element.firstChild].some((node) => node?.textContent.trim() === words),
            ),
          kinds,
          words,
          within,
        );
        return handle.asElement();
      },
      { what: `"${words}" in ${within}`, intervalMs: 50 },
    );

  return {
    page,
    text,
    /** Gives the text in which it was seen. */
    async see(wanted: string | RegExp, within = 'body', timeoutMs = 20_000) {
      let last;
      const isThere = async () => {
        last = await text(within);
        return wanted instanceof RegExp ? wanted.test(last) : last.includes(wanted);
      };
      await waitFor(isThere, { timeoutMs, intervalMs: 50 }).catch(() => {
        throw new Error(`Did not see ${wanted} in ${within}: ${JSON.stringify(last)}`);
      });
      return last;
    },
    press: async (words: string, within?: string) =>
      (await find('button, a, summary, label', words, within)).click(),
    async fill(label: string, value: string, within?: string) {
      const field = await (await find('label', label, within)).$('input, textarea');
      await field.evaluate((element, value) => void (element.value = value), value);
    },
    go: (hash: string) => page.evaluate((hash) => location.assign(hash), hash),
    count: async (selector: string) => (await page.$$(selector)).length,
    focused: () => page.evaluate('document.activeElement.textContent'),
    /** What axe-core finds that is serious or worse. */
    async inaccessible() {
      await page.evaluate(`window.axe || (() => { ${axe.source}\n})()`);
      const violations = await page.evaluate(
        'axe.run().then(({ violations }) => JSON.stringify(violations))',
      );
      return JSON.parse(violations)
        .filter(({ impact }) => impact === 'serious' || impact === 'critical')
        .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
    },
  };
}
