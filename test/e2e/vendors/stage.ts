import { afterEach } from '@jest/globals';
import {
  CLAUDES_AT_CLOUDS,
  MODEL_NAMES,
  simulated,
  startGateway,
  startSimulator,
} from '../../support/index.js';

/** A model of each vendor, in each dialect that the vendor has. */
export const VENDOR_MODELS = {
  ...Object.fromEntries(Object.entries(MODEL_NAMES).map(([type, name]) => [type, { type, name }])),
  ...CLAUDES_AT_CLOUDS,
};
export const VENDORS = Object.keys(VENDOR_MODELS);

/**
 * A gateway with a route for each of `models`, and one named `NAME-first` that falls back on `spare`.
 * A model with `as` is configured under that type, whatever its simulated provider is.
 */
export async function startStage(models: Record<string, object | string>, more = {}) {
  const simulator = await startSimulator();
  const specs = Object.entries(models).map(([name, spec]) => {
    const { as, ...settings } = typeof spec === 'string' ? { type: spec } : spec;
    return { name, as, settings };
  });
  const config = simulated(
    simulator,
    { ...Object.fromEntries(specs.map(({ name, settings }) => [name, settings])), spare: 'openai' },
    Object.fromEntries(specs.map(({ name }) => [`${name}-first`, [name, 'spare']])),
  );
  for (const { name, as } of specs) if (as) config.providers[name].type = as;
  const gateway = await startGateway({ ...config, retry: { attempts: 1 }, ...more });
  afterEach(() => simulator.heal());

  /** What a provider was sent while `act` ran, beside the result of that. */
  async function watching(name, act) {
    const before = simulator.status(name).calls;
    const result = await act();
    const count = simulator.status(name).calls - before;
    const calls = count === 0 ? [] : simulator.calls(name).slice(-count);
    const refusals = calls.flatMap(({ refusal }) => refusal ?? []);
    return { result, calls, refusals, sent: calls.at(-1)?.body };
  }
  return { simulator, gateway, watching };
}
