import { randomUUID } from 'node:crypto';
import { inRuns } from '#core';
import { evaluate, loadScript, type Fleet, type Keys } from '#redis';

const READ_CHANGES = loadScript(new URL('lua/read-changes.lua', import.meta.url));
const WRITE_ENTRIES = loadScript(new URL('lua/write-entries.lua', import.meta.url));

/** Few enough that one run keeps Redis from admitting for about a millisecond. */
export const ENTRIES_A_RUN = 250;
/** A replica that has not read for this long is not waited for. */
export const READER_LEASE_MS = 1000;

export interface Changes {
  readonly checksum: string;
  /** How far the slowest replica has read. */
  readonly slowest: number;
  readonly cursor: number;
  readonly ids: readonly string[];
  readonly texts: readonly (string | null)[];
}

export type Write = readonly [id: string, text: string, basis: number];

/** The registry in Redis. Each method gives undefined if Redis did not answer. */
export class RegistryStore {
  private readonly keys: readonly string[];
  private readonly reader = randomUUID();

  constructor(
    private readonly fleet: Fleet,
    keys: Keys,
  ) {
    this.keys = keys.registry();
  }

  async changesAfter(after: number): Promise<Changes | undefined> {
    const args = [after, ENTRIES_A_RUN, this.reader, READER_LEASE_MS];
    const reply = await this.fleet.call((redis) => evaluate(redis, READ_CHANGES, this.keys, args));
    if (!reply) return undefined;
    const [checksum, slowest, cursor, ids, texts] = reply as [
      string,
      number,
      number,
      string[],
      string[],
    ];
    return { checksum, slowest, cursor, ids, texts };
  }

  async write(writes: readonly Write[]): Promise<{ written: number; cursor: number } | undefined> {
    let [written, cursor] = [0, 0];
    for (const run of inRuns(writes, ENTRIES_A_RUN)) {
      const reply = (await this.fleet.run(WRITE_ENTRIES, this.keys, run.flat())) as
        [number, number] | undefined;
      if (!reply) return undefined;
      [written, cursor] = [written + reply[0], reply[1]];
    }
    return { written, cursor };
  }
}
