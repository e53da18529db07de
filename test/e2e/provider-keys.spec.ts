// Several keys for one provider.
import { expect, it } from '@jest/globals';
import { startDistant } from '../support/distant.js';
import {
  readReply,
  simulated,
  startFleet,
  startGateway,
  startRedis,
  startSimulator,
  waitFor,
} from '../support/index.js';

const NAMES = ['spread', 'wrong', 'limited', 'spent', 'down'];
const KEYS = ['sk-first-1111', 'sk-second-2222', 'sk-third-3333'];
const [simulator, redis] = await Promise.all([startSimulator(), startRedis()]);
const config = simulated(
  simulator,
  Object.fromEntries([...NAMES, 'spare'].map((name) => [name, 'openai'])),
  Object.fromEntries(NAMES.map((name) => [name, [name, 'spare']])),
);
for (const name of NAMES) config.providers[name].apiKey = KEYS;
const fleet = await startFleet(2, {
  ...config,
  redis: { url: redis.url, timeout: '3s' },
  retry: { attempts: 1 },
});

let asked = 0;
const chat = async (
  model,
  gateway = fleet[0],
  messages = [{ role: 'user', content: `Question ${asked++}` }],
) => readReply(await gateway.chat({ model, messages }));
const keysSentTo = (name) =>
  simulator.calls(name).map(({ headers }) => headers.authorization.slice(7));

async function answering(model, count, gateway) {
  const models = new Set();
  for (let index = 0; index < count; index++) models.add((await chat(model, gateway)).model);
  return [...models];
}

it('spreads requests over the keys, and keeps a conversation on one', async () => {
  await answering('spread', 30);
  expect(new Set(keysSentTo('spread'))).toEqual(new Set(KEYS));
  const messages = [{ role: 'user', content: 'Begin.' }];
  for (const gateway of [...fleet, ...fleet]) {
    messages.push({ role: 'assistant', content: 'Yes.' }, { role: 'user', content: 'Go on.' });
    await chat('spread', gateway, messages);
  }
  expect(new Set(keysSentTo('spread').slice(30)).size).toBe(1);
});

it('rests a wrong key for the whole fleet, and the model goes on', async () => {
  simulator.script('wrong', { apiKey: KEYS[2] });
  expect(await answering('wrong', 20)).toEqual(['wrong']);
  // This asks Redis, which has then passed on what the replica told it before.
  await fetch(`${fleet[0].opsUrl}/health`);
  expect(await answering('wrong', 20, fleet[1])).toEqual(['wrong']);
  expect(
    keysSentTo('wrong')
      .filter((key) => key !== KEYS[2])
      .sort(),
  ).toEqual(KEYS.slice(0, 2));
  await waitFor(() => fleet[0].logs.filter(({ msg }) => msg === 'key resting').length === 2);
  expect(fleet[0].output()).not.toMatch(/sk-(first|second)/);
});

it('rests a key alone for as long as its rate limit says', async () => {
  simulator.script('limited', [{ fault: 'rate_limit', retryAfterMs: 60_000 }, {}]);
  expect(await answering('limited', 20)).toEqual(['limited']);
  const [limited, ...later] = keysSentTo('limited');
  expect(later).not.toContain(limited);
});

it('moves on once every key is spent, and tries none again while Redis has yet to hear of it', async () => {
  const url = `redis://127.0.0.1:${await startDistant(redis.port, 50)}`;
  const gateway = await startGateway({ ...config, redis: { url, timeout: '3s' } });
  simulator.script('spent', { fault: 'out_of_credit' });
  expect(await answering('spent', 5, gateway)).toEqual(['spare']);
  expect(keysSentTo('spent').sort()).toEqual(KEYS);
});

it('does not go through the keys for an outage', async () => {
  simulator.script('down', { fault: 'server_error' });
  expect([await answering('down', 1), keysSentTo('down').length]).toEqual([['spare'], 1]);
});
