// Which route a request names, and which of its models it prefers.
import { findRoute, routeNamed, type Config, type Model, type Route } from '#config';
import { GatewayError, invalidRequest, type Caller } from '#core';

const MOST_ROUTES_LISTED = 50;
const LONGEST_ROUTE_NAME = 256;

export function routesOf(config: Config, caller: Caller): readonly string[] {
  // A stored key may name a route that has since left the config.
  return caller.routes?.filter((id) => config.routes.has(id)) ?? [...config.routes.keys()];
}

/** A glob is no name to call, so the known models that it leads to stand for it. */
export function namesFor(config: Config, caller: Caller): string[] {
  const ids = routesOf(config, caller);
  const names = ids.flatMap((id) =>
    id.includes('*') ? (config.routes.get(id)?.knownNames ?? []) : id,
  );
  // Another route may win a name, and that one may not be this caller's.
  return [...new Set(names)].filter((name) => ids.includes(routeNamed(config, name)?.id ?? ''));
}

export function routeFor(config: Config, caller: Caller, name: string): Route {
  const route = name.length <= LONGEST_ROUTE_NAME ? findRoute(config, name) : undefined;
  if (route && (caller.routes?.includes(route.id) ?? true)) return route;
  const routes = routesOf(config, caller);
  const listed =
    routes.slice(0, MOST_ROUTES_LISTED).join(', ') +
    (routes.length > MOST_ROUTES_LISTED ? ', …' : '');
  throw new GatewayError('model_not_found', `There is no such route. Use one of: ${listed}.`, {
    param: 'model',
  });
}

export function preferredModel(route: Route, modelId: string): Model {
  const models = route.candidates.map(({ model }) => model);
  const preferred = models.find(({ id }) => id === modelId);
  if (preferred) return preferred;
  const ids = models.map(({ id }) => id).join(', ');
  throw invalidRequest(`The preferred model is not in this route. Use one of: ${ids}.`);
}
