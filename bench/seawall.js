import { randomUUID } from 'node:crypto';
import { truncateSync } from 'node:fs';
import { requestTo } from './requests.js';
import { startSeawall } from './support/servers.js';

const [KEY, ADMIN_KEY] = [randomUUID(), randomUUID()];

/** Never runs out, yet refills so slowly that its bucket stays in Redis. */
export const ample = { rate: '1000/min', burst: 100_000_000 };

const SETTINGS = { bedrock: { region: 'us-east-1' }, vertex: { project: 'bench' } };

const lastRoute = ({ name, routes }) => (routes ? `${name}-${routes - 1}-` : name);

/** A trusted key, each of its users and the whole gateway all have a limit. The rest is default. */
function configFor(scenarios, { upstream, redis }) {
  const config = {
    server: { drain: { delay: '0s', timeout: '1s' } },
    redis: { url: redis.url, prefix: `bench-${randomUUID().slice(0, 8)}` },
    auth: {
      adminKey: ADMIN_KEY,
      keys: [{ name: 'bench', key: KEY, trusted: true, limits: { requests: ample } }],
    },
    tiers: {
      ample: { requests: ample },
      metered: { requests: ample, tokens: ample, concurrency: 1000, spend: '10000/day' },
      spent: { requests: '1/day' },
    },
    global: { requests: ample },
    providers: {},
    models: {},
    routes: {},
  };
  for (const {
    name,
    provider: type,
    model: called = 'bench',
    route,
    routes = 0,
    behindOpenBreaker,
  } of scenarios) {
    const model = { provider: name, name: called, price: { input: 2, output: 10 } };
    config.providers[name] = {
      type,
      apiKey: 'bench',
      baseUrl: upstream.baseUrl(type, name),
      ...SETTINGS[type],
    };
    config.models[name] = model;
    if (behindOpenBreaker) config.models.broken = model;
    config.routes[name] = { models: behindOpenBreaker ? ['broken', name] : [name], ...route };
    if (route?.guards) {
      config.guards = { secrets: { find: ['api_key', 'private_key', 'card'], action: 'mask' } };
    }
    // Globs are the dearest kind of route to find.
    for (let i = 0; i < routes; i++) config.routes[`${name}-${i}-*`] = { models: [name] };
  }
  return config;
}

/** Seawall, set up to serve these scenarios. */
export async function startSeawallTarget(scenarios, rig, { nodeFlags = [], checkout } = {}) {
  const config = configFor(scenarios, rig);
  const seawall = await startSeawall(config, {
    node: [rig.node, ...nodeFlags],
    core: rig.core,
    checkout,
  });
  async function admin(path, body) {
    const response = await fetch(`${seawall.opsUrl}/admin/${path}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${ADMIN_KEY}` },
      body: body && JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
  }
  if (config.models.broken) await admin('breakers/broken/open', {});
  return {
    ...seawall,
    checkout,
    admin,
    request: (scenario) =>
      requestTo(seawall.url, scenario, {
        model: lastRoute(scenario),
        headers: { authorization: `Bearer ${KEY}`, 'x-user-tier': scenario.tier },
      }),
    async afterRun() {
      // Without Redis it does less work, and the figure would flatter it.
      if (!(await seawall.metric('redis_up'))) throw new Error('Seawall lost Redis in this run.');
      truncateSync(seawall.logPath);
    },
  };
}
