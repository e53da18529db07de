import { randomUUID } from 'node:crypto';
import { loadScript, type Fleet, type Keys } from '#redis';
import { DAY_MS } from '../calendar.js';
import { COUNTERS, totalsIn, type Tally } from './tally.js';

export const KEPT_DAYS = 400;

export interface Batch {
  /** Counts up from 1. A batch must be taken before the next is sent. */
  readonly number: number;
  readonly day: string;
  readonly tally: Tally;
}

const ADD_USAGE = loadScript(new URL('lua/add-usage.lua', import.meta.url));

/** A hash for each day, whose fields are a counter's name, a tab, and an account. */
export class UsageStore {
  private readonly writerKey: string;

  constructor(
    private readonly fleet: Fleet,
    private readonly keys: Keys,
  ) {
    this.writerKey = keys.usageWriter(randomUUID());
  }

  /** False if Redis did not answer. The same batch may then be sent again. */
  async add({ number, day, tally }: Batch): Promise<boolean> {
    const args: (string | number)[] = [number, KEPT_DAYS * DAY_MS];
    for (const [account, totals] of tally) {
      for (const counter of COUNTERS) {
        // HINCRBY would fail on anything but a whole number, halfway through the batch.
        const amount = Math.round(totals[counter]);
        if (amount > 0 && Number.isSafeInteger(amount)) args.push(`${counter}\t${account}`, amount);
      }
    }
    return (await this.fleet.run(ADD_USAGE, [this.keys.usage(day), this.writerKey], args)) === 1;
  }

  async read(day: string): Promise<Tally | undefined> {
    const fields = await this.fleet.call((client) => client.hgetall(this.keys.usage(day)));
    if (!fields) return undefined;
    const tally: Tally = new Map();
    for (const [field, amount] of Object.entries(fields)) {
      const counter = COUNTERS.find((name) => field.startsWith(`${name}\t`));
      if (counter) totalsIn(tally, field.slice(counter.length + 1))[counter] = Number(amount);
    }
    return tally;
  }
}
