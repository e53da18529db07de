import { setTimeout as sleep } from 'node:timers/promises';

/**
 * Polls until `condition` gives something truthy, and returns that. A throw counts as "not yet",
 * and the last one is reported if time runs out.
 */
export async function waitFor(
  condition,
  { timeoutMs = 15_000, intervalMs = 20, what = String(condition) } = {},
) {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    let cause;
    try {
      const value = await condition();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
    if (performance.now() > deadline) {
      throw new Error(`Gave up after ${timeoutMs} ms waiting for ${what}`, { cause });
    }
    await sleep(intervalMs);
  }
}
