import 'reflect-metadata';
import { randomUUID } from 'node:crypto';
import { NestFactory } from '@nestjs/core';
import { Authenticator, AuthModule } from '#auth';
import { LiveConfig, parseConfig, type Config } from '#config';
import { costInNanos, Exchange, Log, NO_USAGE, Notices, type Usage } from '#core';
import { chatOperation, countTokensCodec } from '#protocol';
import { VENDORS } from '#providers';
import {
  DAY_MS,
  ModelQuotas,
  periodAt,
  RateLimitInterceptor,
  RateLimitModule,
  RetryBudget,
  SpendGauge,
  UsageLedger,
} from '#ratelimit';
import { Fleet, RedisModule } from '#redis';
import { onCleanup } from './cleanup.js';
import { recordingLog } from './fleet.js';

export type LimitsReplica = Awaited<ReturnType<typeof startLimitsReplica>>;

export interface Ask {
  key?: string;
  headers?: Record<string, string>;
  route?: string;
  kind?: 'chat' | 'count';
  maxTokens?: number;
  totalMs?: number;
}

/** 10 tokens as the best guess, and 28 at most. */
const PROMPT = { units: 24, bytes: 24, messages: 1, attachments: 0 };

/** On `paid` each token costs a micro-dollar; on `dear`, ten, and twenty to write to the cache. */
export function limitsConfig(settings: Record<string, unknown>, paidLimits?: object): Config {
  const file = {
    providers: { local: { type: 'ollama' } },
    models: {
      paid: { provider: 'local', name: 'm', price: { input: 1, output: 1 }, limits: paidLimits },
      dear: { provider: 'local', name: 'm', price: { input: 10, output: 10, cacheWrite: 20 } },
      free: { provider: 'local', name: 'm' },
    },
    routes: {
      default: { models: ['paid'] },
      both: { models: ['paid', 'dear'] },
      free: { models: ['free'] },
    },
    ...settings,
  };
  return parseConfig(JSON.stringify(file), {}, VENDORS);
}

/** Redis settings for one test's replicas. */
export function redisOf({ url }: { url: string }, settings?: object) {
  return { url, prefix: randomUUID(), timeout: '5s', ...settings };
}

/** The auth, limit and Redis modules of one replica, in the test's own process. */
export async function startLimitsReplica(config: Config) {
  const live = new LiveConfig(config);
  const log = recordingLog();
  const globals = {
    module: class Globals {},
    global: true,
    providers: [
      { provide: LiveConfig, useValue: live },
      { provide: Log, useValue: log },
      { provide: Notices, useValue: { isOn: false } },
    ],
    exports: [LiveConfig, Log, Notices],
  };
  const app = await NestFactory.createApplicationContext(
    { module: class Replica {}, imports: [globals, RedisModule, RateLimitModule, AuthModule] },
    { logger: false, abortOnError: false },
  );
  let closed: Promise<void> | undefined;
  const close = () => (closed ??= app.close());
  onCleanup(close);
  const auth = app.get(Authenticator);
  const interceptor = app.get(RateLimitInterceptor);

  function exchangeFor(ask: Ask = {}): Exchange {
    const { key, kind = 'chat', maxTokens, totalMs = 60_000 } = ask;
    const route = live.current.routes.get(ask.route ?? 'default');
    const operation = kind === 'chat' ? chatOperation : countTokensCodec.operation;
    return new Exchange({
      id: randomUUID(),
      config: live.current,
      caller: auth.identify({ 'x-api-key': key, ...ask.headers }, '127.0.0.1', live.current),
      route,
      request: { operation, size: PROMPT, maxTokens, choices: 1, tools: [], messages: [] },
      plan: route?.candidates,
      startedAt: performance.now(),
      totalMs,
    });
  }

  /** Passes the interceptor. Resolves once admitted, to a function that ends the call. */
  function begin(exchange: Exchange) {
    return new Promise<(usage?: Partial<Usage>) => Promise<unknown>>((admitted, refused) => {
      const handler = () =>
        new Promise((answer) =>
          admitted((usage) => {
            if (usage) exchange.failover.attempts.push(attemptOf(exchange, usage));
            answer({});
            return passed;
          }),
        );
      const passed = interceptor.intercept({ exchange }, handler);
      passed.catch(refused);
    });
  }

  /** One whole request. Gives `ok`, or the code of its refusal. */
  async function call(ask?: Ask, usage?: Partial<Usage>): Promise<string> {
    try {
      const end = await begin(exchangeFor(ask));
      await end(usage);
      // As the gateway does ahead of each reply.
      app.get(Fleet).flush();
      return 'ok';
    } catch (error) {
      return (error as { code?: string }).code ?? Promise.reject(error);
    }
  }

  return {
    live,
    log,
    auth,
    fleet: app.get(Fleet),
    quotas: app.get(ModelQuotas),
    retries: app.get(RetryBudget),
    /** The last `days` days, by day, model, key and tenant. */
    usage: (days: number) =>
      app.get(UsageLedger).report({
        from: periodAt('day', Date.now() - (days - 1) * DAY_MS).name,
        to: periodAt('day', Date.now()).name,
        groupBy: ['day', 'model', 'key', 'tenant'],
      }),
    gauge: app.get(SpendGauge),
    exchangeFor,
    begin,
    call,
    close,
  };
}

export function attemptOf({ plan: [{ model }] }: Exchange, used: Partial<Usage>) {
  const usage = { ...NO_USAGE, ...used };
  const costNanos = costInNanos(usage, model.price, model);
  return { model, result: 'success' as const, startedAt: 0, endedAt: 0, usage, costNanos };
}
