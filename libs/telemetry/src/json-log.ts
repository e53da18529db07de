import { pino, type DestinationStream } from 'pino';
import type { Log } from '#core';

export function createLog(output: DestinationStream): Log {
  let [stampedAt, stamp] = [0, ''];
  // Under load many lines share a millisecond.
  const timestamp = () => {
    const now = Date.now();
    if (now !== stampedAt) [stampedAt, stamp] = [now, `,"time":"${new Date(now).toISOString()}"`];
    return stamp;
  };
  const level = (label: string) => ({ level: label });
  return Object.assign(pino({ base: undefined, timestamp, formatters: { level } }, output), {
    request: (fields: string) =>
      output.write(`{"level":"info"${timestamp()},${fields.slice(1, -1)},"msg":"request"}\n`),
  });
}
