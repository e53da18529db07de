import { setFlagsFromString } from 'node:v8';

/** The flags are set here so that they hold however the gateway is started. */
export function tuneGarbageCollector(): void {
  // In a burst, requests outlive a young collection. V8 would from then on put every request's objects
  // straight among the old ones, where they keep their bodies and buffers alive long after the reply.
  setFlagsFromString('--no-allocation-site-pretenuring');
  // On a machine with memory to spare, V8 lets garbage grow to three times what is alive.
  setFlagsFromString('--heap-growing-percent=50');
  // After a lull, V8 shrinks the heap and loses much of its optimised code with it, so the next burst
  // takes several times the CPU. `--no-memory-reducer` would say this better, but works only at start-up.
  setFlagsFromString('--memory-reducer-gc-count=0');
}
