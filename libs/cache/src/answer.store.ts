import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { restoreParts, toStoredParts, type Answer, type Exchange } from '#core';
import { BulkTransfers, Fleet, Keys, loadScript, SMALL_VALUE_BYTES, StorageShares } from '#redis';

const GET_SMALL = loadScript(new URL('lua/get-small.lua', import.meta.url));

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
    private readonly shares: StorageShares,
    private readonly transfers: BulkTransfers,
  ) {}

  /** Throws a refusal if the caller has no room in the replica's memory for the answer. */
  async get(fingerprint: string, exchange: Exchange): Promise<CachedAnswer | undefined> {
    const key = this.keys.cache(fingerprint);
    const found = this.fleet.configured
      ? ((await this.fleet.run(GET_SMALL, [key], [SMALL_VALUE_BYTES])) as
          string | number | undefined)
      : this.local.get(key);
    if (!found) return undefined;
    exchange.bufferShare.takeOrThrow(typeof found === 'number' ? found : found.length);
    const text =
      typeof found === 'number'
        ? await this.transfers.move(exchange.caller, found, (redis) => redis.get(key))
        : found;
    if (!text) return undefined;
    const cached = JSON.parse(text) as CachedAnswer;
    restoreParts(cached.answer);
    return cached;
  }

  async set(
    fingerprint: string,
    { caller }: Exchange,
    cached: CachedAnswer,
    keepMs: number,
  ): Promise<void> {
    const { body, parts } = cached.answer;
    if (body && body.length > LARGEST_ENTRY_BYTES) return;
    const text = JSON.stringify({
      ...cached,
      answer: { ...cached.answer, parts: toStoredParts(parts), body: body?.toString() },
    });
    const bytes = Buffer.byteLength(text);
    if (bytes > LARGEST_ENTRY_BYTES) return;
    const key = this.keys.cache(fingerprint);
    if (!this.fleet.configured) {
      this.local.set(key, text, { ttl: keepMs });
    } else if (
      await this.shares.reserve({ holder: caller, names: [key], evictable: true }, bytes, keepMs)
    ) {
      await this.transfers.move(caller, bytes, (redis) => redis.set(key, text, 'PX', keepMs));
    }
  }
}
