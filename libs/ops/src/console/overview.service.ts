import { Injectable } from '@nestjs/common';
import type { BreakerReport } from '#circuit';
import type { Model, Route } from '#config';
import { latencyAt, RATE_SECONDS, Tallies } from '#telemetry';
import { OpsContext } from '../ops-context.js';
import type {
  Amounts,
  CallCounts,
  ModelState,
  Overview,
  ReplicaState,
  RouteState,
} from './overview.js';
import { ReplicaReports, type ReplicaReport } from './replica-reports.service.js';
import { chainOf } from './route-chain.js';
import { Simulation } from './simulation.service.js';

/** The traffic in an older report is no longer now's. */
const FRESH_MS = 3000;
const MOST_HIT = 20;

interface FleetActivity {
  readonly perSecond: Tallies;
  readonly minute: Tallies;
  readonly lastFailures: ReadonlyMap<string, ModelState['lastFailure']>;
}

/** The whole fleet at one moment. Fields are picked one by one, since a model's config holds its provider's key. */
@Injectable()
export class OverviewReader {
  constructor(
    private readonly gateway: OpsContext,
    private readonly reports: ReplicaReports,
    private readonly simulation: Simulation,
  ) {}

  async read(): Promise<Overview> {
    const { fleet, config, breakers } = this.gateway;
    const [reports, breakerReports] = await Promise.all([this.reports.all(), breakers.reports()]);
    const { auth, routes, models } = config.current;
    const activity = sumOf(reports);
    const latency = activity.perSecond.of('latency');
    const outcomes = new Tallies();
    for (const [kind, , name, amount] of activity.perSecond.rows()) {
      if (kind === 'outcome') outcomes.add(kind, '', name, amount);
    }
    const link = fleet.reachable ? 'full' : 'down';
    return {
      redis: fleet.up ? 'up' : fleet.configured ? link : 'none',
      needsKey: auth.required,
      replicaCount: fleet.replicas,
      replicas: reports.map(stateOfReplica),
      models: breakerReports.flatMap((breaker) => {
        const model = models.get(breaker.model);
        return model ? stateOfModel(model, breaker, activity) : [];
      }),
      routes: Array.from(routes.values(), (route) => stateOfRoute(route, models, activity)),
      traffic: {
        outcomes: sorted(outcomes.of('outcome')),
        fallbackReasons: sorted(activity.perSecond.of('reason')),
        p50Ms: latencyAt(0.5, latency),
        p99Ms: latencyAt(0.99, latency),
      },
      simulator: [...this.simulation.faults],
    };
  }
}

function sumOf(reports: readonly ReplicaReport[]): FleetActivity {
  const [perSecond, minute] = [new Tallies(), new Tallies()];
  for (const { activity, silentMs } of reports) {
    minute.addAll(activity.minute);
    for (const [kind, subject, name, amount] of silentMs < FRESH_MS ? activity.now : []) {
      perSecond.add(kind, subject, name, amount / RATE_SECONDS);
    }
  }
  const failures = reports.flatMap(({ activity }) => activity.lastFailures);
  return { perSecond, minute, lastFailures: new Map(failures.sort((a, b) => a[1].at - b[1].at)) };
}

function stateOfReplica({ activity, ...report }: ReplicaReport, index: number): ReplicaState {
  const requests = activity.now.reduce(
    (sum, [kind, , , amount]) => sum + (kind === 'outcome' ? amount : 0),
    0,
  );
  return { ...report, isThisOne: index === 0, perSecond: requests / RATE_SECONDS };
}

function stateOfModel(
  { id, name, provider }: Model,
  { state, failureRate, slowRate, retryAfterMs, restCause }: BreakerReport,
  { perSecond, minute, lastFailures }: FleetActivity,
): ModelState {
  const callsIn = (tallies: Tallies): CallCounts => {
    const counts = tallies.of('call', id);
    const of = (count: keyof CallCounts) => counts.get(count) ?? 0;
    return {
      answers: of('answers'),
      failures: of('failures'),
      retries: of('retries'),
      costUsd: of('costUsd'),
    };
  };
  return {
    id,
    name,
    provider: provider.id,
    breaker: { state, failureRate, slowRate, retryAfterMs, restCause },
    perSecond: callsIn(perSecond),
    minute: callsIn(minute),
    lastFailure: lastFailures.get(id),
  };
}

function stateOfRoute(
  route: Route,
  models: ReadonlyMap<string, Model>,
  { perSecond, minute }: FleetActivity,
): RouteState {
  const countsIn = (tallies: Tallies) => ({
    outcomes: sorted(tallies.of('outcome', route.id)),
    answeredBy: sorted(tallies.of('answeredBy', route.id)),
  });
  const hit = sorted(minute.of('hit', route.id))
    .slice(0, MOST_HIT)
    .map(([caller, requests]) => {
      const [key, tenant] = JSON.parse(caller) as (string | null)[];
      return { key: key ?? undefined, tenant: tenant ?? undefined, requests };
    });
  const members = route.candidates.flatMap(({ model }) =>
    model.isNamedByCaller
      ? [...models.values()].filter(
          (named) => named.isNamedByCaller && named.provider === model.provider,
        )
      : model,
  );
  return {
    ...chainOf(route),
    models: members.map(({ id }) => id),
    perSecond: countsIn(perSecond),
    minute: countsIn(minute),
    hit,
  };
}

function sorted(counts: ReadonlyMap<string, number>): Amounts {
  return [...counts].sort((a, b) => b[1] - a[1]);
}
