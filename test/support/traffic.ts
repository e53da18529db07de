import { setTimeout as sleep } from 'node:timers/promises';

/** Runs `count` tasks at once, and counts each result. */
export async function tally(count: number, task: (index: number) => Promise<unknown>) {
  return countEach(await Promise.all(Array.from({ length: count }, (_, index) => task(index))));
}

export function countEach(results: readonly unknown[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const result of results) counts[String(result)] = (counts[String(result)] ?? 0) + 1;
  return counts;
}

/** Starts tasks at a steady rate, whether or not the earlier ones have ended. */
export async function paced<T>(
  perSecond: number,
  seconds: number,
  task: (index: number) => Promise<T>,
) {
  const startedAt = performance.now();
  const tasks: Promise<T>[] = [];
  for (let index = 0; index < perSecond * seconds; index++) {
    const waitMs = startedAt + (index * 1000) / perSecond - performance.now();
    if (waitMs > 0) await sleep(waitMs);
    tasks.push(task(index));
  }
  return Promise.all(tasks);
}

/** Reads the reply to its end, which frees its connection. */
export async function statusOf(reply: Promise<Response>): Promise<number> {
  const response = await reply;
  await response.arrayBuffer();
  return response.status;
}

export function bearer(credential: string) {
  return { authorization: `Bearer ${credential}` };
}
