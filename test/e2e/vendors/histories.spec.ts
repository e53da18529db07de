// What one vendor took from an agent, the next must take too.
import { describe, expect, it } from '@jest/globals';
import { ask, CALLERS, PATHS, SMALLEST } from '../translation/callers.js';
import { startStage, VENDOR_MODELS, VENDORS } from './stage.js';

const { simulator, gateway, watching } = await startStage({
  ...VENDOR_MODELS,
  'gpt-4.1': { type: 'openai', name: 'gpt-4.1', api: 'chat' },
  'gpt-5': { type: 'openai', name: 'gpt-5' },
});

const user = (content) => ({ role: 'user', content });

async function answered(caller, model, fields) {
  const body = { ...SMALLEST[caller], model, ...fields };
  const seen = await watching(model, () => gateway.post(PATHS[caller], body));
  expect([seen.result.status, seen.calls.at(-1)?.refusal]).toEqual([200, undefined]);
  return { ...seen, json: JSON.stringify(seen.sent) };
}

const TOOL_OF = {
  chat: (name, parameters) => ({ type: 'function', function: { name, parameters } }),
  responses: (name, parameters) => ({ type: 'function', name, parameters }),
  anthropic: (name, input_schema) => ({ name, input_schema }),
};
const NO_PARAMETERS = { type: 'object', properties: {} };

describe("a tool's schema", () => {
  const variant = (kind, name) => ({
    properties: { kind: { const: kind }, [name]: { type: 'string' } },
    required: ['kind', name],
  });
  const oneOf = [variant('id', 'id'), { $ref: '#/$defs/ByPath' }];
  const $defs = { ByPath: variant('path', 'path') };
  const pattern = String.raw`^(?!__.*__$)[^\p{Cc}]{1,200}$`;
  const SCHEMAS = [
    { type: 'object', description: 'One file.', oneOf, $defs },
    { type: 'object', properties: { tags: { type: 'array' } } },
    { type: 'object', properties: { field: { type: 'string', pattern } } },
  ];
  const FITTED = [
    {
      type: 'object',
      description: `One file. The arguments must match ${JSON.stringify({ oneOf })}`,
      $defs,
      properties: {
        kind: { anyOf: [{ const: 'id' }, { const: 'path' }] },
        id: { type: 'string' },
        path: { type: 'string' },
      },
      required: ['kind'],
    },
    { type: 'object', properties: { tags: { type: 'array', items: {} } } },
    {
      type: 'object',
      properties: { field: { type: 'string', description: `It must match ${pattern}` } },
    },
  ];
  const toolsOf = (caller, schemas) =>
    schemas.map((schema, index) => TOOL_OF[caller](`tool${index}`, schema));

  it.each(['openai', 'gpt-4.1', 'azure'])('is fitted in a translation for %s', async (model) => {
    const { sent, calls } = await answered('anthropic', model, {
      tools: toolsOf('anthropic', SCHEMAS),
    });
    expect(sent.tools.map((tool) => (tool.function ?? tool).parameters)).toEqual(FITTED);
    expect(calls).toHaveLength(1);
  });

  it.each(['anthropic', 'bedrock-claude'])('loses only its variants for %s', async (model) => {
    const { sent, calls } = await answered('chat', model, { tools: toolsOf('chat', SCHEMAS) });
    expect(sent.tools.map((tool) => tool.input_schema)).toEqual([FITTED[0], ...SCHEMAS.slice(1)]);
    expect(calls).toHaveLength(1);
  });

  it.each([
    ['chat', 'gpt-4.1', [0, 1, 2]],
    ['responses', 'openai', [0, 1, 2]],
    ['anthropic', 'anthropic', [0]],
  ])('passes through on %s, and is fitted once %s refuses it', async (caller, model, refused) => {
    for (const index of refused) {
      const tools = toolsOf(caller, [SCHEMAS[index]]);
      const { calls } = await answered(caller, model, { tools });
      expect(calls.map(({ body }) => body.tools)).toEqual([
        tools,
        toolsOf(caller, [FITTED[index]]),
      ]);
    }
  });

  it.each(CALLERS)(
    'from a caller on %s gets its properties where they are missed',
    async (caller) => {
      const { sent } = await answered(caller, 'gpt-5', {
        tools: toolsOf(caller, [{ type: 'object' }]),
      });
      expect(sent.tools.map((tool) => (tool.function ?? tool).parameters)).toEqual([NO_PARAMETERS]);
    },
  );

  it.each(CALLERS)(
    'from a caller on %s describes a property whose name Claude refuses',
    async (caller) => {
      const properties = { port: { type: 'string' }, $top: { type: 'integer' } };
      const schema = {
        type: 'object',
        properties,
        required: ['$top'],
        additionalProperties: false,
      };
      const { sent } = await answered(caller, 'anthropic', { tools: toolsOf(caller, [schema]) });
      expect(sent.tools[0].input_schema).toEqual({
        type: 'object',
        properties: { port: properties.port },
        required: ['$top'],
        description: 'It also has these properties: {"$top":{"type":"integer"}}',
      });
    },
  );

  it('keeps what all of its parts require, and a property of any name', async () => {
    const allOf = JSON.parse(
      '[{"properties":{"__proto__":{}},"required":["a"]},{"required":["b"]}]',
    );
    const anyOf = [{ required: ['hours'] }, { required: ['minutes'] }];
    const { sent } = await answered('chat', 'anthropic', {
      tools: toolsOf('chat', [{ allOf, anyOf }]),
    });
    const { properties, required } = sent.tools[0].input_schema;
    expect([Object.keys(properties), required]).toEqual([['__proto__'], ['a', 'b']]);
  });
});

it.each(['1password_get', `mcp__${'7'.repeat(60)}__read`])(
  'a tool named %s is called by that name on Gemini',
  async (name) => {
    const { calls } = await ask(gateway.url, 'anthropic', {
      model: 'gemini',
      tools: [TOOL_OF.anthropic(name, NO_PARAMETERS)],
      tool_choice: { type: 'tool', name },
    });
    expect(calls.map((call) => call.name)).toEqual([name]);
  },
);

describe('half of a character', () => {
  const cut = `${'A long line. '.repeat(4000)}🌊 \\ud83c \ud83c`;
  const promptOf = (caller) =>
    caller === 'responses' ? { input: cut } : { messages: [user(cut)] };

  it.each(CALLERS)('from a caller on %s is replaced once Claude refuses it', async (caller) => {
    const { json, calls } = await answered(caller, 'anthropic', promptOf(caller));
    expect(json).toContain(JSON.stringify(cut.toWellFormed()));
    expect(calls).toHaveLength(2);
  });

  it('reaches a model that takes it', async () => {
    const { sent } = await answered('chat', 'gpt-4.1', promptOf('chat'));
    expect(sent.messages[0].content).toBe(cut);
  });
});

describe.each(VENDORS)('on %s', (model) => {
  const call = (id) => ({ type: 'function_call', call_id: id, name: 'f', arguments: '{}' });
  const result = (id, output) => ({ type: 'function_call_output', call_id: id, output });

  it('a Responses call may have its results late, and several of them', async () => {
    const input = [
      ...[user('Go.'), call('a'), call('b'), result('a', 'A1')],
      ...[user('Hurry.'), result('b', 'B1'), result('a', 'A2')],
    ];
    const tools = [TOOL_OF.responses('f', NO_PARAMETERS)];
    const { json, sent } = await answered('responses', model, { input, tools });
    const passedThrough = ['A1', 'Hurry', 'B1', 'A2'];
    expect(json.match(/\b(?:[AB][12]|Hurry)\b|(?<=\\n)A2/g)).toEqual(
      sent.input ? passedThrough : ['A1', 'A2', 'B1', 'Hurry'],
    );
  });

  it('a Responses output that has no call is heard', async () => {
    const input = [{ type: 'function_call_output', name: 'schedule', output: 'Check the tide.' }];
    const { json } = await answered('responses', model, { input });
    expect(json).toMatch(/schedule.*Check the tide\./);
  });
});

describe("a message from another of Codex's agents", () => {
  const CIPHERTEXT = `gAAAAA${'x'.repeat(94)}`;
  const heading = { type: 'input_text', text: 'Payload:' };
  const inputOf = (payload) => ({
    input: [
      {
        type: 'agent_message',
        author: '/root',
        recipient: '/root/counter',
        content: [heading, { type: 'encrypted_content', encrypted_content: payload }],
      },
    ],
  });

  it.each(VENDORS)('is read by %s if it is plain text', async (model) => {
    const { json, calls, result } = await answered('responses', model, inputOf('数一数字数。'));
    expect(json).toMatch(/Payload:.*数一数字数。/);
    expect([calls.length, result.headers.get('x-seawall-dropped')]).toEqual([1, null]);
  });

  it.each(['anthropic', 'openai'])('is named as lost where %s cannot decrypt it', async (model) => {
    const { json, result } = await answered('responses', model, inputOf(CIPHERTEXT));
    expect(json).toContain('cannot be read here');
    expect(json).not.toContain(CIPHERTEXT);
    expect(result.headers.get('x-seawall-dropped')).toContain('agent_message');
  });

  it('goes first, and as it came, to a model that may decrypt it', async () => {
    simulator.script('spare', { lenient: true });
    const body = { model: 'anthropic-first', ...inputOf(CIPHERTEXT) };
    const { sent } = await watching('spare', () => gateway.post(PATHS.responses, body));
    expect(sent.input).toEqual(body.input);
  });
});

it.each([
  ['anthropic', '"media_type":"image/png"'],
  ['bedrock', '"format":"png"'],
])('a PNG that is called a JPEG reaches %s as a PNG', async (model, type) => {
  const url = `data:image/jpeg;base64,iVBORw0KGgo${'A'.repeat(101)}`;
  const messages = [user([{ type: 'image_url', image_url: { url } }])];
  expect((await answered('chat', model, { messages })).json).toContain(type);
});

describe('parallel calls with one id', () => {
  const call = (port) => ({
    id: 'tide:0',
    type: 'function',
    function: { name: 'f', arguments: JSON.stringify({ port }) },
  });
  const tools = [TOOL_OF.chat('f', NO_PARAMETERS)];

  it('each keep their own result on Claude', async () => {
    const result = (content) => ({ role: 'tool', tool_call_id: 'tide:0', content });
    const calls = { role: 'assistant', tool_calls: [call('Hull'), call('Goole')] };
    const messages = [user('Go.'), calls, result('High'), result('Low')];
    const { sent } = await answered('chat', 'anthropic', { messages, tools });
    const ports = new Map(sent.messages[1].content.map(({ id, input }) => [id, input.port]));
    expect(
      sent.messages[2].content.map((block) => [
        ports.get(block.tool_use_id),
        block.content[0].text,
      ]),
    ).toEqual([
      ['Hull', 'High'],
      ['Goole', 'Low'],
    ]);
  });

  it('reach a caller of another API with one each', async () => {
    const message = { role: 'assistant', tool_calls: [call('Hull'), call('Goole')] };
    const body = JSON.stringify({ choices: [{ index: 0, message, finish_reason: 'tool_calls' }] });
    simulator.script('vllm', { raw: { status: 200, body } });
    const { calls } = await ask(gateway.url, 'anthropic', { model: 'vllm' });
    expect(calls.map(({ input }) => input.port)).toEqual(['Hull', 'Goole']);
    expect(calls[0].id).not.toBe(calls[1].id);
  });
});

it("Claude Code's billing line reaches Anthropic alone", async () => {
  const lines = ['x-anthropic-billing-header: cc_version=2.1.177.01c; cch=36ee5;', 'Be brief.'];
  const system = lines.map((text) => ({ type: 'text', text }));
  expect((await answered('anthropic', 'anthropic', { system })).sent.system).toEqual(system);
  const { sent } = await answered('anthropic', 'vllm', { system });
  expect(sent.messages[0]).toEqual({ role: 'system', content: 'Be brief.' });
});

it('a failed call that says nothing reaches Claude as an error', async () => {
  const contents = [
    { role: 'user', parts: [{ text: 'Go.' }] },
    { role: 'model', parts: [{ functionCall: { name: 'f', args: {} } }] },
    { role: 'user', parts: [{ functionResponse: { name: 'f', response: { error: '' } } }] },
  ];
  const { result, sent } = await watching('anthropic', () =>
    gateway.post('/v1beta/models/anthropic:generateContent', { contents }),
  );
  expect([result.status, sent.messages[2].content[0].is_error]).toEqual([200, true]);
});
