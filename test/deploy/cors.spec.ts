import { expect, it } from '@jest/globals';
import { startIdentityProvider } from '../support/identity-provider.js';
import { simulated, startGateway, startHttpServer, startSimulator } from '../support/index.js';
import { startBrowser } from './support/browser.js';
import { SETUP_TIMEOUT_MS } from './support/commands.js';

/** Runs in the page. */
async function callFromPage(url, token, stream) {
  const body = JSON.stringify({ model: 'a', stream, messages: [{ role: 'user', content: 'hi' }] });
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  return fetch(`${url}/v1/chat/completions`, { method: 'POST', headers, body }).then(
    async (response) => ({
      status: response.status,
      headers: Object.fromEntries(response.headers),
      text: await response.text(),
    }),
    (error) => error.name,
  );
}

it(
  'lets a page of a named origin call with a JWT and read every header, and no other page',
  async () => {
    const servePage = () =>
      startHttpServer((_, response) =>
        response.writeHead(200, { 'content-type': 'text/html' }).end('<p>'),
      );
    const [simulator, identity, browser, app, stranger] = await Promise.all([
      startSimulator(),
      startIdentityProvider(),
      startBrowser('chromium'),
      servePage(),
      servePage(),
    ]);
    const gateway = await startGateway({
      ...simulated(simulator, { a: 'openai' }),
      server: { cors: { origins: [app.url] } },
      auth: { jwt: identity.jwt },
      tiers: { free: { requests: '3/h', tokens: '1M/h' } },
    });
    const token = await identity.sign();
    const callFrom = async ({ url }, stream) =>
      (await browser.open(url)).page.evaluate(callFromPage, gateway.url, token, stream);

    const direct = await gateway.chat({ model: 'a' }, { authorization: `Bearer ${token}` });
    const own = [...direct.headers.keys()].filter((name) => name.startsWith('x-'));
    expect(Object.keys((await callFrom(app, false)).headers)).toEqual(
      expect.arrayContaining([...own, 'x-seawall-cost']),
    );
    expect(await callFrom(app, true)).toMatchObject({
      status: 200,
      text: expect.stringContaining('[DONE]'),
    });
    expect(await callFrom(app, false)).toMatchObject({
      status: 429,
      headers: { 'retry-after': expect.any(String) },
    });
    expect(await callFrom(stranger, false)).toBe('TypeError');
  },
  SETUP_TIMEOUT_MS,
);
