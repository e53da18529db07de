import { randomUUID } from 'node:crypto';
import type { RedisSettings } from '#config';
import { Keys, openFleet } from '#redis';
import { onCleanup } from './cleanup.js';

export type TestFleet = Awaited<ReturnType<typeof joinFleet>>;

/** A `Log` that keeps its lines. */
export function recordingLog() {
  const lines: Record<string, unknown>[] = [];
  const record = (fields: object, msg: string) => void lines.push({ ...fields, msg });
  return { lines, info: record, warn: record, error: record };
}

/**
 * One replica's link to Redis, in the test's own process; without settings, a fleet of one. The
 * prefix is new unless given, and the deadline is long enough for a busy machine.
 */
export async function joinFleet(redis?: Partial<RedisSettings>) {
  const prefix = redis?.prefix ?? randomUUID();
  const settings: RedisSettings | undefined = redis && {
    tls: false,
    timeoutMs: 5000,
    whenDown: 'share',
    expectedReplicas: 1,
    ...redis,
    prefix,
  };
  const keys = new Keys(prefix);
  const log = recordingLog();
  const fleet = await openFleet(settings, keys, log);
  onCleanup(() => fleet.onApplicationShutdown());
  return { fleet, keys, log, prefix, settings };
}
