import { writeFileSync } from 'node:fs';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { parse } from 'yaml';
import { ensureTool } from '../../scripts/tools.js';
import { freePort, readProjectFile, startProcess, tempDir, waitFor } from '../support/index.js';
import { inRepo, SETUP_TIMEOUT_MS, tempFile, tool } from './support/commands.js';
import { CALLER, startStack } from './support/compose-stack.js';

const ALERTS = 'helm/seawall/files/alerts.yaml';
const dashboard = JSON.parse(readProjectFile('helm/seawall/files/dashboard.json'));
const queries: [string, string][] = dashboard.panels.flatMap(({ title, targets }) =>
  targets.map(({ expr }) => [title, expr]),
);

let replicas, prometheusUrl: string;

async function startPrometheus(targets: string[]) {
  const config = parse(readProjectFile('deploy/prometheus.yaml'));
  config.global = { scrape_interval: '500ms', evaluation_interval: '1s' };
  config.rule_files = [inRepo(ALERTS)];
  config.scrape_configs[0].static_configs = [{ targets }];
  const address = `127.0.0.1:${await freePort()}`;
  const prometheus = startProcess(await ensureTool('prometheus'), [
    `--config.file=${tempFile('prometheus.yaml', config)}`,
    `--storage.tsdb.path=${tempDir()}`,
    `--web.listen-address=${address}`,
  ]);
  await prometheus.until(async () => (await fetch(`http://${address}/-/ready`)).ok);
  return `http://${address}`;
}

async function ask(path: string) {
  const { data, error } = await (await fetch(`${prometheusUrl}/api/v1/${path}`)).json();
  if (error) throw new Error(error);
  return data;
}

/** A query's values, with the dashboard's variables filled in as Grafana would. */
async function valuesOf(expression: string): Promise<number[]> {
  const query = expression.replaceAll('$job', 'seawall').replace(/\$__\w+/g, '2m');
  const { result } = await ask(`query?${new URLSearchParams({ query })}`);
  return result.map(({ value }) => Number(value[1])).filter(Number.isFinite);
}

async function sendTraffic(simulator) {
  const send = async (replica, body = {}, headers = {}) =>
    (await replica.chat(body, { ...CALLER, ...headers })).text();
  for (const replica of replicas) {
    // Enough that the one fallback below is a healthy share.
    for (let i = 0; i < 6; i++) await send(replica, { stream: true });
    simulator.script('openai', { fault: 'context_too_long', times: 1 });
    await send(replica);
    for (let i = 0; i < 6; i++) await send(replica, {}, { 'x-user-id': 'free-user' });
  }
}

async function nextScrape() {
  const now = Date.now() / 1000;
  await waitFor(async () => (await valuesOf(`timestamp(up) > ${now}`)).length === 2, {
    timeoutMs: 30_000,
    intervalMs: 200,
  });
}

beforeAll(async () => {
  const { simulator, startReplica } = await startStack();
  replicas = await Promise.all([startReplica(), startReplica()]);
  prometheusUrl = await startPrometheus(replicas.map(({ opsUrl }) => new URL(opsUrl).host));
  // A rate needs two samples of a series, and some series begin with their first event.
  for (let round = 0; round < 2; round++) {
    await sendTraffic(simulator);
    await nextScrape();
  }
}, SETUP_TIMEOUT_MS);

describe('Prometheus, scraping two replicas', () => {
  it.each(queries)('has data for the panel "%s"', async (title, expression) => {
    const values = await valuesOf(expression);
    expect(values).not.toEqual([]);
    const zeroWhenIdle = /^(Breakers|Replicas without Redis|Active requests)/.test(title);
    expect(Math.max(...values) > 0).toBe(!zeroWhenIdle);
  });

  it("offers the job for the dashboard's Fleet variable", async () => {
    const [, metric, label] = /^label_values\((\w+), (\w+)\)$/.exec(
      dashboard.templating.list[1].query,
    ) as string[];
    expect(await ask(`label/${label}/values?match[]=${metric}`)).toEqual(['seawall']);
  });

  it('has every metric that an alert or a panel names, from both replicas', async () => {
    for (const metric of new Set(`${readProjectFile(ALERTS)}${queries}`.match(/seawall_\w+/g))) {
      const instances = await valuesOf(`count by (instance) (${metric})`);
      expect([metric, instances.length]).toEqual([metric, 2]);
    }
  });

  it('raises no alert for a healthy fleet, and then those for a held breaker and a bad config', async () => {
    const raised = async () => (await ask('alerts')).alerts.map(({ labels }) => labels.alertname);
    await waitFor(async () => (await raised()).length === 0);

    await replicas[0].admin('/admin/breakers/gpt/open', { method: 'POST' });
    writeFileSync(replicas[1].configPath, 'routes: [');
    replicas[1].signal('SIGHUP');
    await waitFor(async () => (await raised()).length === 2);
    expect((await raised()).sort()).toEqual(['SeawallBreakerOpen', 'SeawallConfigRejected']);
  });
});

describe('promtool', () => {
  it("finds nothing wrong with a replica's metrics", async () => {
    const input = await replicas[0].metrics();
    expect(input).toContain('seawall_requests_total{');
    await tool('promtool', ['check', 'metrics'], { input });
  });
});
