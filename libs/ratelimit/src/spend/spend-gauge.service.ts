import { Injectable } from '@nestjs/common';
import { LiveConfig, type ApiKey, type SpendCap } from '#config';
import type { Refusal } from '#core';
import { Keys } from '#redis';
import { Limiter } from '../limiter.service.js';
import { isBudget, metersOf } from '../meter.js';
import { isCapped, namedSubjects, subjectsOfKey } from '../subjects.js';

export interface SpendRatio {
  readonly scope: Refusal['scope'];
  readonly name: string;
  readonly period: SpendCap['period'];
  /** Of the cap, with the reservations of running calls. It can pass 1. */
  readonly ratio: number;
}

const MOST_STORED_KEYS = 1000;

@Injectable()
export class SpendGauge {
  constructor(
    private readonly config: LiveConfig,
    private readonly keys: Keys,
    private readonly limiter: Limiter,
  ) {}

  /** For each cap of a key, tenant, model or global. Users are too many for a metric. */
  async spendRatios(storedKeys: Iterable<ApiKey> = []): Promise<SpendRatio[]> {
    const config = this.config.current;
    const stored = Iterator.from(storedKeys)
      .flatMap((key) => subjectsOfKey(key, config))
      .filter(isCapped)
      .take(MOST_STORED_KEYS);
    const caps = [...namedSubjects(config), ...stored].flatMap((subject) =>
      metersOf(subject, this.keys, 'normal', Date.now()).flatMap((meter) =>
        meter.period && isBudget(meter)
          ? { meter, scope: subject.scope, name: subject.name, period: meter.period.unit }
          : [],
      ),
    );
    if (caps.length === 0) return [];
    const { levels: spent } = await this.limiter.readLevels(caps.map(({ meter }) => meter));

    // A key may be capped both by its own limits and by its tier's: the fuller one counts.
    const fullest = new Map<string, SpendRatio>();
    caps.forEach(({ meter, ...labels }, index) => {
      const ratio = meter.capacity > 0 ? (spent[index] ?? 0) / meter.capacity : 1;
      const series = JSON.stringify(labels);
      if (ratio >= (fullest.get(series)?.ratio ?? 0)) fullest.set(series, { ...labels, ratio });
    });
    return [...fullest.values()];
  }
}
