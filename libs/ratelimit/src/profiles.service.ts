import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { ApiKey, Config, Model, Priority } from '#config';
import type { Exchange } from '#core';
import { Keys } from '#redis';
import { periodAt } from './calendar.js';
import { metersOf, type Meter, type Subject } from './meter.js';
import { SpendMigration } from './spend/spend-migration.service.js';
import { globalSubject, isCapped, subjectOfModel, subjectsOfCaller } from './subjects.js';
import { claimOne, countsCalls, Ticket } from './ticket.js';

export interface MeterSet {
  readonly meters: readonly Meter[];
  /** Set when every request claims the same, because no meter counts tokens or money. */
  readonly ticket?: Ticket;
}

/** Everything about a caller's limits that does not depend on the request. */
export interface Profile extends MeterSet {
  readonly tier?: string;
  readonly key?: ApiKey;
  /** Its subjects whose spend no admission counts. */
  readonly uncapped: readonly Subject[];
  readonly priority: Priority;
  readonly maxWaitMs?: number;
}

interface Cache {
  /** Midnight, when the meters of spend change. */
  readonly endsAt: number;
  readonly callers: LRUCache<string, Profile>;
  readonly models: Record<Priority, WeakMap<Model, MeterSet>>;
}

const MOST_PROFILES = 10_000;

/** Works out each caller's meters once, which spares every later request the hashing and encoding. */
@Injectable()
export class Profiles {
  private readonly caches = new WeakMap<Config, Cache>();

  constructor(
    private readonly keys: Keys,
    private readonly migration: SpendMigration,
  ) {}

  ofCaller({ caller, config }: Exchange): Profile {
    const { callers } = this.cacheOf(config);
    const { id, tier, key } = caller;
    const known = callers.get(id);
    if (known && known.tier === tier && known.key === key) return known;

    const own = subjectsOfCaller(caller, config);
    const priority = own.some(({ limits }) => limits.priority === 'low') ? 'low' : 'normal';
    const maxWaitMs = own.find(({ limits }) => limits.maxWaitMs !== undefined)?.limits.maxWaitMs;
    const subjects = [...own, globalSubject(config)];
    const { meters, ticket } = this.meterSetOf(subjects, priority);
    const uncapped = subjects.filter((subject) => !isCapped(subject));
    const profile: Profile = { meters, ticket, tier, key, uncapped, priority, maxWaitMs };
    callers.set(id, profile);
    void this.migration.claim(caller, meters).then((done) => done || callers.delete(id));
    return profile;
  }

  ofModel(model: Model, priority: Priority, config: Config): MeterSet {
    const models = this.cacheOf(config).models[priority];
    return models.getOrInsertComputed(model, () =>
      this.meterSetOf([subjectOfModel(model)], priority),
    );
  }

  private meterSetOf(subjects: readonly Subject[], priority: Priority): MeterSet {
    const now = Date.now();
    const meters = subjects.flatMap((subject) => metersOf(subject, this.keys, priority, now));
    const ticket = meters.every(countsCalls) ? new Ticket(meters.map(claimOne)) : undefined;
    return { meters, ticket };
  }

  private cacheOf(config: Config): Cache {
    const now = Date.now();
    const known = this.caches.get(config);
    if (known && now < known.endsAt) return known;
    const cache: Cache = {
      endsAt: periodAt('day', now).endsAt,
      callers: new LRUCache({ max: MOST_PROFILES }),
      models: { low: new WeakMap(), normal: new WeakMap() },
    };
    this.caches.set(config, cache);
    return cache;
  }
}
