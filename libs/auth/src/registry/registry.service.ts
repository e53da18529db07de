import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { LiveConfig } from '#config';
import { Log, oneAtATime, unavailable, type GatewayError } from '#core';
import { Fleet, Keys, REGISTRY_CHANGED } from '#redis';
import { encodeEntry, idOf, versionOf, type Entry, type VersionedEntry } from './entries.js';
import { RegistryCopy } from './registry-copy.js';
import { READER_LEASE_MS, RegistryStore, type Changes, type Write } from './registry.store.js';

/** Pub/sub can lose a hint, so the changes are also asked for this often. */
const POLL_MS = 400;
/** If a repair did not help, it must not be repeated at every poll. */
const REPAIR_PAUSE_MS = 10_000;

/**
 * The keys, tenants and revocations that were made at run time. Every replica holds all of them, so
 * no request asks Redis, they hold through an outage, and any replica can put them back.
 */
@Injectable()
export class Registry implements OnModuleInit, OnModuleDestroy {
  readonly copy = new RegistryCopy();
  /** False until Redis has been read once. */
  isLoaded: boolean;
  /** Brings the copy up to date. Gives how far the slowest replica has read, or undefined if Redis did not answer. */
  readonly sync = oneAtATime(() => this.catchUp());
  private readonly store: RegistryStore;
  private cursor = 0;
  private adoptedVersion = 0;
  private repairPausedUntil = 0;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly fleet: Fleet,
    keys: Keys,
    private readonly config: LiveConfig,
    private readonly log: Log,
  ) {
    this.store = new RegistryStore(fleet, keys);
    this.isLoaded = !fleet.configured;
  }

  async onModuleInit(): Promise<void> {
    if (!this.fleet.configured) return;
    const sync = () => void this.sync();
    this.fleet.subscribe(REGISTRY_CHANGED, sync);
    this.fleet.onChange(sync);
    this.timer = setInterval(sync, POLL_MS).unref();
    await this.sync();
  }

  onModuleDestroy(): void {
    clearInterval(this.timer);
  }

  /**
   * Stores the entry that `plan` makes from the copy, and resolves once every replica has it. `plan`
   * is run again if another change to that entry came first.
   */
  async change<Planned extends Entry>(plan: () => Planned): Promise<Planned> {
    for (;;) {
      await this.syncOrThrow();
      const entry = plan();
      if ((await this.write([this.nextVersionOf(entry)])) > 0) return entry;
    }
  }

  /** Takes each entry that is newer than the fleet's, and gives their count. */
  async import(entries: readonly VersionedEntry[]): Promise<number> {
    await this.syncOrThrow();
    return this.write(entries.map((one) => [idOf(one.entry), encodeEntry(one), one.version - 1]));
  }

  /** For while Redis is down. The other replicas get the entry once it is back. */
  changeHere(entry: Entry): void {
    const [id, text] = this.nextVersionOf(entry);
    this.copy.merge(id, text);
  }

  async syncOrThrow(): Promise<void> {
    if (!this.fleet.configured || (await this.sync()) !== undefined) return;
    throw redisDown('Redis did not answer, so nothing was done.');
  }

  private nextVersionOf(entry: Entry): Write {
    const id = idOf(entry);
    const basis = versionOf(this.copy.texts.get(id));
    return [id, encodeEntry({ version: Math.max(basis + 1, Date.now()), entry }), basis];
  }

  private async write(writes: readonly Write[]): Promise<number> {
    const result = this.fleet.configured ? await this.store.write(writes) : this.writeAlone(writes);
    if (!result) throw redisDown('Redis did not answer, so the change may or may not be made.');
    if (result.written === 0) return 0;
    this.fleet.publish(REGISTRY_CHANGED, '');
    const deadline = performance.now() + READER_LEASE_MS;
    for (let pauseMs = 1; performance.now() < deadline; pauseMs = Math.min(2 * pauseMs, 50)) {
      if (((await this.sync()) ?? Infinity) >= result.cursor) break;
      await sleep(pauseMs);
    }
    return result.written;
  }

  private writeAlone(writes: readonly Write[]) {
    const written = writes.filter(([id, text]) => this.copy.merge(id, text)).length;
    this.adoptSettings();
    return { written, cursor: 0 };
  }

  private async catchUp(): Promise<number | undefined> {
    let end = await this.readToEnd();
    const differs = () => end !== undefined && end.checksum !== this.copy.checksum;
    if (differs() && performance.now() >= this.repairPausedUntil) {
      end = await this.repair();
      if (differs()) this.repairPausedUntil = performance.now() + REPAIR_PAUSE_MS;
    }
    this.isLoaded ||= end !== undefined;
    return end?.slowest;
  }

  /** Reads everything again, and writes back what Redis lacks: after a restart, a failover or an old backup. */
  private async repair(): Promise<Changes | undefined> {
    const stored = new Map<string, number>();
    this.cursor = 0;
    if (!(await this.readToEnd(stored))) return undefined;
    const lacking = this.copy.texts
      .entries()
      .filter(([id, text]) => versionOf(text) > (stored.get(id) ?? 0))
      .map(([id, text]): Write => [id, text, versionOf(text) - 1]);
    const result = await this.store.write(lacking.toArray());
    if (result?.written) this.log.warn({ entries: result.written }, 'keys restored to redis');
    return result && this.readToEnd();
  }

  /** Ends on an empty page, whose request has told Redis that the rest is in force here. */
  private async readToEnd(versions?: Map<string, number>): Promise<Changes | undefined> {
    for (;;) {
      const page = await this.store.changesAfter(this.cursor);
      if (!page || page.ids.length === 0) return page;
      page.ids.forEach((id, index) => {
        const text = page.texts[index] ?? '';
        this.copy.merge(id, text);
        versions?.set(id, versionOf(text));
      });
      this.cursor = page.cursor;
      this.adoptSettings();
    }
  }

  private adoptSettings(): void {
    const { settingsVersion, tenants, hasKeys } = this.copy;
    if (settingsVersion === this.adoptedVersion) return;
    this.adoptedVersion = settingsVersion;
    this.config.adopt({ tenants, hasStoredKeys: hasKeys });
  }
}

function redisDown(message: string): GatewayError {
  return unavailable(`${message} Try again shortly.`);
}
