import { chromium } from 'playwright-core';
import { ensureTool } from '../../../scripts/tools.js';
import { onCleanup } from '../../support/index.js';

/** Starts Chromium. `complaints` gathers script errors, CSP violations and requests to other origins. */
export async function startBrowser() {
  const browser = await chromium.launch({
    executablePath: await ensureTool('chromium'),
    args: ['--disable-gpu', '--disable-quic', '--disable-sync'],
  });
  onCleanup(() => browser.close());
  const complaints: string[] = [];

  async function open(url: string) {
    const viewport = { width: 1360, height: 974 };
    const page = await browser.newPage({ viewport, colorScheme: 'dark' });
    page.setDefaultTimeout(20_000);
    page.on('pageerror', (error) => complaints.push(error.message));
    page.on('console', (message) => {
      if (/Content Security Policy|Trusted/.test(message.text())) complaints.push(message.text());
    });
    page.on('request', (request) => {
      if (new URL(request.url()).origin !== new URL(url).origin) complaints.push(request.url());
    });
    await page.goto(url);
    return page;
  }
  const closePages = () => Promise.all(browser.contexts().map((context) => context.close()));
  return { open, closePages, complaints };
}
