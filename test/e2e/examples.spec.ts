import { beforeAll, describe, expect, it } from '@jest/globals';
import { Ajv } from 'ajv';
import { FAULTS } from '#simulator';
import {
  helloFrom,
  readProjectFile,
  readReply,
  startFleet,
  startGateway,
  startHttpServer,
  startRedis,
  startSimulator,
  times,
} from '../support/index.js';
import { bearer } from '../support/traffic.js';

let simulator, redis, orders;

beforeAll(async () => {
  [simulator, redis, orders] = await Promise.all([
    startSimulator(),
    startRedis(),
    startHttpServer((_, response) => response.end('{"status":"shipped"}')),
  ]);
});

/** The example's variables, with providers of its own at the simulator. */
const envFor = (example, more) => ({
  env: {
    REDIS_URL: redis.url,
    ORDERS_URL: orders.url,
    OPENAI_BASE_URL: simulator.baseUrl('openai', `${example}-openai`),
    ANTHROPIC_BASE_URL: simulator.baseUrl('anthropic', `${example}-anthropic`),
    DASHSCOPE_BASE_URL: simulator.baseUrl('qwen', `${example}-qwen`),
    OLLAMA_BASE_URL: simulator.baseUrl('ollama', `${example}-ollama`),
    ...Object.fromEntries(
      [
        'SEAWALL_ADMIN',
        'WEB',
        'LIVE',
        'BATCH',
        'RECORDS',
        'OPENAI_API',
        'ANTHROPIC_API',
        'DASHSCOPE_API',
      ].map((name) => [`${name}_KEY`, `${name.toLowerCase()}-key`]),
    ),
    ...more,
  },
});

describe('the support chatbot', () => {
  const yaml = readProjectFile('examples/support-chatbot.yaml');
  let fleet;
  beforeAll(async () => void (fleet = await startFleet(2, yaml, envFor('support'))));

  const say = async (replica, body, user = 'ann', tier = 'PRO') =>
    (
      await replica.post('/api/chat', body, {
        ...bearer('web-key'),
        'x-user-id': user,
        'x-user-tier': tier,
      })
    ).json();

  it('gives a free user five questions a minute', async () => {
    const replies = await Promise.all(
      times(6, (index) => say(fleet[index % 2], { message: 'hi' }, 'bob', 'free')),
    );
    expect(replies.filter(({ error }) => error)).toMatchObject([{ error: 'TOO_MANY_REQUESTS' }]);
  });

  it('keeps ten turns through a change of replica, a restart and each provider in turn', async () => {
    const breaks = { 4: 'openai', 6: 'anthropic', 8: 'qwen' };
    const replies = [];
    for (let turn = 0; turn < 10; turn++) {
      if (breaks[turn]) simulator.script(`support-${breaks[turn]}`, { fault: 'wrong_key' });
      if (turn === 1) {
        simulator.script('support-openai', [
          { toolCalls: [{ name: 'order_status', arguments: { orderId: '42' } }] },
          {},
        ]);
      }
      if (turn === 5) {
        await Promise.all(fleet.map((replica) => replica.stop()));
        fleet = await startFleet(2, yaml, envFor('support'));
      }
      replies.push(await say(fleet[turn % 2], { message: `Question ${turn}`, sessionId: 'long' }));
    }

    expect(replies.map(({ model }) => model).join(' ')).toBe(
      'gpt gpt gpt gpt claude claude qwen qwen local local',
    );
    expect(replies[1].response).toContain('shipped');
    expect(replies[9].notice).toBe('Answered by a local model.');
    const { messages } = simulator.calls('support-ollama').at(-1).body;
    const said = (role) =>
      messages
        .filter((message) => message.role === role && message.content)
        .map(({ content }) => content);
    expect(said('system')).toEqual(['You are a professional, friendly support assistant.']);
    expect(said('user')).toEqual(times(10, (turn) => `Question ${turn}`));
    expect(said('assistant')).toEqual(replies.slice(0, 9).map(({ response }) => response));
    expect(said('tool')).toEqual(['{"status":"shipped"}']);
    expect(orders.requests).toHaveLength(1);
  });

  it('gives a complex question the static answer rather than the local model', async () => {
    const question = {
      prompt: 'expert',
      variables: { role: 'buyer', style: 'plain', question: 'Why is it late?' },
    };
    expect(await say(fleet[0], question)).toMatchObject({
      degraded: 'static',
      response: expect.stringMatching(/^Sorry/),
    });
  });
});

it('runs the batch to its schema at either model, behind live traffic, and stops it at its budget', async () => {
  const gateway = await startGateway(
    readProjectFile('examples/batch.yaml'),
    envFor('batch', {
      BATCH_BUDGET: '1',
      GLOBAL_RATE: '10/s',
      REDIS_URL: (await startRedis()).url,
    }),
  );
  const request = JSON.parse(readProjectFile('examples/batch-request.json'));
  const fitsSchema = new Ajv().compile(request.response_format.json_schema.schema);
  const extract = async () => readReply(await gateway.chat(request, bearer('batch-key')));

  // More than the global limit lets through at once: the rest queue.
  const batch = Promise.all(times(14, extract));
  expect((await gateway.chat({}, bearer('live-key'))).status).toBe(200);
  expect((await batch).map(({ text }) => fitsSchema(JSON.parse(text)))).toEqual(
    times(14, () => true),
  );

  simulator.script('batch-openai', { fault: 'overloaded' });
  simulator.script('batch-anthropic', { usage: { input: 500_000 } });
  const fallback = await extract();
  expect([fallback.model, fitsSchema(JSON.parse(fallback.text))]).toEqual(['claude', true]);
  expect(await extract()).toMatchObject({ status: 429, error: { code: 'insufficient_quota' } });
});

it('never lets the private route leave the local model, whatever fails and whatever the caller asks', async () => {
  const impatient =
    'timeouts: { firstToken: 300ms, idle: 300ms, answer: 300ms }\nretry: { attempts: 1 }\nbreaker: { enabled: false }\n';
  const gateway = await startGateway(
    readProjectFile('examples/private.yaml') + impatient,
    envFor('private'),
  );
  const ask = async (body, headers) =>
    readReply(
      await gateway.chat({ model: 'private', ...body }, { ...bearer('records-key'), ...headers }),
    );

  expect((await ask({}, { 'x-seawall-prefer': 'gpt' })).status).toBe(400);
  expect((await ask({ model: 'default' })).status).toBe(404);
  expect((await ask({ logprobs: true })).error.code).toBe('unsupported');
  // Those that rest the model come last, so that every other fault is really met.
  const resting = /credit|key|not_found/;
  for (const fault of FAULTS.toSorted((a, b) => resting.test(a) - resting.test(b))) {
    simulator.script('private-ollama', { fault });
    await Promise.all([ask({ stream: true }), ask({ stream: false })]);
  }
  expect(simulator.calls('private-ollama').length).toBeGreaterThan(FAULTS.length);
  expect(simulator.calls('private-openai')).toEqual([]);

  const control = await gateway.chat({}, { ...bearer('web-key'), 'x-seawall-timeout': '10s' });
  expect((await readReply(control)).text).toBe(helloFrom('private-openai'));
});
