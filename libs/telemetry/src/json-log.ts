import { destination, pino } from 'pino';
import type { Log } from '#core';

/** One write for many lines, instead of a system call for each request. */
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
  return pino({ base: undefined, timestamp: isoTime(), formatters: { level } }, output);
}

/** Under load many lines share a millisecond, and formatting a date is a third of a line's cost. */
function isoTime(): () => string {
  let [formattedAt, field] = [0, ''];
  return () => {
    const now = Date.now();
    if (now !== formattedAt) {
      [formattedAt, field] = [now, `,"time":"${new Date(now).toISOString()}"`];
    }
    return field;
  };
}
