import { connect } from 'node:net';
import { buffer } from 'node:stream/consumers';
import Anthropic from '@anthropic-ai/sdk';
import { beforeAll, describe, expect, it } from '@jest/globals';
import OpenAI from 'openai';
import {
  helloFrom,
  pairs,
  readEvents,
  readReply,
  startGateway,
  startSimulator,
  streamedText,
  streamEvents,
  waitFor,
} from '../support/index.js';

const CHUNKS = [
  '海堤挡住了潮水，',
  '也挡住了风暴 🌊🌊 ',
  '👩‍👩‍👧 一家人在岸边看着，',
  'and then ',
  'they went home. ',
  '完。',
];
const TEXT = CHUNKS.join('');
const messages = [{ role: 'user', content: 'hi' }];
const UNCOUNTED = { breaker: { enabled: false } };

let simulator, gateway, openai;

beforeAll(async () => {
  simulator = await startSimulator();
  const config = pairs(simulator, {
    seam: { a: UNCOUNTED, b: { type: 'anthropic' } },
    claude: { a: { type: 'anthropic' }, b: { type: 'ollama' } },
    capped: {},
    alone: { b: false },
    unjoined: {},
    twice: {},
    onward: { a: UNCOUNTED, b: UNCOUNTED },
    further: { a: { type: 'anthropic' } },
    never: { resume: false, staticAnswer: 'Sorry.' },
    scored: {},
    filtered: { a: { type: 'qwen' } },
    framed: {},
    leaving: {},
    waiting: {},
    quiet: { a: { timeouts: { firstToken: '1200ms' } } },
    doomed: { b: false, retry: { attempts: 1 }, timeouts: { firstToken: '1200ms' } },
  });
  config.routes.onward = { models: ['onward-a', 'onward-b', 'further-a', 'further-b'] };
  gateway = await startGateway({ ...config, server: { heartbeat: '400ms' } });
  openai = new OpenAI({ baseURL: `${gateway.url}/v1`, apiKey: 'none', maxRetries: 0 });
});

function breakMidway(route, { afterChunks = 3, ...sequel } = {}) {
  simulator.script(`${route}-a`, { chunks: CHUNKS, fault: 'cut', afterChunks });
  simulator.script(`${route}-b`, { chunks: CHUNKS, ...sequel });
}

const stream = async (model, body) =>
  readReply(await gateway.chat({ model, stream: true, ...body }));

describe('resuming a broken stream', () => {
  const seams = [1, 2, 3, 4, 5, 6].flatMap((afterChunks) =>
    ['continue', 'restart'].map((resume) => ({ afterChunks, resume })),
  );

  it.each(seams)(
    'joins Chinese and emoji after $afterChunks chunks when the model chooses to $resume',
    async (seam) => {
      breakMidway('seam', seam);
      expect(await stream('seam')).toMatchObject({ text: TEXT, finish: 'stop', error: undefined });
      expect(simulator.calls('seam-b').at(-1).body.messages.at(-1).role).toBe('user');
    },
  );

  it('gives the Anthropic SDK one message', async () => {
    breakMidway('claude');
    const client = new Anthropic({ baseURL: gateway.url, apiKey: 'none', maxRetries: 0 });
    const message = await client.messages
      .stream({ model: 'claude', max_tokens: 200, messages })
      .finalMessage();
    expect(message).toMatchObject({
      content: [{ type: 'text', text: TEXT }],
      stop_reason: 'end_turn',
    });
  });

  it('gives a Responses caller one response', async () => {
    breakMidway('seam');
    const response = await openai.responses.stream({ model: 'seam', input: 'hi' }).finalResponse();
    expect(response).toMatchObject({
      status: 'completed',
      output: [{ content: [{ text: TEXT }] }],
    });
  });

  it('gives the simple API the whole text, in its deltas and at its end', async () => {
    breakMidway('seam');
    const events = await readEvents(
      await gateway.post('/api/chat', { route: 'seam', message: 'hi', stream: true }),
    );
    expect(events.map(({ data }) => data.delta ?? '').join('')).toBe(TEXT);
    expect(events.at(-1)).toMatchObject({
      event: 'done',
      data: { response: TEXT, model: 'seam-b', degraded: 'fallback' },
    });
  });

  it('lowers the token cap and sums the usage', async () => {
    simulator.script('capped-a', { chunks: 300, fault: 'cut', afterChunks: 200 });
    simulator.script('capped-b', { chunks: 300, usage: { input: 1000, output: 110 } });
    const { usage } = await stream('capped', {
      max_completion_tokens: 2000,
      stream_options: { include_usage: true },
    });
    expect(simulator.calls('capped-b')[0].body.max_completion_tokens).toBeLessThan(1850);
    expect(usage.prompt_tokens).toBeGreaterThan(1000);
    expect(usage.completion_tokens).toBeGreaterThan(110 + 150);
  });

  it.each([{ fault: 'cut', afterChunks: 2 }, { resume: 'unrelated' }])(
    'goes on to a third model after a sequel with %j',
    async (sequel) => {
      breakMidway('onward');
      simulator.script('onward-b', { chunks: CHUNKS, ...sequel });
      simulator.script('further-a', { chunks: CHUNKS });
      expect(await stream('onward')).toMatchObject({
        text: TEXT,
        finish: 'stop',
        error: undefined,
      });
      expect(simulator.calls('further-b')).toEqual([]);
    },
  );

  it('asks the same model again when it is the last', async () => {
    simulator.script('alone-a', [{ chunks: CHUNKS, fault: 'cut' }, { chunks: CHUNKS }]);
    expect(await stream('alone')).toMatchObject({ text: TEXT, finish: 'stop' });
  });
});

describe('a stream that cannot be made whole', () => {
  const cases = [
    {
      route: 'unjoined',
      when: 'the new text does not join',
      sequel: { resume: 'unrelated' },
      sequels: 1,
    },
    { route: 'twice', when: 'the sequel breaks too', sequel: { fault: 'cut' }, sequels: 1 },
    { route: 'never', when: 'the route says resume: false', sequels: 0 },
    { route: 'scored', when: 'it asks for logprobs', body: { logprobs: true }, sequels: 0 },
  ];

  it.each(cases)(
    'ends in an error that the SDK raises when $when',
    async ({ route, sequel, body, sequels }) => {
      breakMidway(route, sequel);
      let text = '';
      const reading = async () => {
        for await (const { choices } of await openai.chat.completions.create({
          model: route,
          messages,
          stream: true,
          ...body,
        })) {
          expect(choices[0].finish_reason).toBeNull();
          text += choices[0].delta.content ?? '';
        }
      };
      await expect(reading()).rejects.toMatchObject({
        constructor: OpenAI.APIError,
        code: 'stream_interrupted',
      });
      expect(text).toBe(CHUNKS.slice(0, 3).join(''));
      expect(simulator.calls(`${route}-b`)).toHaveLength(sequels);
      expect(
        await gateway.metric('seawall_requests_total', { route, outcome: 'interrupted' }),
      ).toBe(1);
    },
  );
});

it("ends a stream in the content filter's own error when that stops it midway", async () => {
  const text = { id: 'c', model: 'm', choices: [{ index: 0, delta: { content: 'Well, ' } }] };
  const events = [text, { error: { code: 'data_inspection_failed', message: 'Not allowed.' } }];
  simulator.script('filtered-a', {
    raw: { body: events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('') },
  });
  expect(await stream('filtered')).toMatchObject({
    text: 'Well, ',
    finish: undefined,
    error: { code: 'data_inspection_failed' },
  });
  expect(simulator.calls('filtered-b')).toEqual([]);
});

describe('a slow stream on the wire', () => {
  const body = JSON.stringify({ model: 'framed', stream: true, messages });
  const requestIn = (version, connection) =>
    `POST /v1/chat/completions HTTP/${version}\r\nhost: localhost\r\nconnection: ${connection}\r\n` +
    `content-type: application/json\r\ncontent-length: ${body.length}\r\n\r\n${body}`;

  /** Each reply's body, with a character for each byte. */
  async function bodiesFor(...requests) {
    simulator.script('framed-a', { chunks: CHUNKS, chunkDelayMs: 20 });
    const socket = connect(Number(new URL(gateway.url).port), '127.0.0.1');
    socket.write(requests.join(''));
    return (await buffer(socket))
      .toString('latin1')
      .split(/HTTP\/1\.1 200 OK[^]*?\r\n\r\n/)
      .slice(1);
  }

  async function textIn(bytes) {
    const headers = { 'content-type': 'text/event-stream' };
    return streamedText(await readEvents(new Response(Buffer.from(bytes, 'latin1'), { headers })));
  }

  it('has no chunks for HTTP/1.0, which nginx may speak to its upstreams', async () => {
    const [bytes] = await bodiesFor(requestIn('1.0', 'close'));
    expect(bytes).not.toContain('\r');
    expect(await textIn(bytes)).toBe(TEXT);
  });

  it('keeps pipelined replies apart, with each chunk sized in bytes', async () => {
    const bodies = await bodiesFor(requestIn('1.1', 'keep-alive'), requestIn('1.1', 'close'));
    expect(bodies).toHaveLength(2);
    for (const bytes of bodies) {
      const chunks = [...bytes.matchAll(/([\da-f]+)\r\n([^\r]*)\r\n/gy)];
      expect(chunks.at(-1)[1]).toBe('0');
      for (const [, size, data] of chunks) expect(parseInt(size, 16)).toBe(data.length);
      expect(await textIn(chunks.map(([, , data]) => data).join(''))).toBe(TEXT);
    }
  });
});

describe('a caller who leaves', () => {
  it.each([true, false])(
    'closes the call to the provider, and nothing follows (stream: %s)',
    async (streamed) => {
      simulator.script('leaving-a', { chunks: 600, chunkDelayMs: 100 });
      const leave = new AbortController();
      const response = gateway
        .chat({ model: 'leaving', stream: streamed }, {}, leave.signal)
        .catch(() => undefined);
      if (streamed) await streamEvents(await response).next();
      await waitFor(() => simulator.openCalls('leaving-a') === 1);
      leave.abort();

      await waitFor(
        async () =>
          simulator.openCalls('leaving-a') === 0 &&
          (await gateway.metric('seawall_active_requests')) === 0,
      );
      expect(simulator.calls('leaving-a').at(-1).closedEarly).toBe(true);
      expect(simulator.calls('leaving-b')).toEqual([]);
    },
  );

  it('ends the wait for a retry', async () => {
    simulator.script('waiting-a', { fault: 'rate_limit', retryAfterMs: 2000 });
    const leave = new AbortController();
    gateway.chat({ model: 'waiting' }, {}, leave.signal).catch(() => undefined);
    await waitFor(() => simulator.calls('waiting-a')[0]?.endedAt);
    leave.abort();

    const line = await waitFor(() => gateway.logs.find(({ route }) => route === 'waiting'));
    expect(line).toMatchObject({ outcome: 'cancelled', attempts: 1 });
    expect(simulator.calls('waiting-b')).toEqual([]);
  });
});

describe('heartbeats', () => {
  it('keep a silent stream open while failover goes on behind them', async () => {
    simulator.script('quiet-a', { fault: 'late_first_token' });
    const response = await gateway.chat({ model: 'quiet', stream: true });
    const raw = await response.clone().text();
    expect(raw).toMatch(/^:.*\n\n/);
    expect(await readReply(response)).toMatchObject({
      status: 200,
      text: helloFrom('quiet-b'),
      finish: 'stop',
    });
  });

  it('are followed by an error event when no model answers', async () => {
    simulator.script('doomed-a', { fault: 'silence' });
    expect(await stream('doomed')).toMatchObject({
      status: 200,
      finish: undefined,
      error: { code: 'no_model_available' },
    });
  });
});
