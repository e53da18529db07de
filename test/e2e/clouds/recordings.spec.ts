import { EventStreamCodec } from '@smithy/core/event-streams';
import { expect, it } from '@jest/globals';
import { readReply } from '../../support/index.js';
import { describeRecorded, recordingsOf } from '../../support/recordings.js';
import { ask, CALLERS } from '../translation/callers.js';
import { startStage } from '../vendors/stage.js';

const recordings = recordingsOf('gemini', 'bedrock');
const MODELS = {
  gemini: 'gemini',
  vertex: 'vertex',
  converse: 'bedrock',
  invoke: { type: 'bedrock', name: 'claude-sonnet-5-6' },
};
const { simulator, gateway } = await startStage(
  { ...MODELS, 'bad-gemini': 'gemini', 'bad-converse': 'bedrock', spent: 'gemini' },
  { breaker: { enabled: false } },
);

const modelOf = ({ url }) =>
  ['vertex', 'gemini', 'converse', 'invoke'][
    [/aiplatform/, /generativelanguage/, /\/converse/, /\/invoke/].findIndex((one) => one.test(url))
  ];
const isStream = ({ url }) => /stream/i.test(url);

function replay(model, { status, headers, body, bodyEncoding }, splitBytes) {
  simulator.script(model, { raw: { status, headers, body, bodyEncoding, splitBytes } });
  return model;
}

function documentsOf(recording) {
  const { body, bodyEncoding } = recording;
  if (!isStream(recording)) return [JSON.parse(body)];
  if (!bodyEncoding) return [...body.matchAll(/^data: (.*)/gm)].map(([, json]) => JSON.parse(json));
  const codec = new EventStreamCodec((bytes) => Buffer.from(bytes).toString(), Buffer.from);
  const documents = [];
  for (
    let rest = Buffer.from(body, 'base64');
    rest.length > 0;
    rest = rest.subarray(rest.readUInt32BE())
  ) {
    const event = JSON.parse(Buffer.from(codec.decode(rest.subarray(0, rest.readUInt32BE())).body));
    documents.push(event.bytes ? JSON.parse(Buffer.from(event.bytes, 'base64')) : event);
  }
  return documents;
}

const joined = (items, pick) => items.map((item) => pick(item) ?? '').join('');

/** What a recording says, read without any code of the gateway's. */
const READERS = {
  gemini(documents) {
    const parts = documents.flatMap(({ candidates }) => candidates[0].content?.parts ?? []);
    const usage = documents.at(-1).usageMetadata;
    return {
      text: joined(parts, (part) => (part.thought ? '' : part.text)),
      reasoning: joined(parts, (part) => (part.thought ? part.text : '')),
      calls: parts.flatMap(({ functionCall: call }) =>
        call ? { name: call.name, input: call.args } : [],
      ),
      usage: {
        input: usage.promptTokenCount,
        output: usage.totalTokenCount - usage.promptTokenCount,
      },
    };
  },
  converse(documents) {
    const blocks =
      documents[0].output?.message.content ??
      documents.map(({ delta, start }) => delta ?? start ?? {});
    const inputAt = (index) =>
      joined(documents, (event) =>
        event.contentBlockIndex === index ? event.delta?.toolUse?.input : '',
      );
    const { totalTokens, outputTokens, cacheReadInputTokens = 0 } = documents.at(-1).usage;
    return {
      text: joined(blocks, (block) => block.text),
      reasoning: joined(
        blocks,
        ({ reasoningContent: thought }) => (thought?.reasoningText ?? thought)?.text,
      ),
      calls: blocks.flatMap(({ toolUse: call }, at) =>
        call?.name
          ? {
              id: call.toolUseId,
              name: call.name,
              input: call.input ?? JSON.parse(inputAt(documents[at].contentBlockIndex)),
            }
          : [],
      ),
      usage: {
        input: totalTokens - outputTokens,
        cached: cacheReadInputTokens,
        output: outputTokens,
      },
    };
  },
  invoke(events) {
    const inputAt = (index) =>
      joined(events, (event) => (event.index === index ? event.delta?.partial_json : ''));
    return {
      text: joined(events, (event) => event.delta?.text),
      calls: events.flatMap(({ index, content_block: block }) =>
        block?.name ? { id: block.id, name: block.name, input: JSON.parse(inputAt(index)) } : [],
      ),
      usage: {
        input: events[0].message.usage.input_tokens,
        output: events.at(-2).usage.output_tokens,
      },
    };
  },
};

describeRecorded('a recording of a cloud', () => {
  it('is found', () => expect(recordings.length).toBeGreaterThan(20));

  for (const recording of recordings.filter(({ status }) => status === 200)) {
    const model = modelOf(recording);
    const expected = (READERS[model] ?? READERS.gemini)(documentsOf(recording));

    it.each(CALLERS)(
      `${recording.type}/${recording.file} says the same to a %s caller`,
      async (caller) => {
        // A write for each byte takes long, so only one caller has that, on the short ones.
        const splits = [
          undefined,
          61,
          ...(caller === 'chat' && recording.body.length < 5000 ? [1] : []),
        ];
        for (const splitBytes of splits) {
          const fields = {
            model: replay(model, recording, splitBytes),
            stream: isStream(recording),
          };
          expect(await ask(gateway.url, caller, fields)).toMatchObject(expected);
        }
      },
    );
  }

  const named = (file) => recordings.find((recording) => recording.file === `${file}.json`);
  const chat = async (model) => readReply(await gateway.chat({ model }));

  it.each([
    ['error-bad-key', 'bad-gemini'],
    ['error-bad-credentials', 'bad-converse'],
    ['error-quota', 'spent'],
  ])('%s moves the request on, and rests the model', async (file, model) => {
    replay(model, named(file));
    for (let round = 0; round < 2; round++) {
      expect(await chat(`${model}-first`)).toMatchObject({ status: 200, model: 'spare' });
    }
    expect(simulator.calls(model)).toHaveLength(1);
  });

  it.each([
    ['vertex-error-context-length', 'vertex'],
    ['error-context-length', 'converse'],
  ])('%s is known as a prompt that is too long', async (file, model) => {
    expect((await chat(replay(model, named(file)))).error.code).toBe('context_length_exceeded');
  });
});
