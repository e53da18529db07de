import { describe, expect, it } from '@jest/globals';
import { readEvents } from '../../support/index.js';
import {
  describeRecorded,
  recordings,
  schemaProblems as problems,
} from '../../support/recordings.js';
import { provider } from './clients.js';

const PATHS = {
  openai: (request) => (request.messages ? '/chat/completions' : '/embeddings'),
  anthropic: () => '/v1/messages',
  ollama: (request) => (request.messages ? '/api/chat' : '/api/embed'),
};

/** The JSON values of a body, whether it is one document, SSE or NDJSON. */
function documents(body) {
  if (typeof body !== 'string') return [body];
  try {
    return [JSON.parse(body)];
  } catch {
    return [...body.matchAll(/^(?:data: )?({.*)$/gm)].map((match) => JSON.parse(match[1]));
  }
}

/** Each leaf as `path:type`, so that two bodies can be compared without their values. */
function leaves(value, path = '') {
  if (value === null) return [];
  if (typeof value !== 'object') return [`${path}:${typeof value}`];
  return Object.entries(value).flatMap(([key, inner]) =>
    leaves(inner, Array.isArray(value) ? `${path}[]` : `${path}.${key}`),
  );
}

const shapeOf = (body) => new Set(documents(body).flatMap((document) => leaves(document)));

/** Fields and headers that say nothing a gateway acts on, which the simulator leaves out. */
const LEFT_OUT =
  /obfuscation|input-images|audio_tokens|prediction_tokens|usage\.(cache_creation\.|service_tier|inference_geo)/;

/** Scripts what the real model chose to do. */
function behaviourFor({ status, body }) {
  const text = JSON.stringify(documents(body));
  if (status === 404) return { fault: 'model_not_found' };
  if (/"tool_use"|"tool_calls"/.test(text)) return { toolCalls: [{ name: 'f' }] };
  return /"stop_sequence":"/.test(text) ? {} : { text: 'Some words.' };
}

describeRecorded('recorded traffic', () => {
  it('is found', () => expect(recordings.length).toBeGreaterThan(20));

  for (const { type, file, request, ...recorded } of recordings) {
    // The recorded model spends a token a character, so its prompt is too long only there.
    const fault = file === 'long-prompt-no-truncate.json' && { fault: 'context_too_long' };

    it(`${type}/${file} gets its status, headers and fields`, async () => {
      const at = provider({ ...behaviourFor(recorded), ...fault });
      const stops = request.stop_sequences && { stop_sequences: [' from'] };
      const response = await at.send(type, PATHS[type](request), { ...request, ...stops });
      expect(response.status).toBe(recorded.status);

      const shape = shapeOf(await response.text());
      const missing = [...shapeOf(recorded.body)].filter((leaf) => !shape.has(leaf));
      expect(missing.filter((leaf) => !LEFT_OUT.test(leaf))).toEqual([]);
      const headers = recorded.status === 200 ? Object.keys(recorded.headers) : [];
      expect(headers.filter((name) => !response.headers.has(name) && !LEFT_OUT.test(name))).toEqual(
        [],
      );
    });
  }

  describe("OpenAI's schemas", () => {
    const everything = { text: 'a b', reasoning: 'c d', toolCalls: [{ name: 'f' }] };
    const behaviours = [everything, { ...everything, rawReasoning: true }, { finish: 'length' }];

    it.each(behaviours)('hold for chat and Responses under %j', async (behaviour) => {
      const at = provider(behaviour);
      const withUsage = { stream_options: { include_usage: true } };
      for (const [api, whole, event, fields] of [
        ['chat', 'CreateChatCompletionResponse', 'CreateChatCompletionStreamResponse', withUsage],
        [
          'responses',
          'Response',
          'ResponseStreamEvent',
          { tools: [{ type: 'function', name: 'f' }] },
        ],
      ]) {
        expect(problems(whole, await (await at.ask(api)).json())).toEqual([]);
        for (const { data } of await readEvents(await at.ask(api, { stream: true, ...fields }))) {
          if (data !== '[DONE]') expect(problems(event, data)).toEqual([]);
        }
      }
    });

    it('hold for embeddings and errors, and fail for a wrong body', async () => {
      const embedded = await provider().send('openai', '/embeddings', { model: 'm', input: 'a' });
      expect(problems('CreateEmbeddingResponse', await embedded.json())).toEqual([]);
      const at = provider({ fault: 'error_in_200' });
      expect(problems('ErrorResponse', await (await at.ask('chat')).json())).toEqual([]);
      const events = await readEvents(await at.ask('responses', { stream: true }));
      expect(problems('ResponseErrorEvent', events.at(-1).data)).toEqual([]);
      expect(problems('Response', { id: 'resp_1' })).not.toEqual([]);
    });
  });
});
