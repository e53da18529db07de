import { Injectable } from '@nestjs/common';
import { LiveConfig } from '#config';
import { isUser, keyShareOf, SHARE, STORAGE_SHARE, type Holder } from '#core';
import { Fleet, type LuaScript } from './fleet.js';
import { Keys, shortDigestOf } from './keys.js';
import { loadScript, nestScript } from './lua-script.js';
import { readMemoryInfo, type MemoryInfo } from './memory-info.js';

const lua = (name: string) => new URL(`lua/${name}.lua`, import.meta.url);
const LOCATE = loadScript(lua('storage'), lua('locate'));
const RESERVE = loadScript(lua('storage'), lua('reserve'));

/** Of `maxmemory`. The rest is for limits, spend and breakers, and for Redis's own overhead. */
const SHARE_OF_MAXMEMORY = 0.6;
const CAPACITY_WITHOUT_MAXMEMORY = 2 ** 30;
/** Whatever has filled Redis this far, nothing that grows with traffic is added. */
const CROWDED_SHARE = 0.9;
const MEMORY_INFO_MS = 1000;
/** What Redis spends on a value beyond its text, with its place in the index. */
const OVERHEAD_BYTES = 700;
/** A value is written after its place is reserved, and must never outlast the record of its owner. */
const GRACE_MS = 10_000;

/** A session, a stored response or a cached answer. */
export interface Item {
  readonly holder: Holder;
  /** Its Redis key. With two, the second is for a holder who finds the first taken. */
  readonly names: readonly [string] | readonly [string, string];
  /** It is dropped when its own key needs the room. */
  readonly evictable?: true;
  /** It is refused once its key holds this much of its share. Unset: all of it. */
  readonly portion?: number;
}

export interface Location {
  readonly name: string;
  /** Unset for a value that the index does not know. */
  readonly bytes?: number;
  /** The `ValueStep`'s reply. Unset where it gave none, or could not be run. */
  readonly reply?: unknown;
}

/**
 * A script that acts on a small value in the same round trip as the index. In a Cluster the value is
 * on another server, so there it is not run.
 */
export interface ValueStep {
  readonly script: LuaScript;
  readonly args: readonly (string | number)[];
}

export const afterLocating = (script: LuaScript) => nestScript(LOCATE, script);
export const afterReserving = (script: LuaScript) => nestScript(RESERVE, script);

/** Gives each key a share of Redis for what grows with traffic. Each method gives undefined if Redis does not answer. */
@Injectable()
export class StorageShares {
  private memory?: Promise<MemoryInfo[] | undefined>;
  private memoryReadAt = 0;
  private readonly index: readonly string[];
  private readonly isCluster: boolean;

  constructor(
    private readonly fleet: Fleet,
    keys: Keys,
    private readonly config: LiveConfig,
  ) {
    this.index = keys.storageIndex();
    this.isCluster = config.current.redis?.cluster !== undefined;
  }

  locate(item: Item, step?: ValueStep): Promise<Location | undefined> {
    return this.find(item, false, step);
  }

  /** For a value that is being deleted. */
  async release(item: Item): Promise<void> {
    await this.find(item, true);
  }

  /** Gives where to write, or undefined too if the share has no room for the value to grow. */
  async reserve(
    item: Item,
    bytes: number,
    keepMs: number,
    step?: ValueStep,
  ): Promise<Location | undefined> {
    const capacity = this.fleet.up ? await this.capacity() : undefined;
    if (capacity === undefined) return undefined;
    const ofKey = keyShareOf(this.config.current, STORAGE_SHARE) * (item.portion ?? 1);
    const ofUser = isUser(item.holder) ? SHARE : undefined;
    return this.set(item, bytes, keepMs, { capacity, ofKey, ofUser }, step);
  }

  /** For a value that is there already, whatever the room. */
  record(item: Item, bytes: number, keepMs: number): Promise<Location | undefined> {
    return this.set(item, bytes, keepMs, undefined);
  }

  private async find(
    item: Item,
    release: boolean,
    step?: ValueStep,
  ): Promise<Location | undefined> {
    const found = await this.run(LOCATE, item, { release }, step);
    if (!found) return undefined;
    const [name, bytes, reply] = found;
    return {
      name,
      bytes: bytes < 0 ? undefined : bytes - OVERHEAD_BYTES,
      reply: reply ?? undefined,
    };
  }

  private async set(
    item: Item,
    bytes: number,
    keepMs: number,
    share: object | undefined,
    step?: ValueStep,
  ): Promise<Location | undefined> {
    const request = {
      bytes: bytes + OVERHEAD_BYTES,
      keepMs: keepMs + GRACE_MS,
      evictable: item.evictable,
      share,
    };
    for (;;) {
      const reserved = await this.run(RESERVE, item, request, step);
      if (!reserved) return undefined;
      const [name, result, reply, ...evicted] = reserved;
      await Promise.all(evicted.map((key) => this.fleet.call((redis) => redis.unlink(key))));
      if (result >= 0) return result > 0 ? { name, bytes, reply: reply ?? undefined } : undefined;
    }
  }

  private run(script: LuaScript, { holder, names }: Item, more: object, step?: ValueStep) {
    const request = JSON.stringify({
      key: shortDigestOf(holder.credentialId),
      caller: shortDigestOf(holder.id),
      names,
      ...more,
    });
    const reply =
      step && !this.isCluster
        ? this.fleet.run(step.script, [...this.index, ...names], [request, ...step.args])
        : this.fleet.run(script, this.index, [request]);
    return reply as Promise<[string, number, unknown, ...string[]] | undefined>;
  }

  /** The bytes for all that is stored, or 0 while Redis is nearly full. */
  async capacity(): Promise<number | undefined> {
    if (!this.memory || performance.now() - this.memoryReadAt > MEMORY_INFO_MS) {
      this.memoryReadAt = performance.now();
      this.memory = this.fleet.call(readMemoryInfo);
    }
    const primaries = await this.memory;
    if (!primaries) return (this.memory = undefined);
    if (primaries.some(({ usedShare }) => usedShare > CROWDED_SHARE)) return 0;
    const maxBytes = primaries.reduce((sum, primary) => sum + primary.maxBytes, 0);
    return (
      this.config.current.redis?.maxStoredBytes ??
      (maxBytes * SHARE_OF_MAXMEMORY || CAPACITY_WITHOUT_MAXMEMORY)
    );
  }
}
