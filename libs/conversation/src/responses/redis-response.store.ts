import type { Config } from '#config';
import type { Holder } from '#core';
import type { BulkTransfers, Fleet, Keys, StorageShares } from '#redis';
import {
  bytesOfValues,
  RESPONSES_PORTION,
  type ResponseStore,
  type Value,
} from './response.store.js';

/** Each key gets a command of its own, since on a Cluster they are on different servers. */
export class RedisResponseStore implements ResponseStore {
  constructor(
    private readonly fleet: Fleet,
    private readonly keys: Keys,
    private readonly shares: StorageShares,
    private readonly transfers: BulkTransfers,
  ) {}

  async read(names: readonly string[], holder: Holder, beforeReading: (bytes: number) => void) {
    const keys = names.map((name) => this.keys.response(name));
    const sizes = await this.fleet.call((redis) =>
      Promise.all(keys.map((key) => redis.strlen(key))),
    );
    if (!sizes) return undefined;
    const bytes = sizes.reduce((sum, size) => sum + size, 0);
    if (bytes === 0) return [];
    beforeReading(bytes);
    const texts = await this.transfers.move(holder, bytes, (redis) =>
      Promise.all(keys.map((key) => redis.get(key))),
    );
    return texts?.map((text) => text ?? undefined);
  }

  async write(
    values: readonly [Value, ...Value[]],
    holder: Holder,
    config: Config,
  ): Promise<boolean> {
    return (await this.reserve(values, holder, config)) && this.set(values, holder, config);
  }

  async keep(value: Value, holder: Holder, config: Config): Promise<boolean> {
    if (!(await this.reserve([value], holder, config))) return false;
    const key = this.keys.response(value.name);
    const isThere = await this.fleet.call((redis) => redis.pexpire(key, config.memory.ttlMs));
    return isThere === 1 || this.set([value], holder, config);
  }

  async delete(names: readonly [string, ...string[]], holder: Holder): Promise<boolean> {
    const deleted = await this.fleet.call((redis) =>
      Promise.all(names.map((name) => redis.unlink(this.keys.response(name)))),
    );
    if (deleted) await this.shares.release({ holder, names: [this.keys.response(names[0])] });
    return deleted !== undefined;
  }

  private async reserve(
    values: readonly [Value, ...Value[]],
    holder: Holder,
    { memory }: Config,
  ): Promise<boolean> {
    const item = {
      holder,
      names: [this.keys.response(values[0].name)],
      portion: RESPONSES_PORTION,
    } as const;
    return (await this.shares.reserve(item, bytesOfValues(values), memory.ttlMs)) !== undefined;
  }

  private async set(
    values: readonly Value[],
    holder: Holder,
    { memory }: Config,
  ): Promise<boolean> {
    const replies = await this.transfers.move(holder, bytesOfValues(values), (redis) =>
      Promise.all(
        values.map(({ name, json }) =>
          redis.set(this.keys.response(name), json, 'PX', memory.ttlMs),
        ),
      ),
    );
    return replies !== undefined;
  }
}
