import { hash, randomBytes } from 'node:crypto';
import { beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import OpenAI, { AzureOpenAI, toFile } from 'openai';
import {
  helloFrom,
  readEvents,
  simulated,
  startGateway,
  startRedis,
  startSimulator,
  waitFor,
} from '../support/index.js';

const CARD = '4111 1111 1111 1111';
/** The simulator plays 8,000 bytes a second. */
const AUDIO = randomBytes(480_000);
const PICTURE = randomBytes(70_000);
const KINDS = {
  hear: 'whisper-1',
  listen: 'gpt-4o-transcribe',
  speak: 'tts-1',
  act: 'gpt-4o-mini-tts',
  draw: 'gpt-image-2',
  judge: 'omni-moderation-latest',
  rank: 'bge-reranker-v2-m3',
  finish: 'gpt-3.5-turbo-instruct',
};
let simulator, gateway, client;

const audio = () => toFile(AUDIO, 'talk.mp3', { type: 'audio/mpeg' });
const picture = () => toFile(PICTURE, 'cat.png', { type: 'image/png' });
const connect = (apiKey = 'app-key') => new OpenAI({ apiKey, baseURL: `${gateway.url}/v1` });
const lastCall = (name) => simulator.calls(name).at(-1);
const spoken = (bytes) => Buffer.from(bytes).toString('latin1').replaceAll('\xff\xfb', '');
const refusalOf = (call) =>
  call.then(
    () => undefined,
    ({ status, code }) => [status, code],
  );

/** Each kind of call, as the text that it was answered with. */
const CALLS = {
  hear: (api, more) => ({
    call: async () =>
      api.audio.transcriptions
        .create({ model: 'hear', file: await audio(), ...more })
        .withResponse(),
    read: ({ text }) => text,
  }),
  speak: (api, more) => ({
    call: () =>
      api.audio.speech
        .create({ model: 'speak', input: 'x'.repeat(2000), voice: 'alloy', ...more })
        .withResponse(),
    read: async (reply) => spoken(await reply.arrayBuffer()),
  }),
  draw: (api, more) => ({
    call: () => api.images.generate({ model: 'draw', prompt: 'A cat', ...more }).withResponse(),
    read: ({ data }) => atob(data[0].b64_json),
  }),
  edit: (api, more) => ({
    call: async () =>
      api.images
        .edit({
          model: 'draw',
          prompt: 'A hat',
          image: [await picture(), await picture()],
          ...more,
        })
        .withResponse(),
    read: ({ data }) => atob(data[0].b64_json),
  }),
  judge: (api, more) => ({
    call: () =>
      api.moderations.create({ model: 'judge', input: ['hi', 'kill'], ...more }).withResponse(),
    read: ({ results }) => results.map(({ flagged }) => flagged),
  }),
  rank: (api, more) => ({
    call: () =>
      api
        .post('/rerank', {
          body: { model: 'rank', query: 'red cat', documents: ['a dog', 'a red cat'], ...more },
        })
        .withResponse(),
    read: ({ results }) => results.map(({ index }) => index),
  }),
  finish: (api, more) => ({
    call: () => api.completions.create({ model: 'finish', prompt: 'Once', ...more }).withResponse(),
    read: ({ choices }) => choices[0].text,
  }),
};

async function make(kind, more = {}, api = client) {
  const { call, read } = CALLS[kind](api, more);
  const { data, response } = await call();
  const isEvents = more.stream || more.stream_format;
  const answer = more.stream
    ? await Array.fromAsync(data)
    : isEvents
      ? await readEvents(data)
      : await read(data);
  const id = response.headers.get('x-request-id');
  const line = await gateway.until(() => gateway.logs.find(({ requestId }) => requestId === id));
  return {
    answer,
    line,
    id,
    model: response.headers.get('x-seawall-model'),
    headers: response.headers,
  };
}

beforeAll(async () => {
  const [started, redis] = await Promise.all([startSimulator(), startRedis()]);
  simulator = started;
  const [models, routes] = [{}, {}];
  for (const [kind, name] of Object.entries(KINDS)) {
    const price = kind === 'rank' ? { search: 0.002 } : undefined;
    models[`${kind}-a`] = models[`${kind}-b`] = { type: 'openai', name, price };
    routes[kind] = [`${kind}-a`, `${kind}-b`];
    routes[`masked-${kind}`] = { models: routes[kind], guards: ['cards'] };
  }
  const config = simulated(
    simulator,
    {
      ...models,
      groq: { type: 'groq', name: 'whisper-large-v3' },
      azure: { type: 'azure', name: 'whisper-1' },
      claude: 'anthropic',
      kokoro: { type: 'openai', name: 'kokoro', price: { characters: 1 } },
      older: { type: 'openai', name: 'gpt-image-1' },
      dalle: { type: 'openai', name: 'dall-e-3', price: { image: 0.04 } },
      other: { type: 'vllm', name: 'jina-reranker', price: { input: 0.1 } },
    },
    {
      ...routes,
      'any-ear': ['claude', 'listen-a', 'hear-b'],
      voices: ['act-a', 'kokoro', 'speak-b'],
      painters: ['draw-a', 'dalle', 'older'],
      rankers: ['rank-a', 'other'],
      writers: ['finish-a', 'other'],
      cached: { models: ['judge-b'], cache: { ttl: '1m' } },
      'omni-moderation-latest': ['judge-b'],
    },
  );
  gateway = await startGateway({
    ...config,
    redis: { url: redis.url, timeout: '5s' },
    auth: {
      adminKey: 'an-admin-key-that-is-long',
      keys: [
        { name: 'app', key: 'app-key' },
        { name: 'thrifty', key: 'thrifty-key', limits: { spend: '0.05/day' } },
        { name: 'slow', key: 'slow-key', limits: { requests: '7/day' } },
      ],
    },
    guards: { cards: { find: ['card'], action: 'mask' } },
    retry: { attempts: 1 },
    breaker: { enabled: false },
  });
  client = connect();
});

beforeEach(() => {
  simulator.heal();
  for (const kind of Object.keys(KINDS)) {
    simulator.script(`${kind}-a`, { fault: 'server_error' });
    simulator.script(`${kind}-b`, { usage: { input: 100, output: 1000 } });
  }
});

describe('with the first provider down', () => {
  it.each([
    ['hear', {}, helloFrom('hear-b'), 0.006],
    ['hear', { model: 'listen' }, helloFrom('listen-b'), (100 * 6 + 1000 * 10) / 1e6],
    ['hear', { model: 'groq' }, helloFrom('groq'), 0.111 / 60],
    ['hear', { model: 'azure' }, helloFrom('azure'), 0.006],
    ['speak', {}, helloFrom('speak-b'), (2000 * 15) / 1e6],
    ['speak', { model: 'act' }, helloFrom('act-b'), (500 * 0.6 + 2640 * 12) / 1e6],
    ['draw', {}, helloFrom('draw-b'), (100 * 5 + 1000 * 30) / 1e6],
    ['draw', { model: 'dalle', n: 3, response_format: 'b64_json' }, helloFrom('dalle'), 0.12],
    ['edit', {}, helloFrom('draw-b'), (100 * 5 + 400 * 8 + 1000 * 30) / 1e6],
    ['judge', {}, [false, true], 0],
    ['judge', { model: undefined }, [false, true], 0],
    ['rank', {}, [1, 0], 0.002],
    ['finish', {}, helloFrom('finish-b'), (100 * 1.5 + 1000 * 2) / 1e6],
  ])('%s with %j is answered, and priced in its own unit', async (kind, more, expected, cost) => {
    const { answer, line } = await make(kind, more);
    expect(answer).toEqual(expected);
    expect(line.costUsd).toBeCloseTo(cost, 8);
  });

  it('an upload reaches both providers whole, with its fields', async () => {
    const more = {
      language: 'fr',
      prompt: 'Café\r\n"x"',
      timestamp_granularities: ['word', 'segment'],
    };
    await make('hear', { ...more, response_format: 'verbose_json' });
    const file = {
      filename: 'talk.mp3',
      type: 'audio/mpeg',
      size: AUDIO.length,
      sha256: hash('sha256', AUDIO),
    };
    const body = { ...more, file, model: 'whisper-1', response_format: 'verbose_json' };
    expect([lastCall('hear-a').body, lastCall('hear-b').body]).toEqual([body, body]);
  });

  it.each(['text', 'srt', 'vtt'])(
    'a transcript as %s is text, and costs its length',
    async (format) => {
      const { data, response } = await CALLS.hear(client, { response_format: format }).call();
      expect(data).toContain(`${helloFrom('hear-b')}\n`);
      expect(response.headers.get('x-seawall-cost')).toBe('0.006');
    },
  );

  it.each([
    ['hear', { model: 'listen' }, 'transcript.text.done', 0.0106],
    ['hear', { model: 'hear' }, 'transcript.text.done', 0.006],
    ['draw', {}, 'image_generation.completed', 0.0305],
    ['edit', {}, 'image_edit.completed', 0.0337],
  ])('%s with %j streams, even from a model that cannot', async (kind, more, type, cost) => {
    const { answer, line } = await make(kind, { ...more, stream: true });
    expect([answer.length > 1, answer.at(-1).type, line.costUsd]).toEqual([true, type, cost]);
  });

  it('speech as events is charged as reported', async () => {
    const { answer, line } = await make('speak', { model: 'act', stream_format: 'sse' });
    expect([answer.at(-2).data.type, line.costUsd]).toEqual(['speech.audio.done', 0.01206]);
  });

  it.each([undefined, { include_usage: true }])(
    'a completion streams, with usage only for %j',
    async (options) => {
      const { answer, line } = await make('finish', {
        prompt: ['a', 'b'],
        stream: true,
        stream_options: options,
      });
      const choices = answer.flatMap(({ choices }) => choices).filter(({ index }) => index === 1);
      expect(choices.map(({ text }) => text).join('')).toBe(helloFrom('finish-b'));
      expect([answer.at(-1).usage?.total_tokens, line.costUsd]).toEqual([options && 1100, 0.00215]);
    },
  );

  it("Azure's client names the route in the path of an upload", async () => {
    const options = {
      apiKey: 'app-key',
      endpoint: gateway.url,
      apiVersion: '2024-10-21',
      deployment: 'hear',
    };
    expect((await make('hear', { model: 'whisper-1' }, new AzureOpenAI(options))).model).toBe(
      'hear-b',
    );
  });

  it('each call is in the records and the metrics, under its API', async () => {
    const { id } = await make('edit');
    const record = await waitFor(async () => {
      const response = await gateway.admin(`/admin/requests/${id}`);
      return response.ok && response.json();
    });
    expect(record.calls.map(({ model }) => model)).toEqual(['draw-a', 'draw-b']);
    expect(await gateway.metric('seawall_requests_total', { api: 'image_edits' })).toBeGreaterThan(
      0,
    );
  });
});

describe('a fault inside a 200', () => {
  const FAULTS = ['cut_after_headers', 'error_in_200', 'html_page'];
  it.each(Object.keys(CALLS).flatMap((kind) => FAULTS.map((fault) => [kind, fault])))(
    'moves %s on from %s',
    async (kind, fault) => {
      const route = kind === 'edit' ? 'draw' : kind;
      simulator.script(`${route}-a`, { fault, status: 200 });
      expect((await make(kind)).model).toBe(`${route}-b`);
    },
  );

  it('breaks audio off, so that half of it is not taken for the whole', async () => {
    simulator.script('speak-a', { fault: 'cut' });
    await expect(make('speak')).rejects.toThrow('terminated');
  });

  it.each(['cut', 'no_finish'])('ends a stream of events in an error, after %s', async (fault) => {
    simulator.script('finish-a', { fault });
    await expect(make('finish', { stream: true })).rejects.toMatchObject({
      code: 'stream_interrupted',
    });
  });
});

it('sends audio on as it comes, and hangs up on the provider when the caller leaves', async () => {
  simulator.script('speak-a', { fault: 'stall' });
  const { data, response } = await CALLS.speak(client, { response_format: 'wav' }).call();
  const reader = data.body.getReader();
  expect(spoken((await reader.read()).value)).toMatch(/^Hello/);
  expect(response.headers.get('content-type')).toBe('audio/wav');
  await reader.cancel();
  await waitFor(() => lastCall('speak-a').closedEarly);
});

describe('a fallback must mean the same', () => {
  it.each([
    ['hear', { model: 'any-ear' }, 'hear-b'],
    ['speak', { model: 'voices' }, 'speak-b'],
    ['draw', { model: 'painters' }, 'older'],
    ['draw', { model: 'painters', response_format: 'b64_json' }, 'dalle'],
    ['finish', { model: 'writers' }, 'other'],
  ])('%s with %j goes to %s', async (kind, more, model) => {
    expect((await make(kind, more)).model).toBe(model);
  });

  it.each([
    ['speak', { model: 'voices', voice: 'marin' }],
    ['speak', { model: 'voices', instructions: 'Whisper.' }],
    ['speak', { model: 'act', voice: { id: 'voice_1' } }],
    ['draw', { model: 'painters', size: '2048x2048' }],
    ['draw', { previous_request_id: 'req_1' }],
    ['rank', { model: 'rankers' }],
    ['finish', { model: 'writers', prompt: [1, 2] }],
  ])('%s with %j is told of the outage', async (kind, more) => {
    expect(await refusalOf(make(kind, more))).toEqual([503, 'no_model_available']);
  });

  it('a picture that a safety system blocks is not asked of another model', async () => {
    const error = { code: 'moderation_blocked', message: 'Rejected by the safety system.' };
    simulator.script('draw-a', { raw: { status: 400, body: JSON.stringify({ error }) } });
    expect(await refusalOf(make('draw'))).toEqual([400, 'moderation_blocked']);
  });

  it('a request that every model refuses gets the reason', async () => {
    simulator.heal();
    await expect(make('hear', { file: await toFile(AUDIO, 'talk.txt') })).rejects.toThrow(
      '400 Invalid file format.',
    );
  });
});

describe('a replica with breakers and little room', () => {
  let small, api;
  beforeAll(async () => {
    const kinds = Object.entries(KINDS);
    const models = kinds.flatMap(([kind, name]) =>
      ['a', 'b'].map((place) => [`${kind}-${place}`, { type: 'openai', name }]),
    );
    const routes = kinds.map(([kind]) => [kind, [`${kind}-a`, `${kind}-b`]]);
    small = await startGateway({
      ...simulated(simulator, Object.fromEntries(models), Object.fromEntries(routes)),
      server: { maxBodySize: '8mb', maxBuffered: '10mb' },
      retry: { attempts: 1 },
      breaker: { minimumCalls: 2, openFor: '1m' },
    });
    api = new OpenAI({ apiKey: 'any', baseURL: `${small.url}/v1`, maxRetries: 0 });
  });

  it.each(Object.keys(CALLS))('stops asking a failing model to %s', async (kind) => {
    const reasonOf = async () => {
      const { response } = await CALLS[kind](api).call();
      return response.headers.get('x-seawall-fallback-reason');
    };
    await reasonOf();
    await reasonOf();
    expect(await reasonOf()).toBe('circuit_open');
  });

  it("refuses an upload while another holds the caller's share", async () => {
    const file = await toFile(randomBytes(6_000_000), 'long.mp3');
    const caller = new AbortController();
    const upload = (options) => api.audio.transcriptions.create({ model: 'listen', file }, options);
    simulator.script('listen-a', { firstTokenDelayMs: 60_000 });
    const held = refusalOf(upload({ signal: caller.signal }));
    await waitFor(() => simulator.openCalls('listen-a') > 0);

    await expect(upload()).rejects.toMatchObject({
      status: 429,
      message: expect.stringMatching(/memory/),
    });

    caller.abort();
    await held;
  });
});

describe('limits', () => {
  it('count every kind of call against one rate', async () => {
    for (const kind of Object.keys(CALLS)) await make(kind, {}, connect('slow-key'));
    expect(await refusalOf(make('judge', {}, connect('slow-key')))).toEqual([
      429,
      'rate_limit_exceeded',
    ]);
  });

  it('refuse what a budget cannot pay for, before any call', async () => {
    const thrifty = connect('thrifty-key');
    await make('speak', {}, thrifty);
    const calls = simulator.calls('speak-b').length + simulator.calls('dalle').length;
    expect(await refusalOf(make('speak', {}, thrifty))).toEqual([429, 'insufficient_quota']);
    expect(await refusalOf(make('draw', { model: 'dalle' }, thrifty))).toEqual([
      429,
      'insufficient_quota',
    ]);
    expect(simulator.calls('speak-b').length + simulator.calls('dalle').length).toBe(calls);
    expect((await make('hear', {}, thrifty)).model).toBe('hear-b');
  });
});

it.each([
  ['hear', 'hear', { prompt: CARD }],
  ['edit', 'draw', { prompt: CARD }],
  ['draw', 'draw', { prompt: CARD }],
  ['speak', 'speak', { input: CARD }],
  ['judge', 'judge', { input: [CARD] }],
  ['rank', 'rank', { documents: [{ text: 'x', name: CARD }] }],
  ['finish', 'finish', { prompt: CARD }],
])('a guard masks the text of %s', async (kind, route, more) => {
  await make(kind, { ...more, model: `masked-${route}` });
  expect(JSON.stringify(lastCall(`${route}-b`).body)).toMatch(/^(?!.*1111 1111).*\[masked card/);
});

it('a verdict is cached', async () => {
  await make('judge', { model: 'cached' });
  const { answer, headers } = await make('judge', { model: 'cached' });
  expect([answer, headers.get('x-seawall-cache')]).toEqual([[false, true], 'hit']);
});

describe('a form', () => {
  const part = (name, value, more = '') =>
    `--x\r\nContent-Disposition: form-data; name="${name}"${more}\r\n\r\n${value}\r\n`;
  const [model, file] = [part('model', 'masked-hear'), part('file', 'sound', '; filename="a.mp3"')];
  const send = (body, type = 'multipart/form-data; boundary=x') =>
    gateway.post('/v1/audio/transcriptions', body, {
      'content-type': type,
      'x-api-key': 'app-key',
    });

  it.each([
    ['is cut', model + file, /not a valid form/],
    ['has no file', `${model}--x--`, /`file` is required/],
    [
      'has an empty file',
      `${model}${part('file', '', '; filename="a.mp3"')}--x--`,
      /an audio file/,
    ],
    ['has two models', `${model}${model}${file}--x--`, /`model` must be/],
    ['has a model in capitals', `${model}${part('Model', 'o')}${file}--x--`, /lower case/],
    ['has too many parts', `${part('a', '').repeat(501)}--x--`, /part count/],
    ['is empty', '', /required/],
    ['has no boundary', model, /no boundary/, 'multipart/form-data'],
    ['is JSON', '{"model":"hear","file":{"place":0}}', /multipart form/, 'application/json'],
  ])('that %s is refused', async (_, body, words, type = undefined) => {
    const response = await send(body, type);
    expect([response.status, (await response.json()).error.message]).toEqual([
      400,
      expect.stringMatching(words),
    ]);
  });

  it('cannot pass a prompt off as a file', async () => {
    await send(`${model}${file}${part('prompt', CARD, '; filename="p"')}--x--`);
    expect(lastCall('hear-b').body.prompt).toMatch(/^\[masked card/);
  });
});
