import { Injectable } from '@nestjs/common';
import type { ApiKey, Config, SpendCap } from '#config';
import { NANOS_A_DOLLAR, type Caller } from '#core';
import { Keys } from '#redis';
import { roomOn } from './decision.js';
import { Limiter } from './limiter.service.js';
import { isBudget, metersOf, type Meter, type Subject } from './meter.js';
import { UncappedSpend } from './spend/uncapped-spend.service.js';
import { subjectOfTenant, subjectsOfCaller, subjectsOfKey } from './subjects.js';

export interface LimitStanding {
  readonly scope: Meter['scope'];
  readonly type: Meter['limit'];
  /** For a rate, its burst. */
  readonly limit: number;
  readonly used: number;
  readonly remaining: number;
  readonly perMinute?: number;
  /** When a rate's bucket is full again. */
  readonly resetsAt?: string;
}

export interface BudgetStanding {
  readonly scope: Meter['scope'];
  readonly period: SpendCap['period'];
  readonly limitUsd: number;
  /** With what running calls have reserved. */
  readonly usedUsd: number;
  readonly remainingUsd: number;
  readonly resetsAt: string;
}

export interface Standing {
  readonly limits: LimitStanding[];
  readonly budgets: BudgetStanding[];
  /** False when Redis did not answer, so that the figures are this replica's last knowledge. */
  readonly complete: boolean;
}

/** How much of each limit is used, for people to see. */
@Injectable()
export class Standings {
  constructor(
    private readonly keys: Keys,
    private readonly limiter: Limiter,
    private readonly uncapped: UncappedSpend,
  ) {}

  /** The global limits are never shown to callers. */
  async ofCaller(caller: Caller, config: Config): Promise<Standing | undefined> {
    return (await this.read([subjectsOfCaller(caller, config)]))[0];
  }

  ofKeys(keys: readonly ApiKey[], config: Config): Promise<Standing[]> {
    return this.read(keys.map((key) => subjectsOfKey(key, config)));
  }

  ofTenants(names: readonly string[], config: Config): Promise<Standing[]> {
    return this.read(names.map((name) => [subjectOfTenant(name, config)]));
  }

  private async read(groups: readonly (readonly Subject[])[]): Promise<Standing[]> {
    await this.uncapped.flush();
    const now = Date.now();
    const meters = groups.map((subjects) =>
      subjects
        .flatMap((subject) => metersOf(subject, this.keys, 'normal', now))
        .filter((meter) => meter.limit !== 'spend' || isBudget(meter)),
    );
    const { levels, complete } = await this.limiter.readLevels(meters.flat());
    const nextLevel = levels.values();
    return meters.map((own) => {
      const standing: Standing = { limits: [], budgets: [], complete };
      for (const meter of own) addTo(standing, meter, nextLevel.next().value ?? 0, now);
      return standing;
    });
  }
}

function addTo({ limits, budgets }: Standing, meter: Meter, level: number, now: number): void {
  const { scope, limit: type, capacity, drainPerMs, period } = meter;
  const remaining = Math.max(0, roomOn(meter, level));
  if (period) {
    budgets.push({
      scope,
      period: period.unit,
      limitUsd: capacity / NANOS_A_DOLLAR,
      usedUsd: level / NANOS_A_DOLLAR,
      remainingUsd: remaining / NANOS_A_DOLLAR,
      resetsAt: new Date(period.endsAt).toISOString(),
    });
    return;
  }
  const rate = drainPerMs > 0 && {
    perMinute: Number((drainPerMs * 60_000).toPrecision(6)),
    resetsAt: new Date(now + level / drainPerMs).toISOString(),
  };
  limits.push({
    scope,
    type,
    limit: capacity,
    used: capacity - roomOn(meter, level),
    remaining,
    ...rate,
  });
}
