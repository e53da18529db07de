import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { LiveConfig, tenantNamed, type Config } from '#config';
import { inRuns, oneAtATime } from '#core';
import { Fleet, Keys } from '#redis';
import { daysFrom, periodAt } from '../calendar.js';
import { keyOf, type SubjectName } from '../meter.js';
import { isCapped, namedSubjects } from '../subjects.js';
import type { UsageOwner } from '../usage/usage-rows.js';
import { UsageStore } from '../usage/usage.store.js';
import { METERS_A_RUN, SpendStore } from './spend.store.js';

const MARK_KEPT_SECONDS = 400 * 86_400;

/**
 * Release 0.1.0 counted spend only under a cap, but wrote all usage. So in the month of an upgrade,
 * each start and each new cap raises the meters to what the usage shows.
 */
@Injectable()
export class SpendBackfill implements OnApplicationBootstrap {
  private readonly run = oneAtATime(() => this.raiseMeters());
  private capped = new Set<string>();

  constructor(
    private readonly fleet: Fleet,
    private readonly keys: Keys,
    private readonly config: LiveConfig,
    private readonly usage: UsageStore,
    private readonly spend: SpendStore,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    if (!this.fleet.configured) return;
    this.hasNewCap(this.config.current);
    this.config.onChange((config) => {
      if (this.hasNewCap(config)) void this.run();
    });
    await this.run();
  }

  private hasNewCap(config: Config): boolean {
    const before = this.capped;
    const subjects = namedSubjects(config).filter(isCapped);
    this.capped = new Set(subjects.map((subject) => keyOf(subject, 'spend', this.keys)));
    return !this.capped.isSubsetOf(before);
  }

  private async raiseMeters(): Promise<void> {
    const [today, month] = [periodAt('day', Date.now()).name, periodAt('month', Date.now()).name];
    const mark = this.keys.countedSince();
    const since = await this.fleet.call(async (redis) => {
      await redis.set(mark, month, 'EX', MARK_KEPT_SECONDS, 'NX');
      return redis.get(mark);
    });
    if (since !== month) return;

    const config = this.config.current;
    const untrusted = new Set(config.auth.keys.flatMap((key) => (key.trusted ? [] : key.name)));
    const amounts = new Map<string, number>();
    for (const day of daysFrom(`${month}-01`, today)) {
      const periods = day === today ? [month, today] : [month];
      for (const { owner, totals } of (await this.usage.read(day, false)) ?? []) {
        for (const subject of subjectsOf(owner, config, untrusted)) {
          for (const key of periods.map((period) => keyOf(subject, `spend:${period}`, this.keys))) {
            amounts.set(key, (amounts.get(key) ?? 0) + totals.costNanos);
          }
        }
      }
    }
    for (const run of inRuns([...amounts], METERS_A_RUN)) await this.spend.raise(run);
  }
}

/** The usage does not say when a trusted key named no user, and so came under its tier. */
function* subjectsOf(
  { model, key, tenant }: UsageOwner,
  config: Config,
  untrusted: ReadonlySet<string>,
): Generator<SubjectName> {
  yield { scope: 'global', name: 'global' };
  yield { scope: 'model', name: model };
  if (key !== null) yield { scope: 'key', name: key };
  if (key !== null && untrusted.has(key)) yield { scope: 'key', name: key, byTier: true };
  if (tenant !== null) yield { scope: 'tenant', name: tenantNamed(tenant, config) };
}
