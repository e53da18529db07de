import type { Writable } from 'node:stream';
import { primariesOf } from './connection.js';
import type { RedisClient } from './fleet.js';

export interface DispatchObserver {
  answered(): void;
  missed(requests: number): void;
  failed(error: unknown): void;
}

/** The commands of one pass of the event loop. */
interface Batch {
  dueAt: number;
  /** Each with the count of requests that it stands for. */
  readonly waiting: Map<(reply: undefined) => void, number>;
}

/**
 * Sends each pass's commands in one socket write, and gives up on those that miss the deadline.
 * One timer serves them all. ioredis's `commandTimeout` would cost a timer a command, and would
 * blame Redis for a stall of our own event loop.
 */
export class Dispatcher {
  private gathering?: Batch;
  private corked: Writable[] = [];
  /** Oldest first. */
  private readonly sent = new Set<Batch>();
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly client: RedisClient,
    private readonly timeoutMs: number,
    private readonly observer: DispatchObserver,
  ) {}

  /** The reply, or undefined after a failure or the deadline. */
  send<T>(command: (client: RedisClient) => Promise<T>, requests = 1): Promise<T | undefined> {
    const batch = (this.gathering ??= this.gather());
    return new Promise((resolve) => {
      batch.waiting.set(resolve, requests);
      command(this.client).then(
        (reply) => {
          if (this.strike(batch, resolve)) this.observer.answered();
          resolve(reply);
        },
        (error: unknown) => {
          if (this.strike(batch, resolve)) this.observer.failed(error);
          resolve(undefined);
        },
      );
    });
  }

  /** Sends what has been gathered, without waiting for the end of the pass. */
  readonly flush = (): void => {
    const batch = this.gathering;
    if (!batch) return;
    this.gathering = undefined;
    for (const stream of this.corked) stream.uncork();
    this.corked = [];
    if (batch.waiting.size === 0) return;
    batch.dueAt = performance.now() + this.timeoutMs;
    this.sent.add(batch);
    this.timer ??= this.wakeIn(this.timeoutMs);
  };

  /** Stops waiting for every command that has been sent. */
  abandon(): void {
    for (const { waiting } of this.sent) {
      for (const resolve of waiting.keys()) resolve(undefined);
      waiting.clear();
    }
    this.sent.clear();
  }

  /** False if the deadline came first. */
  private strike(batch: Batch, waiter: (reply: undefined) => void): boolean {
    const inTime = batch.waiting.delete(waiter);
    if (batch.waiting.size === 0) this.sent.delete(batch);
    return inTime;
  }

  private gather(): Batch {
    const batch: Batch = { dueAt: 0, waiting: new Map() };
    for (const node of primariesOf(this.client)) {
      if (node.status !== 'ready') continue;
      node.stream.cork();
      this.corked.push(node.stream);
    }
    setImmediate(this.flush);
    return batch;
  }

  /** The immediate runs after the sockets are polled, so replies that have arrived count. */
  private wakeIn(delayMs: number): NodeJS.Timeout {
    return setTimeout(() => setImmediate(this.expire, performance.now()), delayMs).unref();
  }

  private readonly expire = (polledAt: number): void => {
    this.timer = undefined;
    for (const batch of this.sent) {
      if (batch.dueAt > polledAt) {
        this.timer = this.wakeIn(Math.max(1, Math.ceil(batch.dueAt - performance.now())));
        return;
      }
      this.sent.delete(batch);
      for (const [resolve, requests] of batch.waiting) {
        this.observer.missed(requests);
        resolve(undefined);
      }
      batch.waiting.clear();
    }
  };
}
