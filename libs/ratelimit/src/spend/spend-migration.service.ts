import { readFileSync } from 'node:fs';
import { Injectable } from '@nestjs/common';
import type { Caller } from '#core';
import { Fleet, Keys } from '#redis';
import { periodAt } from '../calendar.js';
import type { Meter } from '../meter.js';
import { SPEND_KEPT_MS } from '../store/redis-limit.store.js';

const CLAIM_SPEND = readFileSync(new URL('lua/claim-spend.lua', import.meta.url), 'utf8');

/** Format v1 counted a user's spend without the tenant. The first to come with that user's id keeps it. */
@Injectable()
export class SpendMigration {
  constructor(
    private readonly fleet: Fleet,
    private readonly keys: Keys,
  ) {}

  /** False if Redis did not answer, so that it has to be tried again. */
  async claim({ userId }: Caller, meters: readonly Meter[]): Promise<boolean> {
    const claims = meters.flatMap(({ scope, key, period }) => {
      if (scope !== 'user' || !period || !this.fleet.configured) return [];
      const { name } = periodAt(period.unit, period.endsAt - 1);
      const former = this.keys.limit(`spend:${name}`, 'user', userId);
      const claimed = this.keys.limit(`claimed:${name}`, 'user', userId);
      // By its source: a second try after NOSCRIPT would come behind the admission that needs it.
      return this.fleet.call((redis) =>
        redis.eval(CLAIM_SPEND, 3, former, claimed, key, SPEND_KEPT_MS[period.unit]),
      );
    });
    return !(await Promise.all(claims)).includes(undefined);
  }
}
