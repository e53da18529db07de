import { Injectable } from '@nestjs/common';
import { LiveConfig, type Model } from '#config';
import { oneAtATime, type AttemptRecord, type Exchange } from '#core';
import { Fleet, Keys, REGISTRY_CHANGED } from '#redis';
import { periodAt, PERIODS } from '../calendar.js';
import { DailyNames } from '../daily-names.js';
import { Limiter } from '../limiter.service.js';
import { keyOf, UNCAPPED, type Subject } from '../meter.js';
import { isCapped, subjectOfModel } from '../subjects.js';
import { SpendCopy } from './spend-copy.service.js';
import { METERS_A_RUN, SpendStore, type Amount } from './spend.store.js';

/** Of users, and of tenants that are not listed. */
const MOST_UNLISTED = 10_000;
const MOST_UNLISTED_OF_A_KEY = 5000;

interface Spent {
  readonly subject: Subject;
  nanos: number;
}

/** Counts the spend of subjects that have no cap, so that a first cap finds it. No request waits for this. */
@Injectable()
export class UncappedSpend {
  /** Gives false if some of it could not be written. */
  readonly flush = oneAtATime(() => this.write());
  private today = periodAt('day', Date.now());
  private readonly unlisted = new DailyNames(MOST_UNLISTED, MOST_UNLISTED_OF_A_KEY);
  /** Today's, by scope and then by name. */
  private readonly spent = new Map<string, Map<string, Spent>>();
  private readonly modelSubjects = new WeakMap<Model, Subject>();
  /** By the meter's key. */
  private readonly unwritten = new Map<string, number>();
  /** Sent, but not known to have arrived. */
  private batch?: readonly Amount[];
  private batches = 0;

  constructor(
    private readonly fleet: Fleet,
    private readonly keys: Keys,
    config: LiveConfig,
    private readonly store: SpendStore,
    private readonly copy: SpendCopy,
    private readonly limiter: Limiter,
  ) {
    // Either may have brought a cap.
    config.onChange(() => void this.flush());
    fleet.subscribe(REGISTRY_CHANGED, () => void this.flush());
  }

  /** `uncapped` are the caller's subjects without a cap. */
  record(exchange: Exchange, uncapped: readonly Subject[], attempt: AttemptRecord): void {
    const { model, costNanos } = attempt;
    if (costNanos === 0) return;
    if (Date.now() >= this.today.endsAt) this.startDay();
    const ofModel = this.modelSubjects.getOrInsertComputed(model, subjectOfModel);
    if (!isCapped(ofModel)) this.add(ofModel, costNanos);
    for (const subject of uncapped) {
      if (this.isCounted(subject, exchange)) this.add(subject, costNanos);
    }
  }

  private isCounted({ scope, name }: Subject, { caller, config }: Exchange): boolean {
    const isListed =
      scope === 'tenant'
        ? name === caller.key?.tenant || config.tenants.has(name)
        : scope !== 'user';
    return isListed || this.unlisted.admit(name, caller.key?.name);
  }

  private add(subject: Subject, nanos: number): void {
    const byName = this.spent.getOrInsertComputed(subject.byTier ? 'tier' : subject.scope, newMap);
    const spent = byName.get(subject.name);
    if (spent) spent.nanos += nanos;
    else byName.set(subject.name, { subject, nanos });
  }

  private startDay(): void {
    this.chargeMeters();
    this.today = periodAt('day', Date.now());
    this.unlisted.clear();
  }

  private chargeMeters(): void {
    const kinds = PERIODS.map((unit) => `spend:${periodAt(unit, this.today.endsAt - 1).name}`);
    for (const { subject, nanos } of this.spent.values().flatMap((byName) => byName.values())) {
      for (const kind of kinds) this.charge(subject, keyOf(subject, kind, this.keys), nanos);
    }
    this.spent.clear();
  }

  private charge({ scope, name }: Subject, key: string, amount: number): void {
    if (this.fleet.configured) {
      this.unwritten.set(key, (this.unwritten.get(key) ?? 0) + amount);
      return;
    }
    const meter = { scope, name, key, limit: 'spend', capacity: UNCAPPED, drainPerMs: 0 } as const;
    this.limiter.chargeAlone({ meter, amount });
  }

  private async write(): Promise<boolean> {
    this.chargeMeters();
    while (this.fleet.up && (this.batch ?? this.unwritten.size > 0)) {
      const batch = (this.batch ??= this.nextBatch());
      const levels = await this.store.add(this.batches, batch);
      if (!levels) break;
      this.batch = undefined;
      batch.forEach(([key], index) => this.copy.note(key, levels[index] ?? 0));
    }
    return !this.batch && this.unwritten.size === 0;
  }

  private nextBatch(): Amount[] {
    const batch = this.unwritten.entries().take(METERS_A_RUN).toArray();
    for (const [key] of batch) this.unwritten.delete(key);
    this.batches++;
    return batch;
  }
}

function newMap(): Map<string, Spent> {
  return new Map();
}
