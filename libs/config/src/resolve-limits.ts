import type { Limits } from './config.js';
import type { LimitsEntry } from './file-schema.js';

export function resolveLimits({ spend = [], maxWait, ...rest }: LimitsEntry): Limits {
  // Of two caps on one period only the lower can ever bind.
  const caps = (['day', 'month'] as const).flatMap((period) => {
    const amounts = spend.filter((cap) => cap.period === period).map((cap) => cap.usd);
    return amounts.length > 0 ? { period, usd: Math.min(...amounts) } : [];
  });
  return { ...rest, spend: caps, maxWaitMs: maxWait };
}
