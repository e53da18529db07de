import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type BeforeApplicationShutdown } from '@nestjs/common';
import { LiveConfig } from '#config';
import { oneAtATime } from '#core';
import { Fleet, Keys, StorageShares } from '#redis';
import { RecordStore, type SealedBatch } from './record.store.js';
import { decodeRecord, type RequestRecord } from './request-record.js';
import { LocalShelf, SHELF_NAMES, SHELVES, type Shelf } from './shelves.js';

const FLUSH_INTERVAL_MS = 250;
const LENGTH_A_RUN = 64 * 1024;
const LOCAL_CAPACITY = 8 * 2 ** 20;
/** Beside `redis.maxStored`, and as a share of it. */
const SHARE_OF_STORED = 0.1;
const LARGEST_CAPACITY = 64 * 2 ** 20;

export const RECORD_FILTERS = [
  'key',
  'tenant',
  'user',
  'route',
  'model',
  'outcome',
  'callerRequestId',
] as const;

export interface RecordQuery {
  readonly limit: number;
  /** Unset: all of them. */
  readonly shelves?: readonly Shelf[];
  readonly only: Partial<Record<(typeof RECORD_FILTERS)[number] | 'id', string>>;
}

export interface FoundRecords {
  /** The last to end first. */
  readonly requests: RequestRecord[];
  /** False when Redis did not answer, so that only this replica's latest are there. */
  readonly complete: boolean;
}

/** A record of each request, which any replica can show. */
@Injectable()
export class RequestRecords implements BeforeApplicationShutdown {
  private readonly store: RecordStore;
  private readonly flush = oneAtATime(() => this.writeAll());
  private readonly timer?: NodeJS.Timeout;
  /** Without Redis nothing is ever written, and these hold all the records. */
  private readonly unwritten = new Map(
    SHELF_NAMES.map((shelf) => [shelf, new LocalShelf(LOCAL_CAPACITY * SHELVES[shelf].share)]),
  );
  /** Sent, but not known to have arrived. */
  private readonly inDoubt = new Map<Shelf, readonly SealedBatch[]>();
  private isBehind = false;

  constructor(
    private readonly config: LiveConfig,
    private readonly fleet: Fleet,
    keys: Keys,
    private readonly shares: StorageShares,
  ) {
    this.store = new RecordStore(fleet, keys);
    if (fleet.configured) {
      this.timer = setInterval(() => void this.flush(), FLUSH_INTERVAL_MS).unref();
    }
  }

  /** Only the admin API can show them. */
  get isOn(): boolean {
    return this.config.current.auth.adminKey !== undefined;
  }

  /** `owner` is whose share of the room it takes. */
  add(shelf: Shelf, owner: string, encoded: string): void {
    this.unwritten.get(shelf)?.add(owner, encoded);
    this.isBehind = true;
  }

  async find({ limit, shelves = SHELF_NAMES, only }: RecordQuery): Promise<FoundRecords> {
    await this.flush();
    const wanted = Object.entries(only) as [keyof RequestRecord, string][];
    // Redis searches for one value's text, and the longest is likely to be the rarest.
    const [text = ''] = wanted
      .map(([, value]) => JSON.stringify(value))
      .sort((a, b) => b.length - a.length);
    const matching = (lines: readonly string[]) =>
      lines
        .filter((line) => line.includes(text))
        .map(decodeRecord)
        .filter((record) => wanted.every(([field, value]) => record[field] === value));

    const found: RequestRecord[][] = [];
    let complete = true;
    for (const shelf of shelves) {
      found.push(matching(this.localLines(shelf)));
      let count = 0;
      for await (const page of this.store.find(shelf, text)) {
        if (!page && this.fleet.configured) complete = false;
        const records = matching(page ?? []);
        found.push(records.reverse());
        if ((count += records.length) >= limit) break;
      }
    }
    const requests = [...new Map(found.flat().map((record) => [record.id, record])).values()];
    requests.sort((a, b) => Date.parse(b.endedAt) - Date.parse(a.endedAt));
    return { requests: requests.slice(0, limit), complete };
  }

  /** By our id first, since a caller may choose any id of its own, even another request's. */
  async findOne(id: string): Promise<FoundRecords> {
    const lookUp = async () => {
      const ours = await this.find({ limit: 1, only: { id } });
      return ours.requests.length > 0
        ? ours
        : this.find({ limit: 1, only: { callerRequestId: id } });
    };
    const found = await lookUp();
    if (found.requests.length > 0 || !this.fleet.up) return found;
    // Another replica may have only just answered it.
    await sleep(2 * FLUSH_INTERVAL_MS);
    return lookUp();
  }

  async beforeApplicationShutdown(): Promise<void> {
    clearInterval(this.timer);
    await this.flush();
  }

  private localLines(shelf: Shelf): string[] {
    const sent = this.inDoubt.get(shelf)?.flatMap(([, text]) => text.split('\n')) ?? [];
    return [...sent, ...(this.unwritten.get(shelf)?.lines() ?? [])].reverse();
  }

  private async writeAll(): Promise<void> {
    // While Redis is nearly full there is no room, and the records stay here.
    const stored = this.isBehind && this.fleet.up ? await this.shares.capacity() : undefined;
    if (!stored) return;
    this.isBehind = false;
    const capacity = Math.min(stored * SHARE_OF_STORED, LARGEST_CAPACITY);
    for (const [shelf, local] of this.unwritten) {
      // Chasing what comes meanwhile would never end under load.
      for (let left = local.length; left > 0 || this.inDoubt.has(shelf); left -= LENGTH_A_RUN) {
        const batches = this.inDoubt.getOrInsertComputed(shelf, () =>
          local.take(LENGTH_A_RUN).map((batch) => this.store.seal(batch)),
        );
        if (!(await this.store.add(shelf, batches, capacity))) break;
        this.inDoubt.delete(shelf);
      }
      this.isBehind ||= local.length > 0 || this.inDoubt.has(shelf);
    }
  }
}
