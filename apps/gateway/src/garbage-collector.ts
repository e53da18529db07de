import { setFlagsFromString } from 'node:v8';

/**
 * In a burst, requests outlive a young collection. V8 would from then on put every request's objects
 * straight among the old ones, where they keep their bodies and buffers alive long after the reply.
 * The flag is set here so that it holds however the gateway is started.
 */
export function stopPretenuring(): void {
  setFlagsFromString('--no-allocation-site-pretenuring');
}
