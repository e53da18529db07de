// Mistakes that no single value shows: names that refer to nothing, and settings that do not fit together.
import { checkAuth } from './auth-checks.js';
import type { LimitsEntry } from './caller-schema.js';
import { reference } from './closest.js';
import { DEFAULTS } from './defaults.js';
import type { ConfigFile } from './file-schema.js';
import { problemOfGuard } from './guard-schema.js';
import type { Problem } from './problems.js';
import { parseTemplate } from './prompt-template.js';
import { checkProviders } from './provider-checks.js';
import { tiersOf } from './resolve-config.js';
import { factsOf } from './resolve-models.js';
import { ANY_NAME } from './short-models.js';
import { compileArgumentCheck } from './tool-schema.js';
import type { Vendors } from './vendor-rules.js';

type Check = (file: ConfigFile, vendors: Vendors) => Iterable<Problem>;

export function crossCheck(file: ConfigFile, vendors: Vendors): Problem[] {
  const checks: Check[] = [
    server,
    redis,
    checkAuth,
    checkProviders,
    models,
    routes,
    prices,
    prompts,
    tools,
    guards,
  ];
  return checks.flatMap((check) => [...check(file, vendors)]);
}

function* server({ server }: ConfigFile): Iterable<Problem> {
  const { port, opsPort, maxBodySize } = { ...DEFAULTS.server, ...server };
  if (port !== 0 && port === opsPort) {
    yield { path: ['server', 'opsPort'], message: 'It is the same as port. Choose another.' };
  }
  if ((server?.maxBuffered ?? Infinity) < maxBodySize) {
    const message = 'It is less than maxBodySize. Raise it, or lower that.';
    yield { path: ['server', 'maxBuffered'], message };
  }
}

function* redis({ redis }: ConfigFile): Iterable<Problem> {
  if (redis && [redis.url, redis.sentinel, redis.cluster].filter(Boolean).length !== 1) {
    yield { path: ['redis'], message: 'Write exactly one of url, sentinel and cluster.' };
  }
}

function* models(file: ConfigFile, vendors: Vendors): Iterable<Problem> {
  for (const [id, { provider, name, api }] of Object.entries(file.models)) {
    if (name !== ANY_NAME && name.includes('*')) {
      const message = `A provider takes no pattern. Write one model's name, or '*' alone for the one that the caller names.`;
      yield { path: ['models', id, 'name'], message };
    }
    yield* reference(['models', id, 'provider'], 'provider', provider, file.providers);
    const type = file.providers[provider]?.type;
    if (api === undefined || type === undefined) continue;
    const { apis } = vendors[type] ?? {};
    if (apis?.includes(api)) continue;
    const withChoice = Object.keys(vendors).filter((name) => vendors[name]?.apis);
    const message = apis
      ? `Write one of: ${apis.join(', ')}.`
      : `Only a provider of type ${withChoice.join(' or ')} has two APIs. Remove it.`;
    yield { path: ['models', id, 'api'], message };
  }
}

function* routes(file: ConfigFile): Iterable<Problem> {
  if (Object.keys(file.routes).length === 0) {
    yield {
      path: ['routes'],
      message: 'There is none. Add one, as in default: { models: [gpt] }.',
    };
  }
  for (const [id, route] of Object.entries(file.routes)) {
    const listed = new Set<string>();
    for (const [index, group] of route.models.entries()) {
      const path = ['routes', id, 'models', index];
      for (const { model } of [group].flat()) {
        const [provider = '', name] = model.split('/');
        const isShort =
          name !== undefined &&
          !Object.hasOwn(file.providers, provider) &&
          !Object.hasOwn(file.models, model);
        if (isShort) yield* reference(path, 'provider', provider, file.providers);
        else yield* reference(path, 'model', model, file.models);
        if (listed.has(model)) {
          yield {
            path,
            message: `"${model}" is listed twice. Remove one; retry.attempts repeats a model.`,
          };
        }
        listed.add(model);
      }
    }
    for (const left of ['simple', 'complex']) {
      if (route.models.flat().every(({ only }) => only && only !== left)) {
        const message = `No model takes ${left} questions. Add one, or remove an "only".`;
        yield { path: ['routes', id, 'models'], message };
      }
    }
    if (/^(true|yes|on)$/i.test(route.staticAnswer ?? '')) {
      yield { path: ['routes', id, 'staticAnswer'], message: "Write the answer's text, or false." };
    }
  }
}

function* prices(file: ConfigFile, vendors: Vendors): Iterable<Problem> {
  const capped = modelsUnderSpendLimits(file);
  for (const [id, model] of Object.entries(file.models)) {
    const entry = file.providers[model.provider];
    if (model.price || !entry || !(capped.has(id) || capsSpend(model.limits))) continue;
    // A caller's name is priced when it comes.
    if (model.name === ANY_NAME) continue;
    if (vendors[entry.type]?.isFree ?? factsOf(model, entry, vendors).listing.price) continue;
    const message =
      'A spend limit can reach this model, but it has no price, here or in the catalog. Add price: { input: …, output: … } in USD a million tokens; 0 if it is free. For a deployment or an ARN, base names the model that it runs.';
    yield { path: ['models', id, 'price'], message };
  }
}

function capsSpend(limits: LimitsEntry | undefined): boolean {
  return Boolean(limits?.spend?.length);
}

function modelsUnderSpendLimits(file: ConfigFile): Set<string> {
  const { auth, tenants = {} } = file;
  const tiers = tiersOf(file);
  const everyRoute = Object.keys(file.routes);
  const capsNamedUsers = [...Object.values(tiers), ...Object.values(tenants)].some(capsSpend);
  const anyoneIsCapped = capsSpend(file.global) || (capsNamedUsers && !auth?.jwt && !auth?.keys);
  const cappedKeys = (auth?.keys ?? []).filter(
    ({ limits, tier = '', tenant = '', trusted }) =>
      [limits, tiers[tier], tenants[tenant]].some(capsSpend) || (trusted && capsNamedUsers),
  );
  const capped = auth?.jwt && capsNamedUsers ? [...cappedKeys, auth.jwt] : cappedKeys;
  const reached = anyoneIsCapped
    ? everyRoute
    : capped.flatMap(({ routes }) => routes ?? everyRoute);
  const members = [...new Set(reached)].flatMap((id) => file.routes[id]?.models.flat() ?? []);
  return new Set(members.map((member) => member.model));
}

function* prompts(file: ConfigFile): Iterable<Problem> {
  for (const [name, text] of Object.entries(file.prompts ?? {})) {
    if (parseTemplate(text)) continue;
    const message = 'A brace opens no {variable}. Write {{ and }} for literal braces.';
    yield { path: ['prompts', name], message };
  }
}

function* tools(file: ConfigFile): Iterable<Problem> {
  for (const [name, { parameters }] of Object.entries(file.tools ?? {})) {
    if (!parameters) continue;
    const path = ['tools', name, 'parameters'];
    if (parameters.type !== 'object') {
      yield { path, message: 'Providers need type: object here. Add it.' };
    }
    try {
      compileArgumentCheck(parameters);
    } catch (error) {
      yield { path, message: `Fix this JSON Schema: ${(error as Error).message}.` };
    }
  }
}

function* guards({ guards = {}, routes }: ConfigFile): Iterable<Problem> {
  for (const [id, route] of Object.entries(routes)) {
    for (const name of route.guards ?? []) {
      yield* reference(['routes', id, 'guards'], 'guard', name, guards);
    }
  }
  const used = new Set(Object.values(routes).flatMap((route) => route.guards ?? []));
  for (const [name, entry] of Object.entries(guards)) {
    const unused = `No route uses it, so it guards nothing. Add guards: [${name}] to a route, or remove it.`;
    const message = problemOfGuard(entry) ?? (used.has(name) ? undefined : unused);
    if (message) yield { path: ['guards', name], message };
  }
}
