import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { inRuns, Log, oneAtATime } from '#core';
import { Fleet } from '#redis';
import { periodAt, PERIODS } from '../calendar.js';
import { isHeadroom, type Meter } from '../meter.js';
import { METERS_A_RUN, SpendStore, type Reading } from './spend.store.js';

const MOST_USER_METERS = 100_000;
const MOST_OTHER_METERS = 400_000;
const USER_METER = /\}:spend:[\d-]+:user:/;
/** What a replica has not seen being spent, it learns by reading everything this often. */
const READ_ALL_MS = 300_000;

/** The last known level of each spend meter, kept so that it can be put back into an emptied Redis. */
@Injectable()
export class SpendCopy implements OnModuleInit, OnModuleDestroy {
  /** Users are kept apart, so that no crowd can push a tenant's budget out. */
  private readonly users = shelfOf(MOST_USER_METERS);
  private readonly others = shelfOf(MOST_OTHER_METERS);
  /** Read since the last heartbeat, so perhaps from a Redis that was flushed meanwhile. */
  private readonly recent = new Map<string, Reading>();
  private readonly unrestored: Reading[][] = [];
  private readonly restore = oneAtATime(() => this.restoreAll());
  private timer?: NodeJS.Timeout;
  private hasReadAll = false;

  constructor(
    private readonly fleet: Fleet,
    private readonly store: SpendStore,
    private readonly log: Log,
  ) {}

  onModuleInit(): void {
    if (!this.fleet.configured) return;
    this.fleet.onBeat((isEmptied) => this.afterBeat(isEmptied));
    this.fleet.onChange((up) => {
      if (!up) this.keepRecent();
    });
    this.timer = setInterval(() => void this.readAll(), READ_ALL_MS).unref();
    void this.readAll();
  }

  onModuleDestroy(): void {
    clearInterval(this.timer);
  }

  noteLevels(of: readonly { readonly meter: Meter }[], levels: readonly number[]): void {
    levels.forEach((level, index) => {
      const meter = of[index]?.meter;
      if (meter?.limit === 'spend' && !isHeadroom(meter)) this.note(meter.key, level);
    });
  }

  note(key: string, nanos: number): void {
    this.recent.set(key, [key, nanos, Date.now()]);
  }

  private afterBeat(isEmptied: boolean): void {
    this.keepRecent(isEmptied);
    if (isEmptied) this.setAsideForRestoring();
    if (this.unrestored.length > 0) void this.restore();
    else if (!this.hasReadAll) queueMicrotask(() => void this.readAll());
  }

  private keepRecent(onlyIfHigher = false): void {
    for (const [key, reading] of this.recent) {
      const shelf = USER_METER.test(key) ? this.users : this.others;
      if (!onlyIfHigher || reading[1] > (shelf.peek(key)?.[1] ?? 0)) shelf.set(key, reading);
    }
    this.recent.clear();
  }

  /** The most recently used go first. */
  private setAsideForRestoring(): void {
    const periods = PERIODS.map((unit) => `}:spend:${periodAt(unit, Date.now()).name}:`);
    const readings = [...this.others.values(), ...this.users.values()].filter(
      ([key, nanos]) => nanos > 0 && periods.some((period) => key.includes(period)),
    );
    this.unrestored.push(...inRuns(readings, METERS_A_RUN));
    this.log.warn({ meters: readings.length }, 'redis is empty: restoring spend');
  }

  private async restoreAll(): Promise<void> {
    for (let run = this.unrestored[0]; run; run = this.unrestored[0]) {
      const levels = await this.store.restore(run);
      if (!levels) return;
      this.unrestored.shift();
      run.forEach(([key], index) => this.note(key, levels[index] ?? 0));
    }
  }

  private async readAll(): Promise<void> {
    this.hasReadAll = true;
    const keys = await this.store.keysOfThisMonth();
    if (!keys) this.hasReadAll = false;
    for (const run of inRuns(keys ?? [], METERS_A_RUN)) {
      const levels = await this.store.read(run);
      run.forEach((key, index) => levels?.[index] && this.note(key, levels[index]));
    }
  }
}

/** By size and not by `max`, for which the cache would take all its room at once. */
function shelfOf(most: number): LRUCache<string, Reading> {
  return new LRUCache({ maxSize: most, sizeCalculation: () => 1 });
}
