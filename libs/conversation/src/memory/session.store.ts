import { LRUCache } from 'lru-cache';
import { loadScript, type Fleet } from '#redis';
import { idOf } from './entry.js';

/** Each method gives undefined when the store cannot be reached. */
export abstract class SessionStore {
  abstract load(key: string): Promise<string[] | undefined>;
  /** Gives the number of entries. */
  abstract append(
    key: string,
    entry: string,
    dropIds: readonly string[],
    ttlMs: number,
  ): Promise<number | undefined>;
  /** Gives the number of sessions deleted. */
  abstract delete(key: string): Promise<number | undefined>;
}

const APPEND = loadScript(new URL('lua/append.lua', import.meta.url));

export class RedisSessionStore implements SessionStore {
  constructor(private readonly fleet: Fleet) {}

  load(key: string): Promise<string[] | undefined> {
    return this.fleet.call((redis) => redis.lrange(key, 0, -1));
  }

  append(
    key: string,
    entry: string,
    dropIds: readonly string[],
    ttlMs: number,
  ): Promise<number | undefined> {
    return this.fleet.run(APPEND, [key], [entry, ttlMs, ...dropIds]) as Promise<number | undefined>;
  }

  delete(key: string): Promise<number | undefined> {
    return this.fleet.call((redis) => redis.del(key));
  }
}

const LOCAL_CHARACTERS = 128 * 2 ** 20;

/** For one replica without Redis. The least recently used sessions make room for new ones. */
export class LocalSessionStore implements SessionStore {
  private readonly sessions = new LRUCache<string, string[]>({
    maxSize: LOCAL_CHARACTERS,
    sizeCalculation: (entries, key) =>
      entries.reduce((size, entry) => size + entry.length, key.length),
  });

  load(key: string): Promise<string[]> {
    return Promise.resolve(this.sessions.get(key) ?? []);
  }

  append(key: string, entry: string, dropIds: readonly string[], ttlMs: number): Promise<number> {
    const entries = [...(this.sessions.get(key) ?? []), entry];
    const kept = entries.filter((text) => !dropIds.includes(idOf(text)));
    this.sessions.set(key, kept, { ttl: ttlMs });
    return Promise.resolve(kept.length);
  }

  delete(key: string): Promise<number> {
    return Promise.resolve(
      Number(this.sessions.get(key) !== undefined && this.sessions.delete(key)),
    );
  }
}
