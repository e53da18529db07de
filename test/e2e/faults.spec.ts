import { beforeAll, describe, expect, it } from '@jest/globals';
import {
  CLAUDES_AT_CLOUDS,
  freePort,
  readReply,
  simulated,
  startGateway,
  startSimulator,
  tableUnder,
  waitFor,
} from '../support/index.js';

const TEXT = 'One two three four five six.';
const TYPES = [
  'openai',
  'anthropic',
  'qwen',
  'ollama',
  'azure',
  'bedrock',
  'gemini',
  'vertex',
  ...Object.keys(CLAUDES_AT_CLOUDS),
];
const IMPATIENT = { timeouts: { firstToken: '1s', idle: '1s', answer: '1s' } };

/** By the row's name in the manual. `calls` are those that reach the first model. */
const FAULTS = {
  '429 with a short Retry-After': {
    script: { fault: 'rate_limit', retryAfterMs: 1000, times: 1 },
    stays: true,
    calls: 2,
    waitMs: 1000,
  },
  '429 with a long Retry-After': {
    script: { fault: 'rate_limit', retryAfterMs: 60_000 },
    calls: 1,
    rests: true,
  },
  "429 with no Retry-After, or Ollama's full queue": {
    script: { fault: 'rate_limit' },
    onOllama: { fault: 'overloaded' },
    calls: 1,
  },
  '500 once': { script: { fault: 'server_error', times: 1 }, stays: true, calls: 2 },
  '503 or 529 for good': {
    script: { fault: 'overloaded' },
    onOllama: { raw: { status: 503, body: '{"error":"unavailable"}' } },
    calls: 1,
  },
  'Connection reset': { script: { fault: 'reset' }, calls: 3 },
  'Connection refused': { unreachable: true, calls: 0 },
  Silence: { script: { fault: 'silence' }, model: IMPATIENT, calls: 1 },
  'A late first token': { script: { fault: 'late_first_token' }, model: IMPATIENT, calls: 1 },
  'An error inside a 200': { script: { fault: 'error_in_200' } },
  'A cut after the headers': { script: { fault: 'cut_after_headers' }, calls: 3 },
  'A cut mid-answer': { script: { fault: 'cut' }, midway: true },
  'A clean end with no finish reason': { script: { fault: 'no_finish' }, midway: true },
  'A stall mid-answer': { script: { fault: 'stall' }, model: IMPATIENT, midway: true, calls: 1 },
  'A garbled chunk mid-answer': { script: { fault: 'garbled' }, midway: true },
  'No end marker after a finished answer': {
    script: { fault: 'no_end_marker' },
    stays: true,
    calls: 1,
  },
  'Context too long': { script: { fault: 'context_too_long' }, calls: 1 },
  'Account out of credit': { script: { fault: 'out_of_credit' }, calls: 1, rests: true },
  'A wrong provider key': { script: { fault: 'wrong_key' }, calls: 1, rests: true },
  'An unknown model name': { script: { fault: 'model_not_found' }, calls: 1, rests: true },
  'An HTML error page from a proxy': { script: { fault: 'html_page' }, calls: 3 },
  'A content-filter refusal': { script: { fault: 'content_filter' }, refused: true },
};

const rows = tableUnder('docs/failover.md', 'What the caller gets').map(
  ([name, , reason, breaker], index) => ({
    name,
    index,
    reason: reason.replaceAll('`', '') || undefined,
    counted: breaker === 'Counted',
    ...FAULTS[name],
  }),
);

let simulator, lanes;

// A gateway for each provider type and mode, so that each has a retry budget of its own.
beforeAll(async () => {
  simulator = await startSimulator();
  const nowhere = `http://127.0.0.1:${await freePort()}`;
  const kinds = TYPES.flatMap((type) => [true, false].map((stream) => ({ type, stream })));
  lanes = await Promise.all(
    kinds.map(async ({ type, stream }) => {
      const namesOf = ({ index }) =>
        ['a', 'b'].map((place) => `${type}-${stream ? 'stream' : 'whole'}-${index}-${place}`);
      const models = rows.flatMap((row) => [
        [namesOf(row)[0], { type, ...CLAUDES_AT_CLOUDS[type], ...row.model }],
        [namesOf(row)[1], 'openai'],
      ]);
      const routes = Object.fromEntries(rows.map((row) => [`row-${row.index}`, namesOf(row)]));
      const config = simulated(simulator, Object.fromEntries(models), routes);
      for (const row of rows.filter(({ unreachable }) => unreachable)) {
        config.providers[namesOf(row)[0]].baseUrl = nowhere;
      }
      return {
        type,
        stream,
        namesOf,
        gateway: await startGateway({ ...config, auth: { adminKey: 'admin-key' } }),
      };
    }),
  );
});

async function meet(row, { type, stream, namesOf, gateway }) {
  const [first, second] = namesOf(row);
  const script = (type === 'ollama' && row.onOllama) || row.script;
  simulator.script(first, [
    { text: TEXT, ...script },
    ...(row.script?.times ? [{ text: TEXT }] : []),
  ]);
  simulator.script(second, { text: TEXT });
  const response = await gateway.chat({ model: `row-${row.index}`, stream });
  const reply = await readReply(response);
  const line = await waitFor(() =>
    gateway.logs.find(({ requestId }) => requestId === response.headers.get('x-request-id')),
  );
  const breaker = (await (await gateway.admin('/admin/breakers')).json()).find(
    ({ model }) => model === first,
  );
  await waitFor(() => simulator.openCalls(first) === 0);
  return {
    on: first,
    type,
    stream,
    first,
    second,
    reply,
    line,
    breaker,
    calls: simulator.calls(first),
  };
}

describe('each fault in the manual, on every provider type, streamed and not', () => {
  it('has a case here, and each case has its row', () => {
    expect(rows.map(({ name }) => name)).toEqual(Object.keys(FAULTS));
  });

  it.each(rows.filter(({ refused }) => !refused))(
    'gives a whole answer after: $name',
    async (row) => {
      for (const seen of await Promise.all(lanes.map((lane) => meet(row, lane)))) {
        const { on, stream, first, second, reply, line, breaker, calls } = seen;
        const resumed = Boolean(row.midway && stream);
        const answering = row.stays ? first : second;
        expect({ on, ...reply }).toMatchObject({
          on,
          status: 200,
          text: TEXT,
          finish: 'stop',
          error: undefined,
          model: resumed ? first : answering,
          reason: resumed ? undefined : row.reason,
        });
        expect({
          on,
          model: line.model,
          reason: line.fallbackReason,
          resumed: line.resumed ?? false,
        }).toEqual({ on, model: answering, reason: row.reason, resumed });
        expect({ on, counted: breaker.failedCalls > 0, resting: breaker.resting }).toEqual({
          on,
          counted: row.counted,
          resting: row.rests ?? false,
        });
        if (row.calls !== undefined) {
          expect({ on, calls: calls.length }).toEqual({ on, calls: row.calls });
        }
        if (row.waitMs) {
          expect(calls[1].startedAt - calls[0].startedAt).toBeGreaterThanOrEqual(row.waitMs - 5);
        }
        if (stream) {
          const chunks = reply.events.slice(0, -1).map(({ data }) => data);
          expect(reply.events.at(-1).data).toBe('[DONE]');
          expect(new Set(chunks.map(({ id }) => id)).size).toBe(1);
          expect(chunks.filter(({ choices }) => choices[0]?.delta.role)).toHaveLength(1);
        }
      }
    },
  );

  it('hands a content-filter refusal to the caller and asks no other model', async () => {
    const row = rows.find(({ refused }) => refused);
    const refusals = {
      azure: { status: 400, error: { code: 'content_filter' } },
      qwen: { status: 400, error: { code: 'data_inspection_failed' } },
      ollama: { status: 200, finish: 'stop' },
    };
    for (const { type, second, reply, breaker, calls } of await Promise.all(
      lanes.map((lane) => meet(row, lane)),
    )) {
      expect(reply).toMatchObject(refusals[type] ?? { status: 200, finish: 'content_filter' });
      expect([calls.length, simulator.calls(second).length, breaker.failedCalls]).toEqual([
        1, 0, 0,
      ]);
    }
  });
});
