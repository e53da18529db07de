import { destination, pino, type DestinationStream } from 'pino';
import type { Log } from '#core';

/** One write for many lines, instead of a system call for each request. */
const BATCH_BYTES = 64 * 2 ** 10;
const FLUSH_MS = 50;
/** If nobody reads the log, lines are dropped before memory runs out. */
const MOST_WAITING_BYTES = 32 * 2 ** 20;

export function createLog(): Log {
  const stdout = destination({ sync: false, contentMode: 'buffer', maxLength: MOST_WAITING_BYTES });
  // Its types know only the mode for text.
  const output = inBatches((bytes) => stdout.write(bytes as unknown as string));
  const level = (label: string) => ({ level: label });
  return pino({ base: undefined, timestamp: isoTime(), formatters: { level } }, output);
}

/**
 * Not pino's `minLength`, under which each line measures, and so copies, all those before it. A line
 * is turned into bytes at once, since as text it is dozens of pieces for the collector to move.
 */
function inBatches(write: (bytes: Buffer) => void): DestinationStream {
  const batch = Buffer.allocUnsafeSlow(BATCH_BYTES);
  let length = 0;
  const flush = () => {
    if (length > 0) write(Buffer.from(batch.subarray(0, length)));
    length = 0;
  };
  setInterval(flush, FLUSH_MS).unref();
  // Ahead of pino's own listener, which writes out what the destination holds.
  process.prependListener('exit', flush);
  return {
    write(line) {
      const mostBytes = line.length * 3;
      if (length + mostBytes > BATCH_BYTES) flush();
      if (mostBytes > BATCH_BYTES) write(Buffer.from(line));
      else length += batch.write(line, length);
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
