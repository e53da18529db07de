import type { Cluster, Redis } from 'ioredis';

export interface LuaScript {
  readonly source: string;
  readonly sha: string;
}

/** The topic of the hint that a key or a tenant has changed. */
export const REGISTRY_CHANGED = 'registry';

export type RedisClient = Redis | Cluster;

/**
 * The replica's link to the rest of the fleet. Without a `redis` config it is never up, and each
 * store keeps its state in the process.
 */
export abstract class Fleet {
  abstract readonly configured: boolean;
  /** Redis answers, and takes writes. */
  abstract readonly up: boolean;
  /** It is up, or only full, and so still serves reads and deletes. Otherwise every command gives undefined at once. */
  abstract readonly reachable: boolean;
  /** The last known count of live replicas, this one included. */
  abstract readonly replicas: number;

  /**
   * The script's reply, or undefined if Redis is down, missed the deadline or failed. Never rejects.
   * A missed deadline counts once for each of the `requests` that wait for this run.
   */
  abstract run(
    script: LuaScript,
    keys: readonly string[],
    args: readonly (string | number)[],
    requests?: number,
  ): Promise<unknown>;

  /** Any other command, under the same deadline and rules as `run`. */
  abstract call<T>(command: (client: RedisClient) => Promise<T>): Promise<T | undefined>;

  /** For megabytes: on a connection of its own, with a longer deadline whose miss does not take Redis down. */
  abstract callInBulk<T>(command: (client: RedisClient) => Promise<T>): Promise<T | undefined>;

  /** Commands leave together at the end of the event loop's pass. This sends them now. */
  abstract flush(): void;

  /** For a store that gathers work of its own: called first by each `flush`. */
  abstract onFlush(listener: () => void): void;

  /** A hint for the other replicas and this one. It may be lost. */
  abstract publish(topic: string, message: string): void;
  abstract subscribe(topic: string, listener: (message: string) => void): void;

  /** Called each time `up` changes. */
  abstract onChange(listener: (up: boolean) => void): void;

  /**
   * Called for each heartbeat that Redis answers, before `up` follows it. `isEmptied`: Redis has lost
   * everything since the one before.
   */
  abstract onBeat(listener: (isEmptied: boolean) => void): void;
}
