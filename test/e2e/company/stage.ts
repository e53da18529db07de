import { randomUUID } from 'node:crypto';
import {
  readReply,
  simulated,
  startFleet,
  startRedis,
  startSimulator,
  waitFor,
} from '../../support/index.js';
import { bearer } from '../../support/traffic.js';

export const ADMIN_KEY = 'made-up-admin-key';
/** Costs ten cents on either model. */
export const TEN_CENTS = { usage: { input: 0, output: 100 } };
const PRICE = { input: 0, output: 1000 };

export const unique = (prefix: string) => `${prefix}-${randomUUID().slice(0, 8)}`;

/** Two replicas on a Redis of their own, with a route from the model `a` to the model `b`. */
export async function startCompany({ auth, ...settings } = {}, options = undefined) {
  const [simulator, redis] = await Promise.all([startSimulator(), startRedis()]);
  const models = { a: { type: 'openai', price: PRICE }, b: { type: 'anthropic', price: PRICE } };
  const config = {
    ...simulated(simulator, models, { default: ['a', 'b'] }),
    redis: { url: redis.url, timeout: '1s' },
    auth: { adminKey: ADMIN_KEY, keys: [{ name: 'web', key: 'web-key', trusted: true }], ...auth },
    ...settings,
  };
  const heal = () => ['a', 'b'].forEach((name) => simulator.script(name, TEN_CENTS));
  heal();
  const fleet = await startFleet(2, config, options);
  const untilRedis = (up) =>
    waitFor(async () => {
      const states = await Promise.all(fleet.map((replica) => replica.metric('seawall_redis_up')));
      return states.every((state) => state === up);
    });
  return {
    simulator,
    redis,
    config,
    fleet,
    heal,
    freeze: () => redis.freeze().then(() => untilRedis(0)),
    thaw: () => redis.thaw().then(() => untilRedis(1)),
    async restartEmpty() {
      await redis.kill();
      await untilRedis(0);
      await redis.restart();
      await untilRedis(1);
    },
  };
}

/** Calls the admin API, as in `admin(replica, 'POST keys', { name })`. */
export async function admin(replica, request: string, body?: unknown) {
  const [, method, path] = /^(?:([A-Z]+) )?(.*)$/.exec(request);
  const response = await replica.admin(`/admin/${path}`, {
    method,
    body: typeof body === 'object' ? JSON.stringify(body) : body,
  });
  const text = await response.text();
  const isJson = response.headers.get('content-type')?.includes('json');
  return { status: response.status, text, body: isJson ? JSON.parse(text) : undefined };
}

export async function makeKey(replica, settings = {}) {
  const { status, body } = await admin(replica, 'POST keys', { name: unique('key'), ...settings });
  if (status !== 201) throw new Error(body.message);
  return body;
}

export async function ask(replica, key: string, body = {}, headers = {}) {
  const response = await replica.chat({ max_tokens: 100, ...body }, { ...bearer(key), ...headers });
  return { id: response.headers.get('x-request-id'), ...(await readReply(response)) };
}

/** The status that each replica gives a key, at no cost. */
export const statusesOf = (fleet, key: string) =>
  Promise.all(
    fleet.map(
      async ({ url }) => (await fetch(`${url}/v1/models`, { headers: bearer(key) })).status,
    ),
  );

export const me = async ({ url }, key: string, headers = {}) =>
  (await fetch(`${url}/api/me`, { headers: { ...bearer(key), ...headers } })).json();

/** What a key has used of its first budget. */
export const usedBy = async (replica, key: string, headers = {}) =>
  (await me(replica, key, headers)).budgets[0].usedUsd;

/** Every key and value in Redis, as one text. */
export async function contentsOf({ client }) {
  const read = {
    string: (key) => client.get(key),
    hash: (key) => client.hgetall(key),
    zset: (key) => client.zrange(key, 0, -1),
  };
  const keys = await client.keys('*');
  const values = keys.map(async (key) => read[await client.type(key)]?.(key));
  return JSON.stringify([keys, await Promise.all(values)]);
}
