import { simulated } from './simulator.js';

/**
 * A config in which each test has a route of its own, to the models `NAME-a` and then `NAME-b`.
 * A spec may set `a` and `b` (false leaves it out); the rest goes to the route.
 */
export function pairs(simulator, specs: Record<string, object>) {
  const [models, routes] = [{}, {}];
  for (const [name, { a = {}, b = {}, ...route }] of Object.entries(specs)) {
    models[`${name}-a`] = { type: 'openai', ...a };
    if (b) models[`${name}-b`] = { type: 'openai', ...b };
    routes[name] = { models: b ? [`${name}-a`, `${name}-b`] : [`${name}-a`], ...route };
  }
  return simulated(simulator, models, routes);
}
