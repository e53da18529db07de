import { randomBytes } from 'node:crypto';
import { evaluate, loadScript, shortDigestOf, type Fleet, type Keys } from '#redis';
import { SHELVES, type Batch, type Shelf } from './shelves.js';

const ADD = loadScript(new URL('add-records.lua', import.meta.url));
const FIND = loadScript(new URL('find-records.lua', import.meta.url));

/** A batch as it is stored. Sending one again changes nothing. */
export type SealedBatch = readonly [id: string, text: string];

/** Request records in Redis. They go by the connection for large values, so no admission waits for them. */
export class RecordStore {
  private readonly writer = randomBytes(6).toString('base64url');

  constructor(
    private readonly fleet: Fleet,
    private readonly keys: Keys,
  ) {}

  /** An owner's ids sort by their age. */
  seal(batch: Batch): SealedBatch {
    const { id, owner } = batch;
    const age = `${Date.now().toString(36)}${id.toString(36).padStart(8, '0')}`;
    return [`${shortDigestOf(owner)} ${age}${this.writer}`, batch.close()];
  }

  /** `capacity` is that of all shelves. False if Redis did not answer. */
  async add(shelf: Shelf, batches: readonly SealedBatch[], capacity: number): Promise<boolean> {
    const { share, keptMs } = SHELVES[shelf];
    const args = [Math.floor(capacity * share), keptMs, ...batches.flat()];
    const keys = this.keys.records(shelf);
    return (await this.fleet.callInBulk((redis) => evaluate(redis, ADD, keys, args))) === 1;
  }

  /** The lines of the batches that hold `text`, a page at a time from the newest. Undefined ends it if Redis did not answer. */
  async *find(shelf: Shelf, text: string): AsyncGenerator<string[] | undefined> {
    const keys = this.keys.records(shelf);
    for (let before = '+inf'; before !== '';) {
      const args = [before, text, SHELVES[shelf].keptMs];
      const reply = await this.fleet.callInBulk((redis) => evaluate(redis, FIND, keys, args));
      const [next = '', ...batches] = (reply ?? []) as string[];
      yield reply ? batches.flatMap((batch) => batch.split('\n')) : undefined;
      before = next;
    }
  }
}
