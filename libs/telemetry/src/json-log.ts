import { destination, pino, stdTimeFunctions } from 'pino';
import type { Log } from '#core';

/** One write for many lines: a system call for each would be a tenth of a request's CPU. */
const BATCH_BYTES = 8192;
const FLUSH_MS = 50;
/** If nobody reads the log, lines are dropped before memory runs out. */
const MOST_WAITING_BYTES = 32 * 2 ** 20;

export function createLog(): Log {
  const output = destination({
    sync: false,
    minLength: BATCH_BYTES,
    maxLength: MOST_WAITING_BYTES,
    periodicFlush: FLUSH_MS,
  });
  const level = (label: string) => ({ level: label });
  return pino(
    { base: undefined, timestamp: stdTimeFunctions.isoTime, formatters: { level } },
    output,
  );
}
