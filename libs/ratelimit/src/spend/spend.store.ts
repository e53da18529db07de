import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Fleet, Keys, loadScript, scanKeys } from '#redis';
import { periodAt } from '../calendar.js';
import { SPEND_KEPT_MS } from '../store/redis-limit.store.js';

/** Few enough that one script keeps Redis from admitting for about a millisecond. */
export const METERS_A_RUN = 200;

/** Nano-dollars, for the spend meter with this key. */
export type Amount = readonly [key: string, nanos: number];
export type Reading = readonly [key: string, nanos: number, readAt: number];

const script = (name: string) => loadScript(new URL(`lua/${name}.lua`, import.meta.url));
const ADD = script('add-spend');
const RESTORE = script('restore-spend');
const RAISE = script('raise-spend');
const DAY_METER = /^[^{]*\{limits\}:spend:\d+-\d+-/;

/** Spend meters, apart from admissions. Each method gives undefined if Redis did not answer. */
@Injectable()
export class SpendStore {
  private readonly writerKey: string;

  constructor(
    private readonly fleet: Fleet,
    private readonly keys: Keys,
  ) {
    this.writerKey = keys.spendWriter(randomUUID());
  }

  /** `batch` counts up from 1, and one may be sent again. Gives the new levels, as does `restore`. */
  add(batch: number, amounts: readonly Amount[]) {
    const keys = [this.writerKey, ...amounts.map(([key]) => key)];
    const reply = this.fleet.run(ADD, keys, [batch, ...argsOf(amounts)]);
    return reply as Promise<number[] | undefined>;
  }

  restore(readings: readonly Reading[]) {
    const keys = [this.keys.restoredSpend(), ...readings.map(([key]) => key)];
    // By its source: a second try after NOSCRIPT would come behind the admissions that need it.
    const reply = this.fleet.call((redis) =>
      redis.eval(RESTORE.source, keys.length, ...keys, ...argsOf(readings)),
    );
    return reply as Promise<number[] | undefined>;
  }

  raise(amounts: readonly Amount[]): Promise<unknown> {
    const keys = amounts.map(([key]) => key);
    return this.fleet.run(RAISE, keys, argsOf(amounts));
  }

  async read(keys: readonly string[]): Promise<number[] | undefined> {
    return (await this.fleet.call((redis) => redis.mget(...keys)))?.map(Number);
  }

  keysOfThisMonth(): Promise<string[] | undefined> {
    return scanKeys(this.fleet, this.keys.spendPattern(periodAt('month', Date.now()).name));
  }
}

function argsOf(meters: readonly (Amount | Reading)[]): number[] {
  return meters.flatMap(([key, ...figures]) => [
    ...figures,
    SPEND_KEPT_MS[DAY_METER.test(key) ? 'day' : 'month'],
  ]);
}
