import { Readable } from 'node:stream';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { parse } from 'yaml';
import {
  helloFrom,
  readProjectFile,
  readReply,
  simulated,
  startGateway,
  startRedis,
  startSimulator,
  waitFor,
} from '../support/index.js';

const WEB = { authorization: 'Bearer web-key' };
const messages = [{ role: 'user', content: 'hi' }];
const openApi = parse(readProjectFile('docs/openapi.yaml'));

let simulator, gateway;

beforeAll(async () => {
  simulator = await startSimulator();
  const models = {
    gpt: { type: 'openai', price: { input: 2, output: 10 } },
    claude: 'anthropic',
    qwen: 'qwen',
    local: 'ollama',
    unused: 'openai',
  };
  gateway = await startGateway({
    ...simulated(simulator, models, {
      default: ['gpt'],
      'claude-*': ['claude'],
      'claude-*-mini': ['qwen'],
      'claude-local': ['local'],
    }),
    server: { maxBodySize: '1mb' },
    redis: { url: (await startRedis()).url, timeout: '5s' },
    auth: {
      adminKey: 'admin-key',
      keys: [
        { name: 'web', key: 'web-key', trusted: true },
        { name: 'partner', key: 'partner-key', routes: ['gpt', 'local'] },
      ],
    },
  });
});

describe('an answer', () => {
  it.each(
    ['gpt', 'claude', 'qwen', 'local'].flatMap((model) =>
      [true, false].map((stream) => ({ model, stream })),
    ),
  )('comes from $model (stream: $stream)', async ({ model, stream }) => {
    expect(await readReply(await gateway.chat({ model, stream }, WEB))).toMatchObject({
      status: 200,
      model,
      attempts: 1,
      text: helloFrom(model),
      finish: 'stop',
    });
  });

  it.each(['gpt', 'claude', 'qwen', 'local'])(
    'gives %s a large prompt and image unchanged',
    async (model) => {
      const text = 'He wrote "堤 🌊" and a \\ on a line.\n'.repeat(8000);
      const data = `iVBORw0KGgoA${'QUJD'.repeat(50_000)}`;
      const content = [
        { type: 'text', text },
        { type: 'image_url', image_url: { url: `data:image/png;base64,${data}` } },
      ];
      simulator.script(model, { contextWindow: 1_000_000, times: 1 });
      expect(
        (await gateway.chat({ model, messages: [{ role: 'user', content }] }, WEB)).status,
      ).toBe(200);
      const sent = JSON.stringify(simulator.calls(model).at(-1).body);
      expect([sent.includes(JSON.stringify(text)), sent.includes(`${data}"`)]).toEqual([
        true,
        true,
      ]);
    },
  );

  it('has its cost in a header, in the metrics and in one log line, none of which holds the prompt or a key', async () => {
    simulator.script('gpt', { usage: { input: 1000, output: 100 }, times: 1 });
    const costBefore = await gateway.metric('seawall_cost_usd_total');
    const response = await gateway.chat(
      { messages: [{ role: 'user', content: 'my private words' }] },
      WEB,
    );
    expect(response.headers.get('x-seawall-cost')).toBe('0.003');
    expect((await response.json()).model).toBe('gpt-6.2-sol');
    expect((await gateway.metric('seawall_cost_usd_total')) - costBefore).toBeCloseTo(0.003, 9);

    const linesOf = () =>
      gateway.logs.filter(({ requestId }) => requestId === response.headers.get('x-request-id'));
    await waitFor(() => linesOf().length > 0);
    expect(linesOf()).toMatchObject([
      {
        msg: 'request',
        api: 'chat',
        route: 'default',
        key: 'web',
        status: 200,
        outcome: 'success',
        model: 'gpt',
        costUsd: 0.003,
      },
    ]);
    expect(gateway.output() + (await gateway.metrics())).not.toMatch(
      /private words|web-key|provider-key/,
    );
    expect(JSON.stringify(simulator.calls('gpt').at(-1).headers)).not.toContain('web-key');
  });
});

describe('routes', () => {
  it.each([
    ['claude-opus', 'claude'],
    ['claude-5-mini', 'qwen'],
    ['claude-local', 'local'],
  ])('send %s to %s: an exact name wins, then the longest glob', async (route, model) => {
    expect((await readReply(await gateway.chat({ model: route }, WEB))).model).toBe(model);
  });

  it("are listed for the caller, who gets a 404 for anyone else's", async () => {
    const partner = { 'x-api-key': 'partner-key' };
    const { data } = await (await fetch(`${gateway.url}/v1/models`, { headers: partner })).json();
    expect(data.map(({ id }) => id)).toEqual(['gpt', 'local']);
    expect(await readReply(await gateway.chat({ model: 'claude' }, partner))).toMatchObject({
      status: 404,
      error: { code: 'model_not_found', message: expect.stringContaining('gpt, local.') },
    });
    expect((await fetch(`${gateway.url}/v1/models`)).status).toBe(401);
  });
});

describe('bad input', () => {
  const APIS = [
    {
      path: '/v1/chat/completions',
      good: { model: 'unused', messages },
      field: 'messages',
      shape: { error: { type: 'invalid_request_error' } },
    },
    {
      path: '/v1/responses',
      good: { model: 'unused', input: 'hi' },
      field: 'input',
      shape: { error: { type: 'invalid_request_error' } },
    },
    {
      path: '/v1/embeddings',
      good: { model: 'unused', input: 'hi' },
      field: 'input',
      shape: { error: { type: 'invalid_request_error' } },
    },
    {
      path: '/v1/messages',
      good: { model: 'unused', max_tokens: 9, messages },
      field: 'messages',
      shape: { type: 'error', error: { type: expect.any(String) } },
    },
    {
      path: '/api/chat',
      good: { route: 'unused', message: 'hi' },
      field: 'message',
      shape: { error: expect.stringMatching(/^[A-Z_]+$/) },
    },
  ];

  it.each(APIS)(
    'on $path gets a clear 4xx in its dialect, reaches no provider and costs no quota',
    async ({ path, good, field, shape }) => {
      const headers = { ...WEB, 'x-user-id': path };
      const routeField = 'model' in good ? 'model' : 'route';
      const cases = [
        ['{"model": "secret words', 400, /JSON/],
        ['', 400, /empty/i],
        ['[]', 400, /object/],
        [{ ...good, [field]: 7 }, 400, new RegExp(field)],
        [{ ...good, [field]: undefined }, 400, new RegExp(field)],
        [{ ...good, [routeField]: 'nowhere' }, 404, /unused/],
        [{ ...good, [field]: 'x'.repeat(8_000_000) }, 413, /1048576 bytes/],
        [`{"a":${'['.repeat(100_000)}${']'.repeat(100_000)}}`, 400, /nest/],
      ];
      const callsBefore = simulator.calls('unused').length;
      for (const [body, status, cause] of cases) {
        const response = await gateway.post(path, body, headers);
        const reply = await response.json();
        expect([response.status, reply.error.message ?? reply.message]).toEqual([
          status,
          expect.stringMatching(cause),
        ]);
        expect(reply).toMatchObject(shape);
        expect(JSON.stringify(reply)).not.toContain('secret words');
      }
      expect(simulator.calls('unused')).toHaveLength(callsBefore);
      expect(
        (await gateway.post(path, good, headers)).headers.get('x-ratelimit-remaining-requests'),
      ).toBe('4');
    },
  );

  it('is refused once a body of unstated length passes the limit', async () => {
    const body = Readable.from(Array(40).fill(Buffer.alloc(100_000, ' ')));
    expect(
      (
        await fetch(`${gateway.url}/api/chat`, {
          method: 'POST',
          headers: WEB,
          body,
          duplex: 'half',
        })
      ).status,
    ).toBe(413);
  });

  it.each([
    ['/v1/nothing?key=secret', {}, { error: { code: 'not_found' } }],
    [
      '/v1/nothing',
      { 'anthropic-version': '2023-06-01' },
      { type: 'error', error: { type: 'not_found_error' } },
    ],
    ['/api/nothing', {}, { error: 'NOT_FOUND' }],
    ['/v1/models/%ff?key=secret', {}, { error: { type: 'invalid_request_error' } }],
  ])(
    'at the path %s is refused in the likely dialect, without quoting it',
    async (path, headers, shape) => {
      const text = await (
        await fetch(gateway.url + path, { headers: { ...WEB, ...headers } })
      ).text();
      expect(JSON.parse(text)).toMatchObject(shape);
      expect(text).not.toMatch(/secret|%ff/);
    },
  );

  it.each([
    [{ message: 'hi', session_id: 's' }, {}, 400, /"session_id" is not a field/],
    [{ message: 'hi', sessionId: 's'.repeat(257) }, {}, 400, /1 to 256/],
    [{ message: 'hi' }, { 'x-seawall-timeout': '5' }, 400, /unit/],
    [{ message: 'hi' }, { 'content-encoding': 'gzip' }, 400, /Content-Encoding/],
    [{ message: 'hi' }, { 'content-encoding': 'lzma' }, 415, /Content-Encoding/],
    [{ message: 'hi' }, { 'content-type': 'no type at all' }, 415, /Content-Type/i],
  ])('such as %j with %j names its cause', async (body, headers, status, cause) => {
    const response = await gateway.post('/api/chat', body, { ...WEB, ...headers });
    expect([response.status, (await response.json()).message]).toEqual([
      status,
      expect.stringMatching(cause),
    ]);
  });
});

describe('the OpenAPI document', () => {
  const ajv = new Ajv2020({ strict: false, validateFormats: false }).addSchema(openApi, 'api');
  const resolve = (node) =>
    node.$ref
      ? node.$ref
          .split('/')
          .slice(1)
          .reduce((at, key) => at[key], openApi)
      : node;
  const operations = Object.entries(openApi.paths).flatMap(([path, { servers, ...methods }]) =>
    Object.entries(methods).map(([method, operation]) => ({
      path,
      method: method.toUpperCase(),
      ops: Boolean(servers),
      ...operation,
    })),
  );

  it.each(operations)(
    'describes $method $path, whose example works',
    async ({ path, method, ops, requestBody, responses }) => {
      const example = requestBody?.content['application/json']?.example;
      const fields = requestBody?.content['multipart/form-data']?.example;
      const form = fields && new FormData();
      form?.set('model', fields.model);
      form?.set('file', new File(['sound'], fields.file));
      const storeOne = async () =>
        (await (await gateway.post('/v1/responses', { model: 'claude', input: 'hi' }, WEB)).json())
          .id;
      const makeId = {
        '/v1/responses/{id}': storeOne,
        '/admin/requests/{id}': async () =>
          (await gateway.chat({}, WEB)).headers.get('x-request-id'),
      }[path];
      const filled = path
        .replace('{id}', (await makeId?.()) ?? 's1')
        .replace('{name}', 'search')
        .replace('{model}', 'qwen')
        .replace('{route}', 'default')
        .replace(/:stream\w+/, '$&?alt=sse');
      const init = { method, body: form ?? (example && JSON.stringify(example)) };
      const response = await (ops
        ? gateway.admin(filled, init)
        : fetch(gateway.url + filled, { ...init, headers: WEB }));
      expect(response.status).toBeLessThan(300);
      const schema = resolve(responses[response.status]).content?.['application/json']?.schema;
      if (schema && !filled.endsWith('sse')) {
        expect(ajv.validate(`api${schema.$ref}`, await response.json()) || ajv.errors).toBe(true);
      }
    },
  );
});
