import { hash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { Model, Provider } from '#config';
import { Log } from '#core';
import { Fleet } from '#redis';
import { forwardingTo, type CallListener } from './call.js';
import type { Failure } from './failure.js';

const TOPIC = 'key-rest';
/** After a rate limit that names no wait. */
const COOL_DOWN_MS = 2000;
const LONGEST_REST_MS = 600_000;

/** Chooses among a provider's keys, and rests each alone. A replica that misses the news learns it with one call. */
@Injectable()
export class KeyRests implements OnModuleInit {
  private readonly rests = new LRUCache<string, true>({ max: 10_000, ttl: COOL_DOWN_MS });
  private readonly digests = new WeakMap<Provider, string[]>();
  private turn = 0;

  constructor(
    private readonly fleet: Fleet,
    private readonly log: Log,
  ) {}

  onModuleInit(): void {
    this.fleet.subscribe(TOPIC, (message) => {
      const [name, ttl] = JSON.parse(message) as [string, number];
      this.rests.set(name, true, { ttl });
    });
  }

  /** The place of a key. A conversation keeps to one, since its prompt cache and its reasoning are that account's. */
  choose(model: Model, conversation: string | undefined): number {
    const count = model.provider.apiKeys.length;
    const first = conversation === undefined ? this.turn++ : crc32(conversation);
    const places = Array.from({ length: count }, (_, step) => (first + step) % count);
    return places.reduce((best, place) =>
      this.leftMs(model, place) < this.leftMs(model, best) ? place : best,
    );
  }

  /** Only once no key is left does `listener` hear what would rest the model. */
  watch(model: Model, place: number, listener: CallListener): CallListener {
    return {
      ...forwardingTo(listener),
      onQuotaLow: (waitMs) => {
        if (!this.rest(model, place, 'model', waitMs)) listener.onQuotaLow(waitMs);
      },
      onFailure: (failure) => listener.onFailure(this.afterFailure(model, place, failure)),
    };
  }

  private afterFailure(model: Model, place: number, failure: Failure): Failure {
    const { keyScope, restMs, retryAfterMs, cause } = failure;
    if (!keyScope) return failure;
    const forMs = restMs ?? Math.max(retryAfterMs ?? 0, COOL_DOWN_MS);
    if (restMs && this.leftMs(model, place) === 0) {
      this.log.warn(
        { provider: model.provider.id, keyNumber: place + 1, cause, forMs },
        'key resting',
      );
    }
    return this.rest(model, place, keyScope, forMs) ? { ...failure, spentKey: place } : failure;
  }

  /** Says whether another key is left. */
  private rest(model: Model, place: number, scope: 'account' | 'model', forMs: number): boolean {
    const name = this.namesOf(model, place)[scope];
    const ttl = Math.ceil(Math.min(forMs, LONGEST_REST_MS));
    this.rests.set(name, true, { ttl });
    this.fleet.publish(TOPIC, JSON.stringify([name, ttl]));
    return model.provider.apiKeys.some((_, other) => this.leftMs(model, other) === 0);
  }

  private leftMs(model: Model, place: number): number {
    const names = Object.values(this.namesOf(model, place));
    return Math.max(0, ...names.map((name) => this.rests.getRemainingTTL(name)));
  }

  /** By a digest, so that a replaced key starts fresh, and no key goes through Redis. */
  private namesOf({ id, provider }: Model, place: number) {
    const digests = this.digests.getOrInsertComputed(provider, ({ apiKeys }) =>
      apiKeys.map((key) => hash('sha256', key).slice(0, 16)),
    );
    const account = `${provider.id} ${digests[place] ?? ''}`;
    return { account, model: `${account} ${id}` };
  }
}
