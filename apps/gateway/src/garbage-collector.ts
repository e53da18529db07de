import { setFlagsFromString } from 'node:v8';

/** The flags are set here so that they hold however the gateway is started. */
export function tuneGarbageCollector(): void {
  // In a burst, requests outlive a young collection. V8 would from then on put every request's objects
  // straight among the old ones, where they keep their bodies and buffers alive long after the reply.
  setFlagsFromString('--no-allocation-site-pretenuring');
  // On a machine with memory to spare, V8 lets garbage grow to three times what is alive.
  setFlagsFromString('--heap-growing-percent=50');
}
