// A large body is sent on from the memory that it came in, and that memory is freed by hand.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { beforeAll, describe, expect, it } from '@jest/globals';
import {
  onCleanup,
  pairs,
  readReply,
  startGateway,
  startSimulator,
  waitFor,
} from '../support/index.js';

const promptOf = (name, bytes) => `${name} said "潮" 🌊\n`.repeat(bytes / 25);
const asking = (model, content, more) => ({
  model,
  messages: [{ role: 'user', content }],
  ...more,
});

let simulator, gateway, hasty;

/** Streams a whole answer at once, and reads the request only when asked to. */
async function startHastyProvider() {
  const server = createServer((_request, response) => {
    const choices = [{ index: 0, delta: { content: 'Early.' }, finish_reason: 'stop' }];
    response.write(`data: ${JSON.stringify({ choices })}\n\ndata: [DONE]\n\n`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onCleanup(() => server.close().closeAllConnections());
  return server;
}

beforeAll(async () => {
  [simulator, hasty] = await Promise.all([startSimulator(), startHastyProvider()]);
  const config = pairs(simulator, {
    plain: { b: false },
    failing: {
      a: { breaker: { enabled: false } },
      b: { type: 'anthropic' },
      retry: { attempts: 1 },
    },
    hedged: { hedgeAfter: '50ms' },
    remembered: { b: false },
    answering: { b: false },
    shared: { b: false, cache: { ttl: '1m' } },
  });
  const baseUrl = `http://127.0.0.1:${hasty.address().port}/v1`;
  config.providers.hasty = { type: 'openai', apiKey: 'none', baseUrl };
  config.models.hasty = { provider: 'hasty', name: 'hasty' };
  config.routes.hasty = { models: ['hasty'] };
  gateway = await startGateway(config);
});

const promptsAt = (model) =>
  simulator.calls(model).map(({ body }) => {
    const { content } = body.messages.at(-1);
    return typeof content === 'string' ? content : content[0].text;
  });

describe('a large prompt', () => {
  it('reaches each model whole, among many others, through a failover', async () => {
    simulator.script('failing-a', { fault: 'server_error' });
    const prompts = Array.from({ length: 12 }, (_, n) => promptOf(n, 20_000 * (n + 1) ** 1.3));
    const replies = await Promise.all(prompts.map((one) => gateway.chat(asking('failing', one))));
    expect(replies.map(({ status }) => status)).toEqual(prompts.map(() => 200));
    for (const model of ['failing-a', 'failing-b']) {
      const received = new Set(promptsAt(model));
      expect(received.size).toBe(prompts.length);
      expect(prompts.every((prompt) => received.has(prompt))).toBe(true);
    }
  });

  it('reaches both models of a hedge whole', async () => {
    simulator.script('hedged-a', { fault: 'silence' });
    const prompt = promptOf('hedge', 300_000);
    expect((await gateway.chat(asking('hedged', prompt))).status).toBe(200);
    expect(
      [...promptsAt('hedged-a'), ...promptsAt('hedged-b')].map((one) => one === prompt),
    ).toEqual([true, true]);
  });

  it('arrives whole when its length is not stated, and its characters are cut between chunks', async () => {
    const prompt = promptOf('chunked', 3_000_000);
    const bytes = Buffer.from(JSON.stringify(asking('plain', prompt)));
    const chunks = [];
    for (let at = 0, size = 1; at < bytes.length; at += size, size = (size * 7) % 100_003) {
      chunks.push(bytes.subarray(at, at + size));
    }
    const options = { method: 'POST', body: Readable.from(chunks), duplex: 'half' };
    expect((await fetch(`${gateway.url}/v1/chat/completions`, options)).status).toBe(200);
    expect(promptsAt('plain-a').at(-1) === prompt).toBe(true);
  });

  it('is stored in a session as text', async () => {
    const prompt = promptOf('stored', 100_000);
    const headers = { 'x-seawall-session': 'large' };
    for (const content of [prompt, 'And then?']) {
      expect((await gateway.chat(asking('remembered', content), headers)).status).toBe(200);
    }
    expect(simulator.calls('remembered-a').at(-1).body.messages[0].content === prompt).toBe(true);
  });

  it('is not freed under a provider that answers before it has read it', async () => {
    const body = asking('hasty', promptOf('first', 20_000_000), { stream: true });
    const sent = JSON.stringify({ ...body, stream_options: { include_usage: true } });
    async function arrivesWhole() {
      const [[request], reply] = await Promise.all([once(hasty, 'request'), gateway.chat(body)]);
      expect((await readReply(reply)).text).toBe('Early.');
      // Freed memory might keep its content, were it not for another body of the same size.
      await gateway.chat(asking('nowhere', promptOf('other', 20_000_000)));
      return (await text(request).catch(() => 'cut')) === sent;
    }
    // The gateway hangs up a second after the answer, which on a busy machine may be too soon.
    await waitFor(arrivesWhole);
  });
});

describe('a large answer', () => {
  const answer = promptOf('model', 12_000_000);
  const isWhole = async (reply) => (await reply.json()).choices[0].message.content === answer;
  const script = (model, more) => simulator.script(model, { chunks: [answer], ...more });

  /** Freed memory might keep its content, were it not for another answer of the same size. */
  async function passAnother() {
    simulator.script('answering-a', { chunks: [promptOf('other', 12_000_000)] });
    await (await gateway.chat(asking('answering', 'Another'))).arrayBuffer();
  }

  it('reaches a caller whole who reads it only after others have come and gone', async () => {
    script('answering-a');
    const late = await gateway.chat(asking('answering', 'First'));
    await passAnother();
    expect(await isWhole(late)).toBe(true);
  });

  it('reaches each of the callers whole who share one call', async () => {
    script('shared-a', { headersDelayMs: 500 });
    const replies = await Promise.all([1, 2, 3].map(() => gateway.chat(asking('shared', 'Same'))));
    expect(simulator.calls('shared-a')).toHaveLength(1);
    for (const reply of replies) {
      expect(await isWhole(reply)).toBe(true);
      await passAnother();
    }
  });
});

describe('a long message to the simple API', () => {
  const send = (message, sessionId) =>
    fetch(`${gateway.url}/api/chat`, {
      method: 'POST',
      body: JSON.stringify({ route: 'remembered', message, sessionId }),
    });

  it('reaches the model whole, and again from its session', async () => {
    const message = ' '.repeat(600) + promptOf('simple', 100_000);
    expect((await send(message, 'simple')).status).toBe(200);
    expect(promptsAt('remembered-a').at(-1) === message).toBe(true);
    expect((await send('And then?', 'simple')).status).toBe(200);
    expect(simulator.calls('remembered-a').at(-1).body.messages[0].content === message).toBe(true);
  });

  it('is refused if it is all white space', async () => {
    const reply = await send(' \n'.repeat(600));
    expect([reply.status, await reply.text()]).toEqual([400, expect.stringContaining('empty')]);
  });
});

it('fills a template with a long variable, whatever its name', async () => {
  const own = await startGateway({
    ...pairs(simulator, { default: { b: false } }),
    prompts: { sum: 'Sum up: {text}' },
  });
  const long = promptOf('variable', 5000);
  const body = JSON.stringify({ prompt: 'sum', variables: { text: long } });
  expect((await fetch(`${own.url}/api/chat`, { method: 'POST', body })).status).toBe(200);
  expect(promptsAt('default-a')).toEqual([`Sum up: ${long}`]);
});
