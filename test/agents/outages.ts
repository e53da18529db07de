import { beforeAll, describe, expect, it } from '@jest/globals';
import { ANSWER, CLIENTS, prepareJob } from './clients.js';
import { KEY, startStage } from './stage.js';

const DOWN = { fault: 'overloaded' };
const cutIn = (inside) => [{}, { fault: 'cut', inside }, {}];

/** What the first provider does, call by call. After a cut it is back, and gets the rescued turn as history. */
const OUTAGES = {
  'down from the start': [DOWN],
  'down between turns': [{}, DOWN],
  'cut in reasoning': cutIn('reasoning'),
  'cut in text': cutIn('text'),
  'cut in tool arguments': cutIn('tool_call'),
  hung: [{}, { fault: 'silence' }],
};

const BACKUPS = {
  'the other vendor': (vendor) => (vendor === 'openai' ? 'anthropic' : 'openai'),
  'a Chat-only server': () => ({ type: 'openai', name: 'llama-4-scout' }),
};

/** Each client of this vendor does its job under each outage, with each kind of backup. */
export function describeOutagesOf(vendor: string, route?: object): void {
  const names = Object.keys(CLIENTS).filter((name) => CLIENTS[name].vendor === vendor);
  describe.each(Object.keys(BACKUPS))('falling back to %s', (backup) => {
    let stage;
    beforeAll(async () => (stage = await startStage(vendor, BACKUPS[backup](vendor), { route })));

    const cases = names.flatMap((name) => Object.keys(OUTAGES).map((outage) => [name, outage]));
    it.each(cases)('%s finishes its job with its provider %s', async (name, outage) => {
      const client = CLIENTS[name];
      const job = prepareJob(client);
      stage.simulator.script(
        'first',
        OUTAGES[outage].map((step) => ({ ...job.model, ...step })),
      );
      stage.simulator.script('backup', { ...job.model, chatOnly: backup.includes('Chat') });
      const seen = stage.watch();

      expect(await job.run(stage.url, KEY)).toEqual({
        code: 0,
        note: 'the cat\n',
        output: expect.stringContaining(ANSWER),
      });
      const { requests, backup: calls, refusals } = await seen(client.requests);
      // One request more would be the client's own retry.
      expect(requests.map(({ status, error }) => error ?? status)).toEqual(
        Array(client.requests).fill(200),
      );
      expect(calls.length).toBeGreaterThan(0);
      expect(refusals).toEqual([]);
    });
  });
}
