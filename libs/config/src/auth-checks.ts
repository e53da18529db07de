// Mistakes that would let a stranger in, or let a caller past its limits.
import { closest, likelyMeant, reference } from './closest.js';
import { DEFAULTS } from './defaults.js';
import type { ConfigFile } from './file-schema.js';
import { isLoopback } from './network.js';
import type { Path, Problem } from './problems.js';
import { tiersOf } from './resolve-config.js';

/** The log-in throttle cannot stop a right guess, so only length protects a key. */
const SHORTEST_KEY = 12;

const ofKey = (index: number, field: string): Path => ['auth', 'keys', index, field];

export function* checkAuth(file: ConfigFile): Iterable<Problem> {
  yield* exposure(file);
  yield* keys(file);
  yield* tenants(file);
  for (const route of file.auth?.jwt?.routes ?? []) {
    yield* reference(['auth', 'jwt', 'routes'], 'route', route, file.routes);
  }
}

function* exposure({ server, auth = {} }: ConfigFile): Iterable<Problem> {
  if (server?.cors?.origins.includes('*') && !auth.keys && !auth.jwt) {
    const message =
      'Any web page could spend your provider keys. Name the origins, or add auth.keys or auth.jwt.';
    yield { path: ['server', 'cors', 'origins'], message };
  }
  const host = server?.host ?? DEFAULTS.server.host;
  if (isLoopback(host)) return;
  if (!auth.keys && !auth.jwt && !auth.open) {
    const message = `On ${host} anyone could spend your provider keys. Add auth.keys or auth.jwt, or write auth.open: true.`;
    yield { path: ['server', 'host'], message };
  }
  const message = `On ${host} a key needs at least ${SHORTEST_KEY} characters. Make one with \`openssl rand -hex 24\`.`;
  if (auth.adminKey && auth.adminKey.length < SHORTEST_KEY) {
    yield { path: ['auth', 'adminKey'], message };
  }
  for (const [index, { key }] of (auth.keys ?? []).entries()) {
    if (key.length < SHORTEST_KEY) yield { path: ofKey(index, 'key'), message };
  }
}

function* keys(file: ConfigFile): Iterable<Problem> {
  const tiers = tiersOf(file);
  const names = new Set<string>();
  const secrets = new Set([file.auth?.adminKey]);
  for (const [index, { name, key, tier, routes = [] }] of (file.auth?.keys ?? []).entries()) {
    if (names.has(name)) {
      yield { path: ofKey(index, 'name'), message: 'Another key has this name. Rename one.' };
    }
    if (secrets.has(key)) {
      yield {
        path: ofKey(index, 'key'),
        message: 'Another key has this value. Give each its own.',
      };
    }
    names.add(name);
    secrets.add(key);
    if (tier) yield* reference(ofKey(index, 'tier'), 'tier', tier, tiers);
    for (const route of routes) {
      yield* reference(ofKey(index, 'routes'), 'route', route, file.routes);
    }
  }
}

/**
 * A tenant needs no entry, but a key that misses its tenant's entry escapes its limits. That is
 * likely when the names are close, or when the file has limits that no caller can come under.
 */
function* tenants({ auth = {}, tenants = {} }: ConfigFile): Iterable<Problem> {
  const { keys = [], jwt } = auth;
  const listed = Object.keys(tenants);
  const named = new Set(keys.map(({ tenant }) => tenant));
  const requestsNameTenants = jwt?.tenantClaim ?? keys.some((key) => key.trusted && !key.tenant);
  const unreached = requestsNameTenants ? [] : listed.filter((name) => !named.has(name));
  for (const [index, { tenant }] of keys.entries()) {
    if (tenant === undefined || Object.hasOwn(tenants, tenant)) continue;
    if (unreached.length === 0 && likelyMeant(tenant, listed) === undefined) continue;
    const message = `There is no tenant "${tenant}", so no tenant's limits apply. ${closest(tenant, listed)} If it is to have none, add "${tenant}: {}" under tenants.`;
    yield { path: ofKey(index, 'tenant'), message };
  }
}
