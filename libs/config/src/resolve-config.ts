import type {
  AuthSettings,
  Config,
  HttpTool,
  RedisSettings,
  Route,
  ServerSettings,
} from './config.js';
import { DEFAULTS } from './defaults.js';
import { mapEntries } from './entries.js';
import type { ConfigFile } from './file-schema.js';
import { NamedModels } from './named-models.js';
import { parseTemplate } from './prompt-template.js';
import { resolveKeySettings, resolveLimits } from './resolve-limits.js';
import { resolveModels } from './resolve-models.js';
import { resolveRoutes } from './resolve-routes.js';
import { listTenants } from './tenants.js';
import { compileArgumentCheck, NO_PARAMETERS } from './tool-schema.js';
import type { Vendors } from './vendor-rules.js';

/** `declared` are the ids of the models that have an entry of their own in the file. */
export function resolveConfig(
  file: ConfigFile,
  declared: ReadonlySet<string>,
  vendors: Vendors,
): Config {
  const models = resolveModels(file, vendors);
  const routes = resolveRoutes(file, models, new NamedModels(models, declared, vendors));
  const memory = { ...DEFAULTS.memory, ...file.memory };
  return {
    server: resolveServer(file, [...routes.values()]),
    redis: file.redis && resolveRedis(file.redis),
    auth: resolveAuth(file.auth ?? {}),
    tiers: mapEntries(tiersOf(file), resolveLimits),
    ...listTenants(mapEntries(file.tenants, resolveLimits)),
    global: file.global && resolveLimits(file.global),
    models,
    routes,
    memory: {
      maxMessages: memory.maxMessages,
      maxBytes: memory.maxSize,
      ttlMs: memory.ttl,
      onModelSwitch: memory.onModelSwitch,
    },
    prompts: mapEntries(file.prompts, (text) => parseTemplate(text) ?? []),
    tools: mapEntries(file.tools, resolveTool),
    maxToolRounds: file.maxToolRounds ?? DEFAULTS.maxToolRounds,
    notify: file.notify ?? [],
  };
}

/** The built-in tiers and the file's, by lower-case name. */
export function tiersOf(file: ConfigFile): NonNullable<ConfigFile['tiers']> {
  const own = Object.entries(file.tiers ?? {});
  return {
    ...DEFAULTS.tiers,
    ...Object.fromEntries(own.map(([name, limits]) => [name.toLowerCase(), limits])),
  };
}

function resolveServer(file: ConfigFile, routes: readonly Route[]): ServerSettings {
  const server = { ...DEFAULTS.server, ...file.server };
  const longestTotalMs = routes.reduce((longest, route) => Math.max(longest, route.totalMs), 0);
  return {
    host: server.host,
    port: server.port,
    opsPort: server.opsPort,
    maxBodyBytes: server.maxBodySize,
    maxBufferedBytes: server.maxBuffered ?? Math.max(DEFAULTS.maxBuffered, 2 * server.maxBodySize),
    heartbeatMs: server.heartbeat,
    keepAliveMs: server.keepAlive,
    corsOrigins: server.cors?.origins ?? [],
    drain: {
      delayMs: server.drain?.delay ?? DEFAULTS.drainDelay,
      timeoutMs: server.drain?.timeout ?? longestTotalMs,
    },
  };
}

function resolveRedis(entry: NonNullable<ConfigFile['redis']>): RedisSettings {
  const { timeout, maxStored, ...rest } = { ...DEFAULTS.redis, ...entry };
  return { ...rest, timeoutMs: timeout, maxStoredBytes: maxStored };
}

function resolveAuth({ open, adminKey, keys, jwt }: NonNullable<ConfigFile['auth']>): AuthSettings {
  return {
    required: keys !== undefined || jwt !== undefined,
    open: open ?? false,
    adminKey,
    keys: (keys ?? []).map(({ name, key, ...settings }) => ({
      name,
      key,
      ...resolveKeySettings(settings),
    })),
    jwt: jwt && { tierClaim: 'tier', ...jwt },
  };
}

function resolveTool(entry: NonNullable<ConfigFile['tools']>[string], name: string): HttpTool {
  const { description, url, headers = {}, parameters = NO_PARAMETERS } = entry;
  return {
    name,
    description,
    url,
    headers,
    parameters,
    checkArguments: compileArgumentCheck(parameters),
    timeoutMs: entry.timeout ?? DEFAULTS.tool.timeout,
    maxResultBytes: entry.maxResultSize ?? DEFAULTS.tool.maxResultSize,
  };
}
