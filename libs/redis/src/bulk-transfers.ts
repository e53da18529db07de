import { Injectable } from '@nestjs/common';
import type { Holder } from '#core';
import { Fleet, type RedisClient } from './fleet.js';

/** A value up to this size delays nobody, and goes the same way as an admission. */
export const SMALL_VALUE_BYTES = 16 * 1024;
/** What one key may have on its way to or from Redis, on one replica. */
const WINDOW_BYTES = 4 * 2 ** 20;

interface Window {
  bytes: number;
  readonly waiting: { readonly bytes: number; readonly start: () => void }[];
}

/** Moves sessions and cached answers. A key that moves many large ones waits behind only its own. */
@Injectable()
export class BulkTransfers {
  private readonly windows = new Map<string, Window>();

  constructor(private readonly fleet: Fleet) {}

  /** `beforeSending` may throw, to call off a command that is no longer wanted when it reaches the front. */
  async move<T>(
    { credentialId }: Holder,
    bytes: number,
    command: (client: RedisClient) => Promise<T>,
    beforeSending?: () => void,
  ): Promise<T | undefined> {
    if (bytes <= SMALL_VALUE_BYTES) {
      beforeSending?.();
      return this.fleet.call(command);
    }
    const window = this.windows.getOrInsert(credentialId, { bytes: 0, waiting: [] });
    await new Promise<void>((start) => {
      window.waiting.push({ bytes, start });
      startWaiting(window);
    });
    try {
      beforeSending?.();
      return await this.fleet.callInBulk(command);
    } finally {
      window.bytes -= bytes;
      startWaiting(window);
      if (window.bytes === 0) this.windows.delete(credentialId);
    }
  }
}

function startWaiting(window: Window): void {
  while (window.bytes < WINDOW_BYTES) {
    const next = window.waiting.shift();
    if (!next) return;
    window.bytes += next.bytes;
    next.start();
  }
}
