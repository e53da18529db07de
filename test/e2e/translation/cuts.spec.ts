// The SDKs check the order of a stream's events, so each of them judges the seams.
import { expect, it } from '@jest/globals';
import { simulated, startGateway, startHttpServer, startSimulator } from '../../support/index.js';
import { ask, CALLERS, PROVIDERS, SMALLEST, TOOLS } from './callers.js';

const MODELS = { ...PROVIDERS, gemini: 'gemini' };
const NAMES = Object.keys(MODELS);
const ANSWER = {
  reasoning: ['High water ', 'is at noon.'],
  chunks: ['The tide is coming in over the flats, ', 'and the boats are lifting ', 'one by one.'],
  toolCalls: [1, 2].map((x) => ({ name: 'f', arguments: { x } })),
};
const THINKING = {
  chat: { reasoning_effort: 'high' },
  responses: { reasoning: { effort: 'high', summary: 'auto' } },
  anthropic: { thinking: { type: 'adaptive' } },
};
const WITH_RESULTS = {
  chat: ({ choices }, ids) => ({
    messages: [
      ...SMALLEST.chat.messages,
      choices[0].message,
      ...ids.map((id) => ({ role: 'tool', tool_call_id: id, content: 'ok' })),
    ],
  }),
  responses: ({ output }, ids) => ({
    input: [
      ...SMALLEST.chat.messages,
      ...output,
      ...ids.map((id) => ({ type: 'function_call_output', call_id: id, output: 'ok' })),
    ],
  }),
  anthropic: ({ content }, ids) => ({
    messages: [
      ...SMALLEST.anthropic.messages,
      { role: 'assistant', content },
      {
        role: 'user',
        content: ids.map((id) => ({ type: 'tool_result', tool_use_id: id, content: 'ok' })),
      },
    ],
  }),
};

const simulator = await startSimulator();
/** By provider: how many events of its next reply get through, and how many its last one had. */
let kept = {};
const counts = {};
const cutter = await startHttpServer(async ({ url, headers, body }, response) => {
  const reply = await fetch(simulator.url + url, { method: 'POST', headers, body });
  const events = (await reply.text()).split(/(?<=\r\n\r\n|\n\n|}\n(?!\n))/);
  const name = url.split('/')[1];
  counts[name] = events.length;
  response.writeHead(reply.status, { 'content-type': reply.headers.get('content-type') });
  response.end(events.slice(0, kept[name]).join(''));
});

const routeFrom = (first) =>
  [0, 1, 2].map((step) => NAMES[(NAMES.indexOf(first) + step) % NAMES.length]);
const behindCutter = {
  baseUrl: (type, name) => simulator.baseUrl(type, name).replace(simulator.url, cutter.url),
};
const gateway = await startGateway({
  ...simulated(
    behindCutter,
    MODELS,
    Object.fromEntries(NAMES.map((name) => [`${name}-first`, routeFrom(name)])),
  ),
  retry: { attempts: 1 },
  breaker: { enabled: false },
});
for (const name of NAMES) simulator.script(name, ANSWER);

it.each(CALLERS.flatMap((caller) => NAMES.map((first) => [caller, first])))(
  'a %s caller gets one answer that it can send back, whichever event %s and the next model stop at',
  async (caller, first) => {
    const route = routeFrom(first);
    const fields = { tools: TOOLS[caller], ...THINKING[caller] };
    for (let cut = 0, last = 1; cut < last; cut++) {
      kept = { [first]: cut, [route[1]]: (cut * 7) % 23 };
      const { text, calls, reply } = await ask(gateway.url, caller, {
        ...fields,
        model: `${first}-first`,
        stream: true,
      });
      expect([kept, text, calls.map(({ input }) => input.x)]).toEqual([
        kept,
        ANSWER.chunks.join(''),
        [1, 2],
      ]);

      [last, kept] = [counts[first], {}];
      const history = WITH_RESULTS[caller](
        reply,
        calls.map(({ id }) => id),
      );
      await ask(gateway.url, caller, { ...fields, ...history, model: route[cut % route.length] });
    }
  },
);
