import { expect, it } from '@jest/globals';
import { readEvents, simulated, startGateway, startSimulator } from '../../support/index.js';
import { describeRecorded, recordings, schemaProblems } from '../../support/recordings.js';
import { ask, CALLERS, openAiAt, PATHS, PROVIDERS, SMALLEST, TOOLS } from './callers.js';

const simulator = await startSimulator();
const gateway = await startGateway({
  // A model that is not found is rested, so those recordings have models of their own.
  ...simulated(simulator, { ...PROVIDERS, 'missing-openai': 'openai', 'missing-ollama': 'ollama' }),
  retry: { attempts: 1 },
  breaker: { enabled: false },
});

const MODELS = { openai: 'gpt', anthropic: 'claude', ollama: 'local' };
/** A byte at a time is left to the unit tests, as it takes a network write for each. */
const SPLITS = [undefined, 61];

const isStream = ({ headers }) => /event-stream|ndjson/.test(headers['content-type']);
const post = (caller, fields) => gateway.post(PATHS[caller], { ...SMALLEST[caller], ...fields });

function replay({ type, status, headers, body }, splitBytes) {
  const model = status === 404 ? `missing-${type}` : MODELS[type];
  simulator.script(model, { raw: { status, headers, body, splitBytes } });
  return model;
}

/** What a recording says, read from its JSON without any code of the gateway's. */
function contentOf(recording) {
  const documents = isStream(recording)
    ? [...recording.body.matchAll(/^(?:data: )?(\{.*)$/gm)].map(([, json]) => JSON.parse(json))
    : [JSON.parse(recording.body)];
  const messages = documents.map(
    ({ choices, delta, message }) =>
      choices?.[0]?.message ?? choices?.[0]?.delta ?? delta ?? message ?? {},
  );
  const joined = (pick) =>
    messages
      .map(pick)
      .filter((text) => typeof text === 'string')
      .join('');
  const usage = documents
    .map((document) => document.usage ?? (document.done && document))
    .findLast(Boolean);
  return {
    text: joined((message) => message.text ?? message.content),
    reasoning: joined((message) => message.thinking),
    calls: [
      ...messages
        .flatMap((message) => message.tool_calls ?? [])
        .map(({ id, function: called }) => ({
          id,
          name: called.name,
          input: JSON.parse(called.arguments),
        })),
      ...documents.flatMap(({ content_block: block }) =>
        block?.type === 'tool_use' ? [{ id: block.id, name: block.name, input: block.input }] : [],
      ),
    ],
    // Without a report from the provider, the usage is the gateway's estimate.
    ...(usage && {
      usage: {
        input: usage.prompt_tokens ?? usage.input_tokens ?? usage.prompt_eval_count,
        output: usage.completion_tokens ?? usage.output_tokens ?? usage.eval_count,
      },
    }),
  };
}

describeRecorded('a recording of a real provider', () => {
  it('is found', () => expect(recordings.length).toBeGreaterThan(20));

  for (const recording of recordings) {
    const { request, status } = recording;
    const name = `${recording.type}/${recording.file}`;

    if (status === 400) {
      it.each(CALLERS)(`${name} reaches a %s caller as a 400`, async (caller) => {
        await expect(ask(gateway.url, caller, { model: replay(recording) })).rejects.toMatchObject({
          status: 400,
        });
      });
    } else if (status !== 200) {
      it(`${name} is the gateway's failure, not the caller's`, async () => {
        await expect(
          ask(gateway.url, 'anthropic', { model: replay(recording) }),
        ).rejects.toMatchObject({ status: 503 });
      });
    } else if (request.messages) {
      it.each(CALLERS)(`${name} says the same to a %s caller`, async (caller) => {
        for (const splitBytes of SPLITS) {
          const fields = { model: replay(recording, splitBytes), stream: isStream(recording) };
          expect(await ask(gateway.url, caller, fields)).toMatchObject(contentOf(recording));
        }
      });
    } else {
      it(`${name} gives its vectors`, async () => {
        const { data, embeddings } = JSON.parse(recording.body);
        const asked = { encoding_format: 'float', ...request, model: replay(recording, SPLITS[1]) };
        const reply = await openAiAt(gateway.url).embeddings.create(asked);
        expect(reply.data.map((item) => item.embedding)).toEqual(
          embeddings ?? data.map((item) => item.embedding),
        );
      });
    }
  }
});

const SCHEMAS = {
  chat: ['CreateChatCompletionResponse', 'CreateChatCompletionStreamResponse'],
  responses: ['Response', 'ResponseStreamEvent'],
};

describeRecorded("OpenAI's schemas", () => {
  const everything = {
    text: 'a b',
    reasoning: 'c d',
    toolCalls: [{ name: 'f' }, { name: 'f', arguments: { x: 1 } }],
  };
  const pairs = Object.keys(SCHEMAS).flatMap((caller) =>
    Object.keys(PROVIDERS).map((model) => [caller, model]),
  );

  async function expectValidStream(caller, fields) {
    const usage = caller === 'chat' && { stream_options: { include_usage: true } };
    const events = await readEvents(await post(caller, { ...fields, ...usage, stream: true }));
    expect(events.length).toBeGreaterThan(2);
    for (const { data } of events.filter((event) => event.data !== '[DONE]')) {
      const schema = caller === 'chat' && data.error ? 'ErrorResponse' : SCHEMAS[caller][1];
      expect(schemaProblems(schema, data)).toEqual([]);
    }
  }

  it.each(pairs)(
    'hold for a %s reply from %s: whole, streamed, resumed and broken',
    async (caller, model) => {
      const withTools = { model, tools: TOOLS[caller] };
      for (const behaviour of [everything, { finish: 'length' }]) {
        simulator.script(model, behaviour);
        expect(
          schemaProblems(SCHEMAS[caller][0], await (await post(caller, withTools)).json()),
        ).toEqual([]);
        await expectValidStream(caller, withTools);
      }
      for (const fields of [{ model }, withTools]) {
        simulator.script(model, [{ fault: 'cut', afterChunks: 3 }, {}]);
        await expectValidStream(caller, fields);
      }
    },
  );

  it('hold for embeddings, models and errors, and fail for a wrong body', async () => {
    simulator.heal();
    const embeddings = await (
      await gateway.post('/v1/embeddings', { model: 'local', input: 'a' })
    ).json();
    const models = await (await fetch(`${gateway.url}/v1/models`)).json();
    expect(schemaProblems('CreateEmbeddingResponse', embeddings)).toEqual([]);
    expect(schemaProblems('ListModelsResponse', models)).toEqual([]);
    expect(
      schemaProblems('ErrorResponse', await (await post('chat', { model: 'none' })).json()),
    ).toEqual([]);
    expect(schemaProblems('Response', models)).not.toEqual([]);
  });
});
