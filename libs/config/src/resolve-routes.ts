import type { Candidate, Model, Route, Timeouts } from './config.js';
import { DEFAULTS } from './defaults.js';
import { lookUp, mapEntries } from './entries.js';
import type { ConfigFile, ModelEntry, RouteEntry } from './file-schema.js';
import { resolveGuard } from './guard-schema.js';
import { storesResponses } from './model-facts.js';
import type { NamedModels } from './named-models.js';

/** The timeouts that a model's thinking can outlast. */
const SILENCES = ['firstToken', 'idle', 'answer'] as const;

export function resolveRoutes(
  file: ConfigFile,
  models: Map<string, Model>,
  named: NamedModels,
): Map<string, Route> {
  const guards = mapEntries(file.guards, resolveGuard);
  return mapEntries(file.routes, (entry, id) => {
    const candidates = entry.models.flatMap((members, group) =>
      [members].flat().map(({ model, weight = 1, only }) => ({
        model: lookUp(models, model),
        group,
        weight,
        only,
        ...resolvePolicies(file, file.models[model], entry),
      })),
    );
    const { longerThan, keywords } = { ...DEFAULTS.complex, ...entry.complex };
    return named.complete({
      id,
      candidates,
      totalMs: Math.max(...candidates.map((candidate) => candidate.timeouts.totalMs)),
      complex: { longerThan, keywords: keywordPattern(keywords) },
      system: entry.system,
      defaults: entry.defaults ?? {},
      staticAnswer: /^\s*(false|no|off)\s*$/i.test(entry.staticAnswer ?? '')
        ? false
        : entry.staticAnswer,
      hedgeAfterMs: entry.hedgeAfter,
      resume: entry.resume ?? true,
      holdToolCallsMs: entry.holdToolCalls ?? DEFAULTS.holdToolCalls,
      storeResponses: entry.storeResponses ?? !isOneStoringAccount(candidates),
      cache: entry.cache && {
        ttlMs: entry.cache.ttl,
        staleIfErrorMs: entry.cache.staleIfError ?? 0,
      },
      tools: entry.tools && new Set(entry.tools),
      guards: (entry.guards ?? []).map((name) => lookUp(guards, name)),
    });
  });
}

/** Such an account holds all of its route's answers itself. */
function isOneStoringAccount(candidates: readonly Candidate[]): boolean {
  const account = candidates[0]?.model.provider;
  // Its keys may be of several accounts.
  if (account && account.apiKeys.length > 1) return false;
  return candidates.every(({ model }) => model.provider === account && storesResponses(model));
}

function resolvePolicies(
  file: ConfigFile,
  model: ModelEntry | undefined,
  route: RouteEntry,
): Pick<Candidate, 'timeouts' | 'reasoningTimeouts' | 'thinkingTimeouts' | 'retry'> {
  const overrides = { ...model?.timeouts, ...route.timeouts };
  const usual = { ...DEFAULTS.timeouts, ...file.timeouts, ...overrides };
  const giveWay = (names: readonly (typeof SILENCES)[number][]) =>
    inMilliseconds({
      ...usual,
      ...Object.fromEntries(names.map((name) => [name, usual.total])),
      ...overrides,
    });
  const retry = { ...DEFAULTS.retry, ...file.retry, ...model?.retry, ...route.retry };
  return {
    timeouts: inMilliseconds(usual),
    reasoningTimeouts: giveWay(SILENCES),
    thinkingTimeouts: giveWay(SILENCES.filter((name) => usual[name] === DEFAULTS.timeouts[name])),
    retry: {
      attempts: retry.attempts,
      baseDelayMs: retry.baseDelay,
      maxDelayMs: retry.maxDelay,
      budget: retry.budget,
    },
  };
}

function inMilliseconds(timeouts: Record<keyof typeof DEFAULTS.timeouts, number>): Timeouts {
  return {
    connectMs: timeouts.connect,
    firstTokenMs: timeouts.firstToken,
    idleMs: timeouts.idle,
    answerMs: timeouts.answer,
    totalMs: timeouts.total,
  };
}

/** "how" must not match "show", but Chinese has no spaces to mark a word's edges. */
function keywordPattern(keywords: readonly string[]): RegExp | undefined {
  if (keywords.length === 0) return undefined;
  const patterns = keywords.map((keyword) => {
    const literal = RegExp.escape(keyword);
    return `${/^\w/.test(keyword) ? '\\b' : ''}${literal}${/\w$/.test(keyword) ? '\\b' : ''}`;
  });
  return new RegExp(patterns.join('|'), 'i');
}
