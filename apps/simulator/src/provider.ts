import type { IncomingHttpHeaders } from 'node:http';
import { LRUCache } from 'lru-cache';
import type { Behaviour, Fault } from './behaviour.js';
import { type Random, seededRandom } from './random.js';

/** One request to a simulated provider. Times are in milliseconds since the epoch. */
export interface Call {
  /** What follows the provider's name and type, such as `/v1/chat/completions`. */
  readonly path: string;
  readonly headers: IncomingHttpHeaders;
  /** The parsed JSON or form, or else the text. */
  readonly body: unknown;
  readonly startedAt: number;
  endedAt?: number;
  /** The client left before the reply was complete. `endedAt` says when. */
  closedEarly: boolean;
  /** The simulator hung up before the reply was complete. */
  wasCut?: boolean;
  status?: number;
  fault?: Fault;
  /** Why the request was refused, if it broke one of the provider's rules. */
  refusal?: string;
  /** Ollama cut the prompt without saying so. */
  truncated?: boolean;
}

export interface Counts {
  calls: number;
  open: number;
  /** The most calls that were ever open at once. */
  peakOpen: number;
  closedEarly: number;
}

export interface ProviderStatus extends Counts {
  /** The behaviours still to come. Empty means healthy. */
  script: Behaviour[];
}

export interface Step {
  readonly behaviour: Behaviour;
  readonly random: Random;
}

const MAX_LOGGED_CALLS = 5000;
const MAX_LOGGED_BYTES = 32 * 1024 * 1024;
const HEALTHY: Step = { behaviour: {}, random: seededRandom(1) };

/** One named provider's script and record. */
export class Provider {
  /** What it keeps under the ids that it has issued. */
  readonly stored = new LRUCache<string, object>({ max: MAX_LOGGED_CALLS });
  private steps: (Step & { callsLeft: number })[] = [];
  private readonly log: { call: Call; bytes: number }[] = [];
  private loggedBytes = 0;
  private readonly counts: Counts = { calls: 0, open: 0, peakOpen: 0, closedEarly: 0 };

  constructor(readonly name: string) {}

  get calls(): Call[] {
    return this.log.map((entry) => entry.call);
  }

  get status(): ProviderStatus {
    return { ...this.counts, script: this.steps.map((step) => step.behaviour) };
  }

  follow(script: Behaviour[]): void {
    this.steps = script.map((behaviour, index) => ({
      behaviour,
      random: seededRandom(behaviour.seed ?? 1),
      callsLeft: behaviour.times ?? (index === script.length - 1 ? Infinity : 1),
    }));
  }

  /** Records a call and says how to treat it. */
  begin(call: Call, bytes: number): Step {
    this.counts.calls++;
    this.counts.peakOpen = Math.max(this.counts.peakOpen, ++this.counts.open);
    this.remember(call, bytes);

    const step = this.steps[0];
    if (step && --step.callsLeft === 0) this.steps.shift();
    return step ?? HEALTHY;
  }

  end(call: Call, closedEarly: boolean): void {
    call.endedAt = Date.now();
    call.closedEarly = closedEarly;
    this.counts.open--;
    if (closedEarly) this.counts.closedEarly++;
  }

  private remember(call: Call, bytes: number): void {
    this.loggedBytes += bytes;
    while (this.log.length >= MAX_LOGGED_CALLS || this.loggedBytes > MAX_LOGGED_BYTES) {
      const oldest = this.log.shift();
      if (!oldest) break;
      this.loggedBytes -= oldest.bytes;
    }
    this.log.push({ call, bytes });
  }
}

/** Providers by name. One comes to exist when it is first named. */
export class Providers {
  private readonly byName = new Map<string, Provider>();

  get all(): Provider[] {
    return [...this.byName.values()];
  }

  named(name: string): Provider {
    return this.byName.getOrInsertComputed(name, () => new Provider(name));
  }

  heal(name?: string): void {
    for (const provider of name === undefined ? this.all : [this.named(name)]) provider.follow([]);
  }
}
