import { EventEmitter } from 'node:events';
import { Fleet } from './fleet.js';

/** A fleet of one, for a config without Redis. */
export class SoloFleet extends Fleet {
  readonly configured = false;
  readonly up = false;
  readonly reachable = false;
  readonly replicas = 1;
  private readonly hints = new EventEmitter();

  run(): Promise<undefined> {
    return Promise.resolve(undefined);
  }

  call(): Promise<undefined> {
    return Promise.resolve(undefined);
  }

  callInBulk(): Promise<undefined> {
    return Promise.resolve(undefined);
  }

  flush(): void {
    // It has nothing to send.
  }

  onFlush(): void {
    // Nor has any store.
  }

  publish(topic: string, message: string): void {
    this.hints.emit(topic, message);
  }

  subscribe(topic: string, listener: (message: string) => void): void {
    this.hints.on(topic, listener);
  }

  onChange(): void {
    // It is never up, so nothing ever changes.
  }

  onBeat(): void {
    // It has no Redis to ask.
  }

  onApplicationShutdown(): Promise<void> {
    return Promise.resolve();
  }
}
