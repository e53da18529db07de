// The real loop, codecs and simulator. Only the connection is played, so that it can break at any byte.
import { beforeAll, expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { parseConfig } from '#config';
import { Exchange } from '#core';
import { Failover } from '#failover';
import { chatCodec, messagesCodec, responsesCodec } from '#protocol';
import { Providers, VENDORS } from '#providers';
import { SYSTEM_CLOCK } from '../../libs/failover/src/clock.js';
import { text } from '../../libs/protocol/test/arbitraries.js';
import { bodyOf } from '../../libs/protocol/test/kit.js';
import { AGENT_CALLERS } from '../support/agent-callers.js';
import { simulated, startSimulator } from '../support/index.js';

const CODECS = { chat: chatCodec, responses: responsesCodec, messages: messagesCodec };
const MODELS = {
  responses: { type: 'openai', api: 'responses' },
  messages: 'anthropic',
  chat: 'qwen',
  ollama: 'ollama',
};
const DIALECTS = Object.keys(MODELS);
const CUTS_AT_ONCE = 500;

const answers = fc.record({
  reasoning: fc.array(text, { minLength: 1, maxLength: 2 }),
  chunks: fc.array(text, { minLength: 1, maxLength: 3 }),
  toolCalls: fc.array(
    fc.record({
      name: fc.constantFrom('read', 'edit'),
      arguments: fc.record({ p: fc.constantFrom('a', '"潮"\n🌊') }),
    }),
    { minLength: 1, maxLength: 2 },
  ),
  resume: fc.constantFrom('continue', 'restart'),
});

let simulator, config;

beforeAll(async () => {
  simulator = await startSimulator();
  const pairs = DIALECTS.flatMap((first) =>
    DIALECTS.map((second) => [`${first}-${second}`, [...new Set([first, second])]]),
  );
  const file = {
    ...simulated(simulator, MODELS, Object.fromEntries(pairs)),
    retry: { baseDelay: '0' },
  };
  config = parseConfig(JSON.stringify(file), {}, VENDORS);
});

/** Asks the simulator once for each different call. */
function cachingFetch() {
  const replies = new Map();
  return ({ origin, path, headers, body }) => {
    const sent = [body].flat().join('');
    const fetchReply = async () => {
      const reply = await fetch(origin + path, { method: 'POST', headers, body: sent });
      return { status: reply.status, bytes: Buffer.from(await reply.arrayBuffer()) };
    };
    if (!replies.has(path + sent)) replies.set(path + sent, fetchReply());
    return replies.get(path + sent);
  };
}

/** The first call's reply ends after `cutAt` bytes: in a reset at even ones, and as if it were whole at odd ones. */
async function ask(api, body, routeId, fetchReply, cutAt = Infinity) {
  const [statuses, lengths] = [[], []];
  const dispatch = async (call, handler) => {
    const { status, bytes } = await fetchReply(call);
    const end = statuses.push(status) === 1 ? cutAt : Infinity;
    const controller = { abort() {}, pause() {}, resume() {} };
    lengths.push(bytes.length);
    handler.onRequestStart(controller);
    handler.onResponseStart(controller, status, {});
    handler.onResponseData(controller, Buffer.from(bytes.subarray(0, end)));
    if (end % 2 === 0) handler.onResponseError(controller, new Error('reset'));
    else handler.onResponseEnd();
  };
  const permit = { settle() {}, noteOutput() {} };
  const failover = new Failover({
    providers: new Providers({ dispatcherFor: () => ({ dispatch }) }),
    breakers: { of: () => ({ blockedReason() {}, acquire: () => permit }) },
    retryBudget: { noteCall() {}, allowRetry: async () => true },
    log: console,
    clock: SYSTEM_CLOCK,
  });
  const [request, route] = [CODECS[api].decode(bodyOf(body), {}), config.routes.get(routeId)];
  const bufferShare = { take() {}, release() {} };
  const given = {
    config,
    route,
    request,
    bufferShare,
    caller: {},
    bytes: request.body.source,
    plan: route.candidates,
  };
  const exchange = new Exchange({ ...given, startedAt: performance.now(), totalMs: route.totalMs });
  let [sent, tail] = ['', ''];
  const writer = CODECS[api].createWriter(request);
  await failover.answer(
    exchange,
    { writer, send: (more) => (sent += more), holdBack: (more) => (tail += more) },
    [],
  );
  return { reply: sent + tail + writer.end(), statuses, lengths };
}

const cases = Object.keys(CODECS).flatMap((api) => DIALECTS.map((first) => ({ api, first })));

it.each(cases)(
  'a $first stream that is cut at any byte reaches a $api caller whole, and is taken back as history',
  async ({ api, first }) => {
    const caller = AGENT_CALLERS[api];
    const seed = cases.findIndex((each) => each.api === api && each.first === first);
    const [answer] = await fc.sample(answers, { seed, numRuns: 1 });
    for (const name of DIALECTS) simulator.script(name, { ...answer, keepsState: true });
    const fetchReply = cachingFetch();
    const route = `${first}-${DIALECTS[(seed + Math.floor(seed / 4)) % DIALECTS.length]}`;
    const [length] = (await ask(api, caller.body, route, fetchReply)).lengths;

    const replies = new Map();
    for (let start = 0; start < length; start += CUTS_AT_ONCE) {
      const cuts = Array.from(
        { length: Math.min(CUTS_AT_ONCE, length - start) },
        (_, index) => start + index,
      );
      for (const { reply } of await Promise.all(
        cuts.map((cutAt) => ask(api, caller.body, route, fetchReply, cutAt)),
      )) {
        replies.set(reply.replace(/sw0[\da-f]{24}|_at":\d+|"created":\d+/g, ''), reply);
      }
    }
    expect(replies.size).toBeGreaterThan(1);

    for (const reply of replies.values()) {
      const headers = { 'content-type': 'text/event-stream' };
      const { text, calls, next } = await caller.read({
        apiKey: 'none',
        fetch: async () => new Response(reply, { headers }),
      });
      expect({ text, calls }).toEqual({
        text: answer.chunks.join(''),
        calls: answer.toolCalls.map((call) => [call.name, call.arguments]),
      });
      for (const vendor of DIALECTS) {
        expect((await ask(api, next, vendor, fetchReply)).statuses).toEqual([200]);
      }
    }
  },
);
