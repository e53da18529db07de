import { parseConfig, readConfigFile, type Model, type Route } from '#config';
import { inDollars } from '#core';
import { createProviders, VENDORS, type Providers } from '#providers';
import { listenOverride } from '../listen-options.js';
import { ask } from './ask.js';
import { describeFallbacks } from './fallbacks.js';
import { mendFor } from './mends.js';
import { highestCostOf, probesFor } from './probes.js';

const COLUMNS = ['plain', 'streamed', 'tool', 'embeddings'];
const CELL_WIDTH = 12;

/** Exits with 1 unless every model answers. */
export async function doctor(options: { config: string }): Promise<void> {
  const { text, variables } = await readConfigFile(options.config);
  // Nothing listens, so the rules for a public address do not apply.
  const config = parseConfig(text, variables, VENDORS, listenOverride({ host: '127.0.0.1' }));
  const routes = [...config.routes.values()].map(withSampleName);
  const members = routes.flatMap(({ candidates }) => candidates.map(({ model }) => model));
  const all = [
    ...new Map([...config.models.values(), ...members].map((model) => [model.id, model])).values(),
  ];
  const models = all.filter(({ name }) => name !== '*');
  const rows = models.flatMap((model) => {
    const { length } = model.provider.apiKeys;
    return Array.from({ length: Math.max(1, length) }, (_, key) => ({
      model,
      key,
      label: length > 1 ? `${model.id}, key ${key + 1}` : model.id,
    }));
  });

  console.log(describeCost(rows.map(({ model }) => model)));
  const width = Math.max(5, ...rows.map(({ label }) => label.length)) + 2;
  const print = (label: string, cells: string[]) =>
    console.log(
      (label.padEnd(width) + cells.map((cell) => cell.padEnd(CELL_WIDTH)).join('')).trimEnd(),
    );
  console.log();
  print('Model', COLUMNS);

  const providers = createProviders();
  const passed = new Map<string, Set<string>>();
  let isWell = true;
  for (const { model, key, label } of rows) {
    const { cells, mends, passes } = await examine(providers, model, key);
    print(
      label,
      COLUMNS.map((column) => cells.get(column) ?? '-'),
    );
    for (const mend of mends) console.log(`  ${mend}`);
    if (passes.size > 0) passed.set(model.id, passes);
    isWell &&= ![...cells.values()].includes('FAILED');
  }

  console.log('\nRoutes');
  for (const route of routes) {
    if (route.candidates.every(({ model }) => probesFor(model).length === 0)) continue;
    const isUntried = route.candidates.some(({ model }) => model.name === '*');
    console.log(
      `  ${route.id}: ${isUntried ? 'not tried, since the catalog has no name that it takes' : describeFallbacks(route, passed, providers)}`,
    );
  }
  process.exitCode = isWell ? 0 : 1;
}

/** `PROVIDER/*` is tried with one name that a caller might give: the last that the catalog has. */
function withSampleName(route: Route): Route {
  const name = route.id.includes('*') ? route.knownNames.at(-1) : route.id;
  return (name === undefined ? undefined : route.forName?.(name)) ?? route;
}

function describeCost(models: readonly Model[]): string {
  const costs = models.map(highestCostOf);
  const total = costs.reduce<number>((sum, cost) => sum + (cost ?? 0), 0);
  const unpriced = new Set(
    models.filter((_, index) => costs[index] === undefined).map(({ id }) => id),
  );
  const calls = models.flatMap(probesFor).length;
  const more = unpriced.size > 0 ? `, and whatever ${[...unpriced].join(', ')} may charge` : '';
  return `This makes up to ${calls} small requests, which cost at most $${inDollars(Math.ceil(total / 1e5) * 1e5)}${more}.`;
}

async function examine(providers: Providers, model: Model, key: number) {
  const [cells, mends, passes] = [new Map<string, string>(), new Set<string>(), new Set<string>()];
  const probes = probesFor(model);
  if (probes.length === 0) mends.add('Not asked, since it is no model for chat or embeddings.');
  for (const { name, request, objectionTo } of probes) {
    const result = await ask(providers, model, key, request);
    if ('answer' in result) {
      const objection = objectionTo?.(result.answer);
      cells.set(name, objection ?? `${Math.round(result.ms)} ms`);
      if (objection === undefined) passes.add(name);
      continue;
    }
    const { failure } = result;
    cells.set(name, name === 'tool' && failure.result === 'unsupported' ? 'lacks it' : 'FAILED');
    mends.add(`${failure.cause}: ${await mendFor(failure, model, providers)}`);
    // A wrong key, address or name fails every request alike.
    if (passes.size === 0) break;
  }
  return { cells, mends, passes };
}
