import { expect, it } from '@jest/globals';
import { simulated, startGateway, startSimulator, waitFor } from '../support/index.js';
import { ANSWER, CLIENTS, prepareJob } from './clients.js';
import { KEY } from './stage.js';

const CLOUDS = ['anthropic', 'bedrock', 'vertex'];

it.each([
  ['between turns', { fault: 'overloaded' }],
  ['inside a tool call', { fault: 'cut', inside: 'tool_call' }],
])(
  'Claude Code finishes on Vertex while Anthropic, then Bedrock, go down %s',
  async (_, outage) => {
    const simulator = await startSimulator();
    const gateway = await startGateway({
      providers: simulated(simulator, Object.fromEntries(CLOUDS.map((type) => [type, type])))
        .providers,
      routes: { 'claude-*': { models: CLOUDS.map((id) => `${id}/*`) } },
      auth: { keys: [{ name: 'agent', key: KEY }] },
    });
    const job = prepareJob(CLIENTS['claude code']);
    const down = { fault: 'overloaded' };
    // Anthropic fails in the first turn or the second, and Bedrock in the turn after.
    const scripts = {
      anthropic: outage.inside ? [outage, down] : [{}, down],
      bedrock: [{}, outage, down],
      vertex: [{}],
    };
    for (const id of CLOUDS) {
      simulator.script(
        id,
        scripts[id].map((step) => ({ ...job.model, ...step })),
      );
    }

    expect(await job.run(gateway.url, KEY)).toEqual({
      code: 0,
      note: 'the cat\n',
      output: expect.stringContaining(ANSWER),
    });
    const requests = () => gateway.logs.filter(({ msg, route }) => msg === 'request' && route);
    await waitFor(() => requests().length >= 3);
    // One request more would be the client's own retry.
    expect(requests().map(({ status, error }) => error ?? status)).toEqual([200, 200, 200]);
    expect(requests().at(-1).model).toMatch(/^vertex\/claude-/);
    const calls = CLOUDS.flatMap((id) => simulator.calls(id));
    expect(calls.flatMap(({ refusal }) => refusal ?? [])).toEqual([]);
    // Nothing was translated: each cloud got the tools and the system prompt as the client wrote them.
    expect(
      new Set(calls.map(({ body }) => JSON.stringify([body.tools, body.system.at(-1)]))).size,
    ).toBe(1);
  },
);
