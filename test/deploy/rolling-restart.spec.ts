import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { freePort, readEvents, streamedText, waitFor } from '../support/index.js';
import { SETUP_TIMEOUT_MS } from './support/commands.js';
import { CALLER, startBalancer, startStack } from './support/compose-stack.js';

/** A long stream takes 7 s, so it outlasts the drain delay of 5 s. Short ones keep arriving meanwhile. */
const CHUNKS = 35;
const CHUNK_DELAY_MS = 200;
const WHOLE_ANSWER = Array.from({ length: CHUNKS }, (_, index) => `word${index} `).join('');

let stack, ports: number[], replicas, url: string;

beforeAll(async () => {
  stack = await startStack();
  stack.simulator.script('openai', { chunks: CHUNKS, chunkDelayMs: CHUNK_DELAY_MS });
  stack.simulator.script('anthropic', { chunks: CHUNKS, chunkDelayMs: 5 });
  ports = [await freePort(), await freePort(), await freePort()];
  replicas = await Promise.all(ports.map((port) => stack.startReplica(port)));
  url = await startBalancer(ports);
}, SETUP_TIMEOUT_MS);

async function streamFrom(model: string) {
  const response = await fetch(`${url}/v1/chat/completions`, {
    method: 'POST',
    headers: { ...CALLER, 'content-type': 'application/json', 'x-seawall-prefer': model },
    body: '{"model":"default","stream":true,"messages":[{"role":"user","content":"hi"}]}',
  });
  const events = await readEvents(response);
  expect([streamedText(events), events.at(-1)?.data]).toEqual([WHOLE_ANSWER, '[DONE]']);
}

/** Callers who never retry, each starting a stream as soon as the last has ended. */
function startLoad(models: string[]) {
  const result = { finished: 0, failures: [] as string[] };
  let running = true;
  const callers = models.map(async (model, index) => {
    // Out of step, so that whenever a replica stops, some of its streams have only just begun.
    await sleep(index * CHUNK_DELAY_MS);
    while (running && result.failures.length < 10) {
      await streamFrom(model).then(
        () => result.finished++,
        (error) => result.failures.push(`${error.message} ${error.cause ?? ''}`),
      );
    }
  });
  const stop = async () => {
    running = false;
    await Promise.all(callers);
    return result;
  };
  return { failures: result.failures, stop };
}

describe('three replicas behind HAProxy', () => {
  it('restart in turn under streaming load with no failed request and no cut stream', async () => {
    const load = startLoad([...Array(6).fill('claude'), ...Array(24).fill('gpt')]);
    for (const [index, replica] of replicas.entries()) {
      await waitFor(async () => (await replica.metric('active_requests')) >= 8);
      expect(await replica.stop()).toEqual({ code: 0, signal: null });
      expect(load.failures).toEqual([]);
      const successor = await stack.startReplica(ports[index]);
      await waitFor(() => successor.metric('requests_total'));
    }
    const { finished, failures } = await load.stop();

    expect(failures).toEqual([]);
    const providerCalls = ['openai', 'anthropic'].map((name) => stack.simulator.status(name));
    expect(providerCalls).toMatchObject([{ closedEarly: 0 }, { closedEarly: 0 }]);
    expect(providerCalls[0].calls + providerCalls[1].calls).toBe(finished);
  }, 150_000);
});
