import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { parse, parseAllDocuments } from 'yaml';
import { parseConfig } from '#config';
import { VENDORS } from '#providers';
import { inRepo, SETUP_TIMEOUT_MS, tempFile, tool } from './support/commands.js';

const chart = inRepo('helm/seawall');
const minimal = {
  providers: { ollama: { type: 'ollama' } },
  models: { local: { provider: 'ollama', name: 'llama3.2' } },
  routes: { default: { models: ['local'] } },
};
const withConfig = (settings: object) => ({ config: { ...minimal, ...settings } });
const noBundledRedis = { redis: { bundled: { enabled: false } } };

async function render(values: object | string = {}) {
  const args = ['template', 'seawall', chart, '-n', 'ai', '-f', tempFile('values.yaml', values)];
  const objects = parseAllDocuments(await tool('helm', args)).map((document) => document.toJS());
  const find = (kind: string, name = 'seawall') =>
    objects.find((object) => object?.kind === kind && object.metadata.name === name);
  const text = find('ConfigMap').data['seawall.yaml'];
  const variables = [...text.matchAll(/\$\{(\w+)\}/g)].map(([, name]) => [
    name,
    name.endsWith('REDIS_URL') ? 'redis://redis.example' : `made-up-${name}`,
  ]);
  const config = parseConfig(text, Object.fromEntries(variables), VENDORS);
  return { find, text, config, pod: find('Deployment').spec.template };
}

beforeAll(() => tool('helm', ['lint', '--strict', chart]), SETUP_TIMEOUT_MS);

describe('the config that the chart renders', () => {
  it.each([
    ['no values', {}],
    ['a config with no auth', withConfig({})],
    ['a config written for loopback', withConfig({ server: { host: '127.0.0.1' } })],
    ['auth.open written as the text "false"', withConfig({ auth: { open: 'false' } })],
  ])('needs a key, given %s', async (_, values) => {
    const { config } = await render(values);
    expect(config.server.host).toBe('0.0.0.0');
    expect(config.auth).toMatchObject({
      open: false,
      adminKey: 'made-up-SEAWALL_ADMIN_KEY',
      keys: [{ key: 'made-up-SEAWALL_API_KEY' }],
    });
  });

  it.each([
    [{ keys: [{ name: 'web', key: '${WEB_KEY}' }] }, ['web']],
    [{ jwt: { jwksUrl: 'https://id.example/jwks', issuer: 'id', audience: 'seawall' } }, []],
    [{ open: true }, []],
    [{ keys: [] }, []],
  ])('adds no key of its own beside %j', async (auth, names) => {
    const { config } = await render(withConfig({ auth }));
    expect(config.auth.keys.map(({ name }) => name)).toEqual(names);
  });

  it('lets nobody in with an empty list of keys, and rolls the pods to turn auth off', async () => {
    const [shut, open] = [
      await render(withConfig({ auth: { keys: [] } })),
      await render(withConfig({ auth: { open: true } })),
    ];
    expect([shut, open].map(({ config }) => config.auth.required)).toEqual([true, false]);
    expect(open.pod).not.toEqual(shut.pod);
  });

  it('tells the replicas how many they are, without rolling them when that changes', async () => {
    const [two, five] = [await render(), await render({ replicaCount: 5 })];
    expect([two, five].map(({ config }) => config.redis.expectedReplicas)).toEqual([2, 5]);
    expect(five.pod).toEqual(two.pod);
  });

  it('takes the config as text, and keeps large numbers and braces as they were', async () => {
    const text = `${JSON.stringify(minimal).slice(0, -1)},
      global: { concurrency: 20000000 }, prompts: { brace: "{{ .Values }} 你好" } }`;
    const { config } = await render({ config: text });
    expect(config.global?.concurrency).toBe(20_000_000);
    expect(config.prompts.get('brace')?.join('')).toBe('{ .Values } 你好');
  });

  it("keeps an external Redis's password out of the ConfigMap, and bundles no Redis", async () => {
    const url = 'rediss://:made-up-password@redis.example:6380';
    const { find, text } = await render({ redis: { url } });
    expect(text).not.toContain('made-up-password');
    expect(atob(find('Secret', 'seawall-keys').data.SEAWALL_REDIS_URL)).toBe(url);
    expect(find('StatefulSet', 'seawall-redis')).toBeUndefined();
  });

  it('runs one replica without Redis', async () => {
    const { config } = await render({ ...noBundledRedis, replicaCount: 1 });
    expect(config.redis).toBeUndefined();
  });

  it('renders the same twice when the keys come from existingSecret', async () => {
    const values = { generateKeys: false, existingSecret: 'mine' };
    const [first, second] = [await render(values), await render(values)];
    expect(first.find('Secret', 'seawall-keys')).toEqual(second.find('Secret', 'seawall-keys'));
    const [redis] = first.find('StatefulSet', 'seawall-redis').spec.template.spec.containers;
    expect(redis.env[0].valueFrom.secretKeyRef.name).toBe('mine');
  });
});

describe('the grace period', () => {
  const total = (duration: string) => ({ timeouts: { total: duration } });

  it.each([
    [615, {}],
    [105, total('90 s')],
    [105, total('1m30s')],
    [105, total('1 Minute 30 secs')],
    [5415, total('1.5h')],
    [17, total('1500ms')],
    [86_415, total('1d')],
    [1215, { models: { local: { ...minimal.models.local, ...total('20min') } } }],
    [1815, { ...total('1m'), routes: { default: { models: ['local'], ...total('30m') } } }],
    [60, { ...total('1h'), server: { drain: { delay: '20s', timeout: '30s' } } }],
    [10, { server: { drain: { delay: 0, timeout: 0 } } }],
  ])("is %i s, ten more than the gateway's own drain time, for %j", async (seconds, settings) => {
    const { config, pod } = await render(withConfig(settings));
    const { delayMs, timeoutMs } = config.server.drain;
    expect(pod.spec.terminationGracePeriodSeconds).toBe(seconds);
    expect(Math.ceil((delayMs + timeoutMs) / 1000) + 10).toBe(seconds);
  });
});

describe('a change to the values', () => {
  it.each([
    ['leaves the pods alone for a limit', { global: { requests: '5/s' } }, false],
    ['leaves the pods alone for a prompt', { prompts: { greet: 'Hello, {name}' } }, false],
    ['leaves the pods alone for the heartbeat', { server: { heartbeat: '5s' } }, false],
    ['rolls the pods for the keep-alive time', { server: { keepAlive: '90s' } }, true],
    ['rolls the pods for a Redis setting', { redis: { prefix: 'other' } }, true],
    ['rolls the pods for a new variable', { prompts: { greet: '${GREETING}' } }, true],
  ])('%s', async (_, settings, rolls) => {
    const [before, after] = [await render(withConfig({})), await render(withConfig(settings))];
    expect(after.text).not.toBe(before.text);
    expect(JSON.stringify(after.pod) !== JSON.stringify(before.pod)).toBe(rolls);
  });
});

describe('the chart', () => {
  it.each([
    [/Several replicas need Redis/, noBundledRedis],
    [
      /Several replicas need/,
      { ...noBundledRedis, replicaCount: 1, autoscaling: { enabled: true } },
    ],
    [/Keep one/, { redis: { url: 'redis://a' }, ...withConfig({ redis: { url: 'redis://b' } }) }],
    [/config.timeouts.total is "soon"/, withConfig({ timeouts: { total: 'soon' } })],
    [/config.timeouts.total is "90"/, withConfig({ timeouts: { total: 90 } })],
    [/config.server.drain.delay is/, withConfig({ server: { drain: { delay: '${DELAY}' } } })],
    [/config.server.port must be a plain number/, withConfig({ server: { port: '${PORT}' } })],
    [/config.providers is missing/, { config: { routes: minimal.routes } }],
    [/config is not valid YAML/, { config: 'routes: [' }],
    [/existingSecret must name a Secret/, { generateKeys: false }],
    [/ingress.host is needed/, { ingress: { enabled: true } }],
    [/service.port/, { service: { port: 70_000 } }],
    [/replicas.* not allowed/, { replicas: 3 }],
  ])('refuses with %s', async (message, values) => {
    await expect(render(values)).rejects.toThrow(message);
  });

  it('publishes only the API port, unbuffered, through the Service and the Ingress', async () => {
    const { find } = await render({ ingress: { enabled: true, host: 'llm.example' } });
    const { metadata, spec } = find('Ingress');
    expect(spec.rules[0].http.paths.map(({ backend }) => backend.service)).toEqual([
      { name: 'seawall', port: { name: 'api' } },
    ]);
    expect(find('Service').spec.ports.map(({ targetPort }) => targetPort)).toEqual(['api']);
    expect(metadata.annotations).toMatchObject({
      'nginx.ingress.kubernetes.io/proxy-buffering': 'off',
      'nginx.ingress.kubernetes.io/proxy-read-timeout': '610',
    });
  });

  it('closes the ops port, rather than opening it to all, when opsFrom is empty', async () => {
    const { find } = await render({ networkPolicy: { opsFrom: [] } });
    expect(find('NetworkPolicy').spec.ingress).toEqual([{ ports: [{ port: 'api' }] }]);
  });

  it('points the alerts at the job that its ServiceMonitor makes', async () => {
    const { find } = await render({
      serviceMonitor: { enabled: true },
      prometheusRule: {
        enabled: true,
        runbookUrl: 'https://wiki.example/r',
        without: ['SeawallDown'],
      },
    });
    const job = find('ServiceMonitor').spec.endpoints[0].relabelings[0].replacement;
    const { spec } = find('PrometheusRule');
    await tool('promtool', ['check', 'rules', tempFile('rules.yaml', spec)]);
    expect(spec.groups[0].rules.map(({ alert }) => alert)).not.toContain('SeawallDown');
    for (const { expr, annotations } of spec.groups[0].rules) {
      expect(new Set(expr.match(/job="[^"]*"/g))).toEqual(new Set([`job="${job}"`]));
      expect(annotations.runbook_url).toMatch(/^https:\/\/wiki.example\/r#seawall/);
    }
  });

  it('runs the gateway under a service account with its annotations, or under one that exists', async () => {
    const annotations = { 'eks.amazonaws.com/role-arn': 'arn:aws:iam::123456789012:role/seawall' };
    const own = await render({ serviceAccount: { annotations } });
    expect(own.find('ServiceAccount').metadata.annotations).toEqual(annotations);
    expect(own.pod.spec.serviceAccountName).toBe('seawall');
    const given = await render({ serviceAccount: { create: false, name: 'llm' } });
    expect([given.pod.spec.serviceAccountName, given.find('ServiceAccount', 'llm')]).toEqual([
      'llm',
      undefined,
    ]);
  });

  it("carries the package's version", () => {
    const { version } = JSON.parse(readFileSync(inRepo('package.json'), 'utf8'));
    expect(parse(readFileSync(`${chart}/Chart.yaml`, 'utf8')).appVersion).toBe(version);
  });

  it('renders each example in the deployment guide to a config that the gateway takes', async () => {
    const guide = readFileSync(inRepo('docs/deployment.md'), 'utf8');
    const examples = [...guide.matchAll(/```yaml\n(# values.yaml\n.*?)```/gs)];
    expect(examples).not.toEqual([]);
    for (const [, values] of examples) await render(values);
  });
});
