import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { oneAtATime, type Log } from '#core';
import { loadScript, type Fleet, type Keys } from '#redis';

const ADD_AUDIT = loadScript(new URL('lua/add-audit.lua', import.meta.url));
const KEPT_IN_REDIS = 10_000;
const KEPT_HERE = 1000;
const ENTRIES_A_RUN = 200;
/** A body may list thousands of routes, and a reload change thousands of keys. */
const LONGEST_CHANGES = 4096;

export interface Change {
  /** Such as `key.create` or `config.reload`. */
  readonly action: string;
  readonly name?: string;
  /** The address that asked for it. Unset for the config file. */
  readonly from?: string;
  /** Never a secret. */
  readonly changes?: object;
}

export interface AuditEntry extends Change {
  readonly id: string;
  readonly at: string;
  readonly replica: string;
}

/** What was changed, when and from where. Each entry is a log line too. */
export class AuditTrail {
  private readonly flush = oneAtATime(() => this.write());
  /** This replica's own, kept so that they can be put back into an emptied Redis. */
  private readonly own: AuditEntry[] = [];
  private readonly unwritten = new Set<AuditEntry>();

  constructor(
    private readonly fleet: Fleet,
    private readonly keys: Keys,
    private readonly log: Log,
  ) {
    fleet.onBeat((isEmptied) => {
      if (isEmptied) for (const entry of this.own) this.unwritten.add(entry);
      if (this.unwritten.size > 0) void this.flush();
    });
  }

  async add({ changes, ...change }: Change): Promise<void> {
    const isShort = JSON.stringify(changes ?? {}).length <= LONGEST_CHANGES;
    const at = new Date().toISOString();
    const entry = {
      id: randomUUID(),
      at,
      replica: hostname(),
      ...change,
      changes: isShort ? changes : { truncated: true },
    };
    this.log.info({ ...change, changes }, 'audit');
    this.own.push(entry);
    this.unwritten.add(entry);
    for (const old of this.own.splice(0, this.own.length - KEPT_HERE)) this.unwritten.delete(old);
    await this.flush();
  }

  /** The latest first. `complete` is false when Redis did not answer, so that only this replica's are there. */
  async read(limit: number): Promise<{ entries: AuditEntry[]; complete: boolean }> {
    await this.flush();
    const key = this.keys.audit();
    const stored = await this.fleet.callInBulk((redis) => redis.zrevrange(key, 0, limit - 1));
    return {
      entries:
        stored?.map((text) => JSON.parse(text) as AuditEntry) ?? this.own.slice(-limit).reverse(),
      complete: stored !== undefined || !this.fleet.configured,
    };
  }

  private async write(): Promise<void> {
    while (this.fleet.reachable && this.unwritten.size > 0) {
      const entries = this.unwritten.values().take(ENTRIES_A_RUN).toArray();
      const args = entries.flatMap((entry) => [Date.parse(entry.at), JSON.stringify(entry)]);
      if (!(await this.fleet.run(ADD_AUDIT, [this.keys.audit()], [KEPT_IN_REDIS, ...args]))) return;
      for (const entry of entries) this.unwritten.delete(entry);
    }
  }
}
