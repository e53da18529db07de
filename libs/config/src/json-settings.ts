// Reads and checks the settings that the admin API is sent, by the file's own rules.
import type { z } from 'zod';
import { entryName, keySettings, limits } from './caller-schema.js';
import { reference } from './closest.js';
import type { Config, KeySettings, Limits } from './config.js';
import { lacksPrice } from './model-facts.js';
import { ConfigError, problemsOf, type Path, type Problem } from './problems.js';
import { resolveKeySettings, resolveLimits } from './resolve-limits.js';
import { section } from './shapes.js';
import { tenantNamed } from './tenants.js';
import { longDelay } from './values.js';

/** No setting lies deeper, so the schema refuses whatever does. */
const DEEPEST = 4;

const nameInPath = entryName.refine(
  (name) => !/^\.\.?$/.test(name),
  'A URL cannot hold this name.',
);

// The readers and the checks throw a `ConfigError`.
export const readKeySettings = (json: unknown) => resolveKeySettings(read(keySettings, json));
export const readLimits = (json: unknown) => resolveLimits(read(limits, json));
export const readName = (json: unknown) => read(nameInPath, json, ['name']).toWellFormed();
export const readGraceMs = (json: unknown) =>
  read(section({ grace: longDelay.default(0) }), json).grace;

/** For what is stored. During an upgrade, a later release may store settings that this one does not know. */
export function ifReadable<Value>(reader: () => Value): Value | undefined {
  try {
    return reader();
  } catch (error) {
    if (error instanceof ConfigError) return undefined;
    throw error;
  }
}

export function checkKeySettings(key: KeySettings, config: Config): void {
  const { tier, routes = [] } = key;
  const tiers = Object.fromEntries(config.tiers);
  const known = Object.fromEntries(config.routes);
  const above = [tiers[tier ?? ''], config.tenants.get(tenantNamed(key.tenant ?? '', config))];
  throwIfAny([
    ...(tier === undefined ? [] : reference(['tier'], 'tier', tier, tiers)),
    ...routes.flatMap((route) => [...reference(['routes'], 'route', route, known)]),
    ...([key.limits, ...above].some(capsSpend) ? unpriced(config, key.routes) : []),
  ]);
}

export function checkTenantLimits(tenant: Limits, config: Config): void {
  if (capsSpend(tenant)) throwIfAny(unpriced(config));
}

function capsSpend(given: Limits | undefined): boolean {
  return Boolean(given?.spend.length);
}

function unpriced({ routes }: Config, ids: readonly string[] = [...routes.keys()]): Problem[] {
  const model = ids
    .flatMap((id) => routes.get(id)?.candidates ?? [])
    .find(({ model }) => !model.isNamedByCaller && lacksPrice(model))?.model;
  if (!model) return [];
  const message = `A budget would reach the model "${model.id}", which has no price. Give it one in the config; 0 if it is free.`;
  return [{ path: [], message }];
}

function throwIfAny(problems: readonly Problem[]): void {
  if (problems.length > 0) throw new ConfigError(problems);
}

function read<Value>(schema: z.ZodType<Value>, json: unknown, path?: Path): Value {
  const { success, data, error } = schema.safeParse(withScalarsAsText(json, DEEPEST));
  if (success) return data;
  throw new ConfigError(problemsOf(error.issues, path));
}

/** As the file's scalars reach the schema. */
function withScalarsAsText(json: unknown, depth: number): unknown {
  if (typeof json === 'number' || typeof json === 'boolean') return String(json);
  if (typeof json !== 'object' || json === null || depth === 0) return json;
  if (Array.isArray(json)) return json.map((item) => withScalarsAsText(item, depth - 1));
  return Object.fromEntries(
    Object.entries(json).map(([name, item]) => [name, withScalarsAsText(item, depth - 1)]),
  );
}
