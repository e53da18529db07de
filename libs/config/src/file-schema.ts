// The config file's shape. What refers to what is checked later, in cross-checks.ts.
import { z } from 'zod';
import { entryName, keySettings, limits, routeList } from './caller-schema.js';
import { guard } from './guard-schema.js';
import { providerSchema } from './provider-schema.js';
import { optionalSecret, secret, withLiteralPassword } from './secrets.js';
import { freeName, headers, httpUrl, list, named, NOT_EMPTY, section, toolName } from './shapes.js';
import * as value from './values.js';
import type { Vendors } from './vendor-rules.js';

const timeouts = section({
  connect: value.duration,
  firstToken: value.duration,
  idle: value.duration,
  answer: value.duration,
  total: value.duration,
}).partial();

const retry = section({
  attempts: value.whole(1, 100),
  baseDelay: value.delay,
  maxDelay: value.delay,
  budget: value.percent(0),
}).partial();

const breaker = section({
  enabled: value.flag,
  window: value.breakerWindow,
  minimumCalls: value.whole(1),
  failureRate: value.percent(1),
  slowCall: value.duration,
  slowCallRate: value.percent(1),
  openFor: z.union([
    value.duration.transform((ms) => ({ first: ms, max: ms })),
    section({ first: value.duration, max: value.duration }).partial(),
  ]),
  probes: value.whole(1, 100),
}).partial();

const server = section({
  host: value.word,
  port: value.whole(0, 65535),
  opsPort: value.whole(0, 65535),
  maxBodySize: value.size,
  maxBuffered: value.totalSize,
  heartbeat: value.duration,
  keepAlive: value.duration,
  cors: section({ origins: list(value.origin) }),
  drain: section({ delay: value.delay, timeout: value.delay }).partial(),
}).partial();

const nodes = list(value.address).min(1, NOT_EMPTY);

const redis = section({
  url: withLiteralPassword(value.url('redis', 'rediss')),
  sentinel: section({ name: value.word, nodes, password: optionalSecret }),
  cluster: section({ nodes }),
  username: optionalSecret,
  password: optionalSecret,
  tls: value.flag,
  prefix: value.word.regex(/^[\w.:-]{1,64}$/, 'Use up to 64 letters, digits and . _ - : here.'),
  timeout: value.duration,
  expectedReplicas: value.whole(1, 10_000),
  maxStored: value.totalSize,
  whenDown: value.oneOf('share', 'reject'),
}).partial();

const apiKey = section({ name: entryName, key: secret, ...keySettings.shape });

const auth = section({
  open: value.flag,
  adminKey: optionalSecret,
  keys: list(apiKey),
  jwt: section({
    jwksUrl: httpUrl,
    issuer: value.word,
    audience: value.word,
    tierClaim: value.word.optional(),
    tenantClaim: value.word.optional(),
    routes: routeList.optional(),
  }),
}).partial();

/** No model costs less for a million tokens, and none costs as much for one. */
const LOWEST_PRICE = 0.001;

const dollars = value
  .decimal(0, 100_000)
  .refine(
    (usd) => !(usd > 0 && usd < LOWEST_PRICE),
    'This looks like the price of one token. Write US dollars for a million tokens, such as 2.5, or 0 if it is free.',
  );

const dollarsEach = value.decimal(0, 1000);

const model = section({
  provider: value.word,
  name: value.word,
  base: value.word.optional(),
  api: value.word.toLowerCase().optional(),
  price: section({
    input: dollars.optional(),
    cachedInput: dollars.optional(),
    cacheWrite: dollars.optional(),
    output: dollars.optional(),
    characters: dollars.optional(),
    minute: dollarsEach.optional(),
    image: dollarsEach.optional(),
    search: dollarsEach.optional(),
  })
    .refine(
      ({ input, characters, minute, image, search }) =>
        (input ?? characters ?? minute ?? image ?? search) !== undefined,
      'Give input, in US dollars for a million tokens, or else characters, minute, image or search.',
    )
    .optional(),
  limits: limits.optional(),
  contextWindow: value.whole(1).optional(),
  maxOutput: value.whole(1).optional(),
  reasoning: value.flag.optional(),
  notice: value.text.optional(),
  timeouts: timeouts.optional(),
  retry: retry.optional(),
  breaker: breaker.optional(),
});

const member = z.union([
  value.word.transform((name) => ({ model: name, weight: undefined, only: undefined })),
  section({
    model: value.word,
    weight: value.decimal(0.001, 1e6).optional(),
    only: value.oneOf('simple', 'complex').optional(),
  }),
]);

const route = section({
  models: list(z.union([member, list(member).min(1, NOT_EMPTY)])).min(1, NOT_EMPTY),
  complex: section({ longerThan: value.whole(0), keywords: list(value.word) })
    .partial()
    .optional(),
  system: value.text.optional(),
  defaults: section({ temperature: value.decimal(0, 2), maxTokens: value.whole(1) })
    .partial()
    .optional(),
  staticAnswer: value.text.meta({ type: ['string', 'boolean'] }).optional(),
  timeouts: timeouts.optional(),
  retry: retry.optional(),
  hedgeAfter: value.duration.optional(),
  resume: value.flag.optional(),
  holdToolCalls: value.delay.optional(),
  storeResponses: value.flag.optional(),
  cache: section({ ttl: value.lifetime, staleIfError: value.lifetime.optional() }).optional(),
  tools: list(value.word).optional(),
  guards: list(value.word).optional(),
});

const memory = section({
  maxMessages: value.whole(2, 10_000),
  maxSize: value.size,
  ttl: value.lifetime,
  onModelSwitch: value.oneOf('keep', 'note', 'clear'),
}).partial();

const tool = section({
  description: value.text.optional(),
  url: httpUrl,
  headers: headers.optional(),
  parameters: named(z.unknown(), z.string()).optional(),
  timeout: value.duration.optional(),
  maxResultSize: value.size.optional(),
});

export const fileSchemaOf = (vendors: Vendors) =>
  section({
    server: server.optional(),
    redis: redis.optional(),
    auth: auth.optional(),
    tiers: named(limits, freeName).optional(),
    tenants: named(limits, freeName).optional(),
    global: limits.optional(),
    providers: named(providerSchema(vendors)),
    models: named(model).default({}),
    routes: named(route, freeName),
    timeouts: timeouts.optional(),
    retry: retry.optional(),
    breaker: breaker.optional(),
    memory: memory.optional(),
    prompts: named(value.text, freeName).optional(),
    tools: named(tool, toolName).optional(),
    guards: named(guard).optional(),
    notify: list(section({ url: httpUrl })).optional(),
    maxToolRounds: value.whole(1, 50).optional(),
  });

export type ConfigFile = z.output<ReturnType<typeof fileSchemaOf>>;
export type ProviderEntry = ConfigFile['providers'][string];
export type ModelEntry = z.output<typeof model>;
export type RouteEntry = z.output<typeof route>;

/** For editors. It checks shapes and key names; `seawall check` checks the rest. */
export function configJsonSchema(vendors: Vendors): object {
  return {
    title: 'Seawall config',
    ...z.toJSONSchema(fileSchemaOf(vendors), { io: 'input', target: 'draft-7' }),
  };
}
