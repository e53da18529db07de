// Rewrites the `refreshed` half of the catalog's models.json, from the model lists that the npm package
// @earendil-works/pi-ai ships (MIT). Only figures are taken, and nothing of the package is run.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { calcPrice } from '@pydantic/genai-prices';

const PACKAGE = '@earendil-works/pi-ai';
const SELLERS = [
  'openai',
  'anthropic',
  'google',
  'deepseek',
  'groq',
  'mistral',
  'together',
  'x-ai',
];
/** These set no limit but the window, so its figures for them are guesses that would cut answers short. */
const WITHOUT_OUTPUT_LIMIT = ['mistral', 'together', 'x-ai'];
const FILE = new URL('../libs/catalog/src/models.json', import.meta.url);

const run = (program, ...args) => execFileSync(program, args, { encoding: 'utf8' }).trim();
const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));

/** A zero there means that the model has no such rate. */
const ratesOf = ({ input, cacheRead, cacheWrite, output }) => ({
  input,
  cachedInput: cacheRead || input,
  cacheWrite: cacheWrite || input,
  output,
});

/** Only what the price library lacks. */
function entryOf({ id, cost, contextWindow, maxTokens }, seller, source) {
  const listed = calcPrice({}, id, { providerId: seller })?.model;
  const tiers = cost.tiers?.map((tier) => ({ above: tier.inputTokensAbove, ...ratesOf(tier) }));
  // For some models it gives as the window the length at which the price rises.
  const isWindow = !tiers?.some(({ above }) => above === contextWindow);
  const figures = {
    price: !listed && cost.input > 0 ? { ...ratesOf(cost), tiers } : undefined,
    contextWindow: !listed?.context_window && isWindow ? contextWindow : undefined,
    maxOutput: WITHOUT_OUTPUT_LIMIT.includes(seller) ? undefined : maxTokens,
  };
  return Object.values(figures).some(Boolean) ? { ...figures, source } : undefined;
}

// By its version, since npm would otherwise take the newest release that runs on this Node.
const source = `${PACKAGE}@${run('npm', 'view', PACKAGE, 'version')}`;
const folder = mkdtempSync(join(tmpdir(), 'seawall-catalog-'));
try {
  const archive = run('npm', 'pack', '--silent', '--pack-destination', folder, source);
  run('tar', '-xzf', join(folder, archive), '-C', folder);
  const read = (name) =>
    readJson(join(folder, 'package/dist/providers/data', `${name.replace('-', '')}.json`));
  const entriesOf = (seller) =>
    Object.values(read(seller))
      .flatMap(Object.values)
      .filter(({ type }) => type === 'chat')
      .map((model) => [model.id, entryOf(model, seller, source)]);
  const refreshed = Object.fromEntries(
    SELLERS.map((seller) => [seller, Object.fromEntries(entriesOf(seller))]),
  );
  const date = read('.manifest').generatedAt.slice(0, 10);
  // On one line, so that Prettier then gives each entry no more lines than it needs.
  writeFileSync(FILE, JSON.stringify({ date, manual: readJson(FILE).manual, refreshed }));
  console.log(`The catalog now has the models of ${source}, as of ${date}.`);
} finally {
  rmSync(folder, { recursive: true });
}
