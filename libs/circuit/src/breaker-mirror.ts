import Opossum from 'opossum';
import type { BreakerState, Snapshot } from './breaker-store.js';

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/**
 * Answers "is it open?" with no I/O. It is only ever driven by `open()` and `close()`: no call is
 * fired through opossum, so a late success cannot close it and its own statistics cannot open it.
 * Its timer moves it to half-open, which means "ask the store for a probe's lease".
 */
export class BreakerMirror {
  private readonly options = {
    resetTimeout: LONGEST_TIMER_MS,
    rollingPercentilesEnabled: false,
    enableSnapshots: false,
  };
  private readonly circuit = new Opossum(() => Promise.resolve(), this.options);
  private reported: BreakerState = 'closed';
  private forced = false;
  private epoch?: string;

  constructor(private readonly onTransition: (from: BreakerState, to: BreakerState) => void) {
    this.circuit.on('halfOpen', () => this.report());
  }

  get state(): BreakerState {
    if (this.circuit.closed) return 'closed';
    if (this.forced) return 'forced_open';
    return this.circuit.halfOpen ? 'half_open' : 'open';
  }

  follow({ state, epoch, openForMs }: Snapshot): void {
    // Within one epoch the only move is from open to half-open, and the timer makes that one.
    if (epoch === this.epoch) return;
    this.epoch = epoch;
    this.forced = state === 'forced_open';
    this.circuit.close();
    if (state !== 'closed') {
      // opossum keeps this object, and reads the wait from it at each opening.
      this.options.resetTimeout = this.forced ? LONGEST_TIMER_MS : Math.max(1, openForMs);
      this.circuit.open();
    }
    this.report();
  }

  shutDown(): void {
    this.circuit.shutdown();
  }

  private report(): void {
    const [from, to] = [this.reported, this.state];
    this.reported = to;
    if (from !== to) this.onTransition(from, to);
  }
}
