import type { Verdict } from './breaker-store.js';

/** Leave to make one call. It is settled once; later settlements are ignored. */
export interface Permit {
  /** A probe must not be retried, and a streamed one is judged at its first output. */
  readonly isProbe: boolean;
  /** No verdict: the provider was not at fault and did not prove itself, or no call was made. */
  settle(verdict?: Verdict): void;
}

export class SinglePermit implements Permit {
  private settled = false;

  constructor(
    readonly isProbe: boolean,
    private readonly onSettle: (verdict?: Verdict) => void,
  ) {}

  settle(verdict?: Verdict): void {
    if (this.settled) return;
    this.settled = true;
    this.onSettle(verdict);
  }
}
