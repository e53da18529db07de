import { randomUUID } from 'node:crypto';
import { startSimulator } from '#simulator';
import { ensureTool } from '../../scripts/tools.js';
import { freePort } from '../../test/support/ports.js';
import { scratchFile, start } from '../support/processes.js';
import { startRedis, startSeawall } from '../support/servers.js';
import { peakResidentMb } from '../support/usage.js';

const REPLICAS = 3;

/** The route, in order, with each model's provider type. */
export const MODELS = { gpt: 'openai', claude: 'anthropic', qwen: 'qwen' };

export const PRICE = { input: 2, output: 10 };

/** Half take under 1.2 s, and one in a hundred takes over 3.8 s. */
const HEALTHY = { latency: { medianMs: 1200, sigma: 0.5, byPrompt: true } };

/** Retries and breakers are left at their defaults, and so are timeouts unless a scenario sets them. */
function configFor(simulator, redis, key, settings) {
  const each = (entry) =>
    Object.fromEntries(Object.entries(MODELS).map(([name, type]) => [name, entry(name, type)]));
  return {
    server: { drain: { delay: '2s' } },
    redis: { url: redis.url },
    auth: { adminKey: `admin-${key}`, keys: [{ name: 'shop', key, trusted: true }] },
    ...settings,
    providers: each((name, type) => ({
      type,
      apiKey: key,
      baseUrl: simulator.baseUrl(type, name),
    })),
    models: each((name) => ({ provider: name, name, price: PRICE })),
    routes: { default: { models: Object.keys(MODELS), staticAnswer: 'Please try again shortly.' } },
  };
}

/** It never sends a request twice, so it hides no failure of the gateway's. */
async function startBalancer(replicas) {
  const port = await freePort();
  const config = `
global
  maxconn 8000
defaults
  mode http
  timeout connect 2s
  timeout client 120s
  timeout server 120s
  retry-on conn-failure
  option redispatch 1
listen api
  bind 127.0.0.1:${port}
  balance roundrobin
  option httpchk GET /health/ready
  timeout check 5s
${replicas.map((one, i) => `  server r${i} 127.0.0.1:${one.port} check inter 500ms fall 2 rise 1`).join('\n')}
`;
  const argv = [await ensureTool('haproxy'), '-db', '-f', scratchFile('haproxy.cfg', config)];
  const haproxy = start('haproxy', argv);
  const url = `http://127.0.0.1:${port}`;
  await haproxy.until(async () => (await fetch(`${url}/health/ready`)).ok);
  return { ...haproxy, url };
}

/** For each model, the time at which this replica first logged that its breaker opened. */
function firstOpenings(replica) {
  const lines = replica.output().match(/^.*"msg":"breaker".*$/gm) ?? [];
  const openings = lines.map((line) => JSON.parse(line)).filter(({ to }) => to === 'open');
  return Object.keys(MODELS).map((model) => {
    const first = openings.find((opening) => opening.model === model);
    return first ? new Date(first.time).getTime() : Infinity;
  });
}

/** Three replicas behind HAProxy, with Redis and three simulated providers, and ways to hurt them. */
export async function startStack(settings) {
  const simulator = await startSimulator();
  for (const model of Object.keys(MODELS)) simulator.script(model, HEALTHY);
  let redis = await startRedis();
  const key = randomUUID();
  const config = configFor(simulator, redis, key, settings);
  const replicas = await Promise.all(Array.from({ length: REPLICAS }, () => startSeawall(config)));
  const balancer = await startBalancer(replicas);

  return {
    key,
    url: `${balancer.url}/v1/chat/completions`,
    directUrl: `${simulator.baseUrl('openai', 'gpt')}/chat/completions`,
    breakModel: (model, fault) => simulator.script(model, fault),
    killRedis: () => redis.stop('SIGKILL'),
    restartRedis: async () => void (redis = await startRedis(redis.port)),
    async rollReplicas(note) {
      for (const [index, { stop, port }] of replicas.entries()) {
        note(`replica ${index + 1} restarts`);
        const code = await stop();
        if (code !== 0) throw new Error(`A draining replica exited with ${code}.`);
        replicas[index] = await startSeawall(config, { port });
      }
    },
    /** For each model, when the last replica first saw its breaker open, or Infinity if one never did. */
    openAt: () =>
      Object.keys(MODELS).map((_, index) =>
        Math.max(...replicas.map((one) => firstOpenings(one)[index])),
      ),
    primaryCalls: () => simulator.status('gpt').calls,
    calls: () => Object.keys(MODELS).flatMap((model) => simulator.calls(model)),
    /** In US dollars. */
    async bill() {
      const headers = { authorization: `Bearer admin-${key}` };
      const report = await (await fetch(`${replicas[0].opsUrl}/admin/usage`, { headers })).json();
      return report.total.costUsd;
    },
    peakMemoryMb: () => Math.max(...replicas.map(({ pid }) => peakResidentMb(pid))),
    async stop() {
      await Promise.all([balancer, ...replicas, redis].map((one) => one.stop('SIGKILL')));
      await simulator.close();
    },
  };
}
