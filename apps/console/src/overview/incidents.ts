// What is broken, why, who is hit, and what Seawall is doing about it.
import type { Amounts, ModelState, Overview, RouteCounts, RouteState } from '#overview';
import { count, duration, listOf, moment, perSecond, plural, sum } from '../format.js';
import { healthOf } from './health.js';

export interface Incident {
  readonly id: string;
  readonly tone: 'warn' | 'bad';
  readonly subject: string;
  readonly label: string;
  readonly why: string;
  readonly lastFailure?: ModelState['lastFailure'];
  readonly hit: string;
  readonly response: string;
}

export const SILENT_MS = 5000;
const ERRORS = ['unavailable', 'interrupted', 'error'];
const STAND_INS = ['static', 'stale'];

export const amountOf = (amounts: Amounts, names?: readonly string[]) =>
  sum(amounts.filter(([name]) => names?.includes(name) ?? true).map(([, amount]) => amount));

/** The last seconds', or under thin traffic the last minute's. */
export function recentOf({ perSecond: now, minute }: RouteState): RouteCounts {
  return amountOf(now.outcomes) > 0 ? now : minute;
}

export function incidentsOf(overview: Overview): Incident[] {
  const { routes, models } = overview;
  const all = [
    ...routes.flatMap((route) => ofRoute(route, models)),
    ...models.flatMap((model) => ofModel(model, routes)),
    ...ofFleet(overview),
  ];
  return all.sort((a, b) => Number(b.tone === 'bad') - Number(a.tone === 'bad'));
}

export function verdictOf({ routes }: Overview, incidents: readonly Incident[]) {
  const get = (outcomes: readonly string[]) =>
    routes.some((route) => amountOf(recentOf(route).outcomes, outcomes) > 0);
  if (get(ERRORS)) return { tone: 'bad', text: 'Callers are getting errors' } as const;
  if (get(STAND_INS)) return { tone: 'bad', text: 'Callers are getting stand-in answers' } as const;
  if (incidents.length === 0) return { tone: 'good', text: 'All is well' } as const;
  return {
    tone: 'warn',
    text: `${plural(incidents.length, 'problem')}, and no caller is left without an answer`,
  } as const;
}

function ofRoute(route: RouteState, models: readonly ModelState[]): Incident[] {
  const { outcomes } = recentOf(route);
  const hasErrors = amountOf(outcomes, ERRORS) > 0;
  if (!hasErrors && amountOf(outcomes, STAND_INS) === 0) return [];
  const kinds = hasErrors ? ERRORS : STAND_INS;
  const now = amountOf(route.perSecond.outcomes, kinds);
  const pace = now > 0 ? perSecond(now) : `${count(amountOf(outcomes, kinds))} in the last minute`;
  const sick = models
    .filter((model) => route.models.includes(model.id) && healthOf(model).response !== undefined)
    .map(({ id }) => id);
  const standIn =
    amountOf(outcomes, ['static']) > 0
      ? 'The static answer is serving'
      : 'Old cached answers are serving';
  return [
    {
      id: `route ${route.name}`,
      tone: 'bad',
      subject: `Route ${route.name}`,
      label: hasErrors ? 'Errors' : 'No model left',
      why:
        sick.length > 0
          ? `Unwell: ${listOf(sick)}`
          : 'Its models are well now. The failed requests have the cause',
      hit: whoIsHit([route]),
      response: hasErrors
        ? `Nothing can stand in for these requests: ${pace}.`
        : `${standIn}: ${pace}.`,
    },
  ];
}

function ofModel(model: ModelState, routes: readonly RouteState[]): Incident[] {
  const { tone, label, why = '', response = '' } = healthOf(model);
  if (tone === 'good' || tone === 'quiet') return [];
  const affected = routes.filter(
    (route) => route.models.includes(model.id) && isHurtBy(model, route),
  );
  const standIns = affected
    .flatMap((route) => recentOf(route).answeredBy.map(([id]) => id))
    .filter((id) => id !== model.id);
  const cover = standIns.length > 0 ? ` Answering instead: ${listOf([...new Set(standIns)])}.` : '';
  return [
    {
      id: `model ${model.id}`,
      tone,
      subject: `${model.id} at ${model.provider}`,
      label,
      why,
      lastFailure:
        model.lastFailure && why.includes(model.lastFailure.cause) ? model.lastFailure : undefined,
      hit: whoIsHit(affected),
      response: response + cover,
    },
  ];
}

/** A route is not hurt by a model that its requests never get to. */
function isHurtBy({ id, minute }: ModelState, route: RouteState): boolean {
  if (route.hit.length === 0) return false;
  const { outcomes, answeredBy } = recentOf(route);
  const place = route.models.indexOf(id);
  const isPassed = answeredBy.some(([answering]) => route.models.indexOf(answering) > place);
  return minute.failures > 0 || isPassed || amountOf(outcomes, [...ERRORS, ...STAND_INS]) > 0;
}

function whoIsHit(routes: readonly RouteState[]): string {
  const callers = new Map<string, number>();
  for (const { key, tenant, requests } of routes.flatMap(({ hit }) => hit)) {
    const name = (key ?? 'callers with no key') + (tenant === undefined ? '' : ` of ${tenant}`);
    callers.set(name, (callers.get(name) ?? 0) + requests);
  }
  if (callers.size === 0) return 'Nobody in the last minute';
  const named = [...callers]
    .sort((a, b) => b[1] - a[1])
    .map(([name, requests]) => `${name} (${plural(requests, 'request')})`);
  return `${listOf(named)}, on ${listOf(routes.map(({ name }) => name))}`;
}

function* ofFleet({ redis, replicas }: Overview): Generator<Incident> {
  if (redis === 'down' || redis === 'full') {
    yield {
      id: 'redis',
      tone: 'bad',
      subject: 'Redis',
      label: redis === 'full' ? 'Full' : 'Down',
      why: redis === 'full' ? 'It has reached maxmemory' : 'It does not answer this replica',
      hit: 'Callers with limits, sessions or a cache',
      response:
        "Each replica enforces its share of the limits, unless whenDown is reject. This page shows only this replica's traffic.",
    };
  }
  for (const { id, name, silentMs, ignoresConfigSince } of replicas) {
    const replica = { tone: 'warn', subject: `Replica ${name}` } as const;
    if (silentMs > SILENT_MS && redis === 'up') {
      const why = `No report for ${duration(silentMs)}`;
      yield {
        ...replica,
        id,
        label: 'Silent',
        why,
        hit: 'Requests that it was running',
        response: 'Its traffic is left out of this page.',
      };
    } else if (ignoresConfigSince) {
      const why = `Its file has had a mistake since ${moment(ignoresConfigSince)}. The audit trail names it`;
      yield {
        ...replica,
        id,
        label: 'Config ignored',
        why,
        hit: 'Nobody, but a new replica could not start',
        response: 'The last good config stays in force.',
      };
    }
  }
}
