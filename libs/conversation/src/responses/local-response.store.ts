import { LRUCache } from 'lru-cache';
import type { Config } from '#config';
import { keyShareOf, Shares, STORAGE_SHARE, type Holder } from '#core';
import { bytesOfValues, type ResponseStore, type Value } from './response.store.js';

const CAPACITY_BYTES = 128 * 2 ** 20;

/** For one replica without Redis. As there, nothing is dropped to make room. */
export class LocalResponseStore implements ResponseStore {
  private readonly shares = new Shares();
  private readonly values = new LRUCache<string, { text: string; holder: Holder; bytes: number }>({
    ttl: 1,
    ttlAutopurge: true,
    dispose: ({ holder, bytes }) => this.shares.add(holder, -bytes),
  });

  read(names: readonly string[], _holder: Holder, beforeReading: (bytes: number) => void) {
    const found = names.map((name) => this.values.get(name));
    beforeReading(found.reduce((sum, value) => sum + (value?.bytes ?? 0), 0));
    return Promise.resolve(found.map((value) => value?.text));
  }

  write(
    values: readonly Value[],
    { id, userId, credentialId }: Holder,
    config: Config,
  ): Promise<boolean> {
    const holder = { id, userId, credentialId };
    const room = this.shares.roomFor(holder, CAPACITY_BYTES, keyShareOf(config, STORAGE_SHARE));
    const added = values.filter(({ name }) => !this.values.has(name));
    if (bytesOfValues(added) > Math.max(0, room)) return Promise.resolve(false);
    for (const value of values) {
      const bytes = bytesOfValues([value]);
      this.values.set(
        value.name,
        { text: value.json.toString(), holder, bytes },
        { ttl: config.memory.ttlMs },
      );
      this.shares.add(holder, bytes);
    }
    return Promise.resolve(true);
  }

  keep(value: Value, holder: Holder, config: Config): Promise<boolean> {
    return this.write([value], holder, config);
  }

  delete(names: readonly string[]): Promise<boolean> {
    for (const name of names) this.values.delete(name);
    return Promise.resolve(true);
  }
}
