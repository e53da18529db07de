import type { KeyEntry, LimitsEntry } from './caller-schema.js';
import type { KeySettings, Limits } from './config.js';

export function resolveLimits({ spend = [], maxWait, ...rest }: LimitsEntry): Limits {
  // Of two caps on one period only the lower can ever bind.
  const caps = (['day', 'month'] as const).flatMap((period) => {
    const amounts = spend.filter((cap) => cap.period === period).map((cap) => cap.usd);
    return amounts.length > 0 ? { period, usd: Math.min(...amounts) } : [];
  });
  return { ...rest, spend: caps, maxWaitMs: maxWait };
}

export function resolveKeySettings({ trusted = false, limits, ...rest }: KeyEntry): KeySettings {
  return { ...rest, trusted, limits: limits && resolveLimits(limits) };
}
