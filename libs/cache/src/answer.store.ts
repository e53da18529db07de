import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { Answer } from '#core';
import { Fleet, Keys } from '#redis';

/** Redis must not evict, so what may go into it is capped. */
const LARGEST_ENTRY_BYTES = 2 ** 20;
const LOCAL_CHARACTERS = 64 * 2 ** 20;

export interface CachedAnswer {
  readonly modelId: string;
  /** In ms since 1970. */
  readonly storedAt: number;
  readonly answer: Answer;
  readonly dropped?: readonly string[];
}

/** Answers by fingerprint: in Redis, or in the process where none is configured. An outage is a miss. */
@Injectable()
export class AnswerStore {
  private readonly local = new LRUCache<string, string>({
    maxSize: LOCAL_CHARACTERS,
    sizeCalculation: (text) => text.length,
  });

  constructor(
    private readonly fleet: Fleet,
    private readonly keys: Keys,
  ) {}

  async get(fingerprint: string): Promise<CachedAnswer | undefined> {
    const key = this.keys.cache(fingerprint);
    const text = this.fleet.configured
      ? await this.fleet.call((redis) => redis.get(key))
      : this.local.get(key);
    return text ? (JSON.parse(text) as CachedAnswer) : undefined;
  }

  async set(fingerprint: string, cached: CachedAnswer, keepMs: number): Promise<void> {
    const { body } = cached.answer;
    if (body && body.length > LARGEST_ENTRY_BYTES) return;
    const text = JSON.stringify({
      ...cached,
      answer: { ...cached.answer, body: body?.toString() },
    });
    if (Buffer.byteLength(text) > LARGEST_ENTRY_BYTES) return;
    const key = this.keys.cache(fingerprint);
    if (this.fleet.configured) await this.fleet.call((redis) => redis.set(key, text, 'PX', keepMs));
    else this.local.set(key, text, { ttl: keepMs });
  }
}
