import { destination, pino, type DestinationStream } from 'pino';
import type { Log } from '#core';

/** One write for many lines, instead of a system call for each request. */
const BATCH_LINES = 128;
const FLUSH_MS = 50;
/** If nobody reads the log, lines are dropped before memory runs out. */
const MOST_WAITING_BYTES = 32 * 2 ** 20;

export function createLog(): Log {
  const output = inBatches(destination({ sync: false, maxLength: MOST_WAITING_BYTES }));
  const level = (label: string) => ({ level: label });
  return pino({ base: undefined, timestamp: isoTime(), formatters: { level } }, output);
}

/** Not pino's `minLength`, under which each line measures, and so copies, all those before it. */
function inBatches(output: DestinationStream): DestinationStream {
  const lines: string[] = [];
  const flush = () => {
    if (lines.length > 0) output.write(lines.splice(0).join(''));
  };
  setInterval(flush, FLUSH_MS).unref();
  // Ahead of pino's own listener, which writes out what the destination holds.
  process.prependListener('exit', flush);
  return {
    write(line) {
      if (lines.push(line) >= BATCH_LINES) flush();
    },
  };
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
