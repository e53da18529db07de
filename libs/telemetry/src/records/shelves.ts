const DAY_MS = 86_400_000;

/** Records are kept by kind, so that no flood of answers or refusals pushes a failure out. */
export const SHELVES = {
  /** A call failed, another model answered, or the caller got a 5xx. */
  failed: { share: 0.5, keptMs: 7 * DAY_MS },
  refused: { share: 0.2, keptMs: 2 * DAY_MS },
  served: { share: 0.3, keptMs: DAY_MS },
} as const;

export type Shelf = keyof typeof SHELVES;

export const SHELF_NAMES = Object.keys(SHELVES) as Shelf[];

/** One owner's records of a moment, the oldest first, each a line of JSON. */
export class Batch {
  length = 0;
  private content: string[] | string = [];

  constructor(
    readonly id: number,
    readonly owner: string,
  ) {}

  /** False once it is closed. */
  add(line: string): boolean {
    if (!Array.isArray(this.content)) return false;
    this.content.push(line);
    this.length += line.length;
    if (this.length > BATCH_LENGTH) this.close();
    return true;
  }

  close(): string {
    if (Array.isArray(this.content)) this.content = this.content.join('\n');
    return this.content;
  }

  lines(): string[] {
    return Array.isArray(this.content) ? this.content : this.content.split('\n');
  }
}

const BATCH_LENGTH = 32 * 1024;
/** Trimming sorts the owners, so it frees enough not to come again at once. */
const TRIMMED_SHARE = 0.9;

let batches = 0;

/** The records of one shelf that Redis does not have. When it is full, whoever has most loses their oldest. */
export class LocalShelf {
  /** Of all its lines. */
  length = 0;
  private readonly byOwner = new Map<string, Batch[]>();

  constructor(private readonly capacity: number) {}

  add(owner: string, line: string): void {
    const own = this.byOwner.getOrInsertComputed(owner, () => []);
    while (!own.at(-1)?.add(line)) own.push(new Batch(++batches, owner));
    this.length += line.length;
    if (this.length > this.capacity) this.trim();
  }

  lines(): string[] {
    return [...this.byOwner.values()].flat().flatMap((batch) => batch.lines());
  }

  /** Removes batches of about `length` together. */
  take(length: number): Batch[] {
    const taken: Batch[] = [];
    const leave = this.length - length;
    for (const own of this.byOwner.values()) {
      while (own.length > 0 && this.length > leave) taken.push(...this.removeOldest(own));
      if (this.length <= leave) break;
    }
    return taken;
  }

  private trim(): void {
    const sizeOf = (own: readonly Batch[]) => own.reduce((sum, { length }) => sum + length, 0);
    while (this.length > TRIMMED_SHARE * this.capacity) {
      const largest = [...this.byOwner.values()]
        .map((own) => ({ own, size: sizeOf(own) }))
        .sort((a, b) => b.size - a.size);
      for (const { own, size } of largest) {
        const isAmongLargest = 2 * size > (largest[0]?.size ?? 0);
        if (isAmongLargest && this.length > TRIMMED_SHARE * this.capacity) this.removeOldest(own);
      }
    }
  }

  private removeOldest(own: Batch[]): Batch[] {
    const removed = own.splice(0, 1);
    for (const { owner, length } of removed) {
      this.length -= length;
      if (own.length === 0) this.byOwner.delete(owner);
    }
    return removed;
  }
}
