// Tool calls as servers that copy an API really stream them, read by each caller's own SDK.
import { describe, expect, it } from '@jest/globals';
import { rawCompletion, rawEvents, rawMessageStream, readEvents } from '../../support/index.js';
import { ask, CALLERS, PATHS, SMALLEST, TOOLS } from '../translation/callers.js';
import { startStage } from './stage.js';

const { simulator, gateway } = await startStage({
  vllm: 'vllm',
  anthropic: 'anthropic',
  responses: { type: 'openai', api: 'responses' },
});

const delta = (index, id, name, json, type = 'function') => ({
  tool_calls: [{ index, id, type, function: { name, arguments: json } }],
});
const more = (index, json, id?) => delta(index, id, undefined, json);
const chunk = (delta, finish_reason?) => ({
  id: 'c',
  object: 'chat.completion.chunk',
  model: 'm',
  choices: [{ index: 0, delta, finish_reason }],
});

const [X1, X2] = ['{"x":1}', '{"x":2}'];
const ONE = [{ id: 'a', name: 'f', input: { x: 1 } }];
const TWO = [...ONE, { id: 'b', name: 'f', input: { x: 2 } }];

const streamed = (caller, model) =>
  ask(gateway.url, caller, { model, stream: true, tools: TOOLS[caller] });
const eventsFor = async (caller, model) =>
  readEvents(await gateway.post(PATHS[caller], { ...SMALLEST[caller], model, stream: true }));

describe('from a Chat server', () => {
  it.each([
    ['no index', [delta(undefined, 'a', 'f', X1), delta(undefined, 'b', 'f', X2)], TWO],
    ['one index', [delta(0, 'a', 'f', X1), delta(0, 'b', 'f', ''), more(0, X2)], TWO],
    ['an index from 1', [delta(1, 'a', 'f', ''), more(1, X1)], ONE],
    ['no type', [delta(0, 'a', 'f', X1, null)], ONE],
    ['no id', [delta(0, undefined, 'f', X1)], [{ ...ONE[0], id: expect.any(String) }]],
    ['an id for each piece', [delta(0, 'a', 'f', '{"x"'), more(0, ':1}', 'z')], ONE],
    ['a late name', [delta(3, 'a', '', '{"x"'), delta(3, undefined, 'f', ':1}')], ONE],
    ['an object for arguments', [delta(0, 'a', 'f', { x: 1 })], ONE],
    ['their arguments twice', [delta(0, 'a', 'f', '{"x"'), more(0, ':1}'), more(0, X1)], ONE],
    ['a blank one after them', [delta(0, 'a', 'f', X1), delta(1, '', '', '')], ONE],
  ])('calls with %s reach every caller', async (_, deltas, calls) => {
    simulator.script('vllm', rawCompletion(true, deltas, 'tool_calls'));
    for (const caller of CALLERS) expect((await streamed(caller, 'vllm')).calls).toEqual(calls);
  });

  it.each([
    [['{}', X1], { x: 1 }],
    [['{"a":', '{"a":', '{}', '}}'], { a: { a: {} } }],
    [['{}'], {}],
    [['null'], {}],
  ])('arguments that come as %j are translated', async ([first, ...rest], input) => {
    const deltas = [delta(0, 'a', 'f', first), ...rest.map((json) => more(0, json))];
    simulator.script('vllm', rawCompletion(true, deltas, 'tool_calls'));
    for (const caller of ['anthropic', 'responses']) {
      expect((await streamed(caller, 'vllm')).calls).toEqual([{ ...ONE[0], input }]);
    }
  });

  it("a call's name and id are relayed once", async () => {
    const deltas = [delta(0, 'a', 'f', '{"x"'), delta(0, 'a', 'f', ':1}')];
    simulator.script('vllm', rawCompletion(true, deltas, 'tool_calls'));
    const sent = JSON.stringify(await eventsFor('chat', 'vllm'));
    expect(sent.match(/"id":"a"|"name":"f"/g)).toEqual(['"id":"a"', '"name":"f"']);
  });

  it("a whole reply's call gets an id, and text for its arguments", async () => {
    simulator.script('vllm', rawCompletion(false, [delta(0, '', 'f', { x: 1 })], 'tool_calls'));
    const { calls } = await ask(gateway.url, 'chat', { model: 'vllm' });
    expect(calls).toEqual([{ ...ONE[0], id: expect.stringMatching(/^call_/) }]);
  });

  it('a call that follows the finish reason arrives, and its block is closed', async () => {
    const usage = { prompt_tokens: 700, completion_tokens: 9 };
    const chunks = [chunk({ content: 'Hi' }, 'stop'), chunk(delta(0, 'a', 'f', X1), 'tool_calls')];
    simulator.script(
      'vllm',
      rawEvents([...chunks, { ...chunk({}), choices: null, usage }], 'data: [DONE]\n\n'),
    );
    for (const caller of CALLERS) {
      expect(await streamed(caller, 'vllm')).toMatchObject({ calls: ONE, usage: { input: 700 } });
    }
    const types = (await eventsFor('anthropic', 'vllm')).map(({ data }) => data.type);
    expect(types.slice(-3)).toEqual(['content_block_stop', 'message_delta', 'message_stop']);
  });
});

describe('from a Messages server', () => {
  const script = (input, json, stopReason) =>
    simulator.script(
      'anthropic',
      rawMessageStream(
        { type: 'tool_use', id: 'a', name: 'f', input },
        [{ type: 'input_json_delta', partial_json: json }],
        stopReason,
      ),
    );

  it.each([
    ['ends its turn', {}, 'end_turn'],
    ['has its input in the opening too', { x: 1 }, 'tool_use'],
  ])('a call that %s is translated as a call', async (_, input, stopReason) => {
    script(input, X1, stopReason);
    expect(await streamed('chat', 'anthropic')).toMatchObject({ calls: ONE, finish: 'tool_calls' });
  });

  it.each([
    ['chat', '"finish_reason":"length"'],
    ['responses', '"reason":"max_output_tokens"'],
    ['anthropic', '"stop_reason":"max_tokens"'],
  ])('a cut call is not shown as finished on %s', async (caller, ending) => {
    script({}, '{"x":"a', 'tool_use');
    expect(JSON.stringify(await eventsFor(caller, 'anthropic'))).toContain(ending);
  });
});

describe('from a Responses server', () => {
  const call = (call_id, json) => ({ type: 'function_call', call_id, name: 'f', arguments: json });
  const event = (what, item) => ({ type: `response.output_item.${what}`, output_index: 0, item });
  const message = { type: 'message', content: [{ type: 'output_text', text: 'Hi' }] };
  const [A, B] = [call('a', X1), call('b', X2)];
  const answerTo = (events, output, status = 'completed') => {
    const end = { type: 'response.completed', response: { status, output } };
    simulator.script('responses', rawEvents([{ type: 'response.created' }, ...events, end]));
    return streamed('chat', 'responses');
  };

  it.each([
    ['whose arguments are only in the last event', [event('added', call('a', ''))], [A], ONE],
    ['at one index', [event('done', A), event('done', B)], [A, B], TWO],
    ['that are closed twice', [event('done', A), event('done', A)], [A], ONE],
  ])('calls %s are translated', async (_, events, output, calls) => {
    expect((await answerTo(events, output)).calls).toEqual(calls);
  });

  it('text that is only in the last event is not lost', async () => {
    expect((await answerTo([event('done', A)], [message, A])).text).toBe('Hi');
  });

  it('an answer whose status alone says that it was cut ends in `length`', async () => {
    const answer = await answerTo([event('done', message)], [message], 'incomplete');
    expect(answer).toMatchObject({ text: 'Hi', finish: 'length' });
  });
});
