// Writes resolved settings back as the file would spell them.
import type { KeySettings, Limits, Rate } from './config.js';

const UNITS = [
  ['day', 86_400_000],
  ['h', 3_600_000],
  ['min', 60_000],
  ['s', 1000],
] as const;

export function spellKeySettings({
  limits,
  expiresAt,
  trusted,
  tier,
  tenant,
  routes,
}: KeySettings) {
  return {
    trusted: trusted || undefined,
    tier,
    tenant,
    routes,
    limits: limits && spellLimits(limits),
    expiresAt: expiresAt === undefined ? undefined : new Date(expiresAt).toISOString(),
  };
}

export function spellLimits({ requests, tokens, concurrency, spend, priority, maxWaitMs }: Limits) {
  const caps = spend.map(({ usd, period }) => `${usd}/${period}`);
  return {
    requests: requests && spellRate(requests),
    tokens: tokens && spellRate(tokens),
    concurrency,
    spend: caps.length > 1 ? caps : caps[0],
    priority,
    maxWait: maxWaitMs === undefined ? undefined : spellDuration(maxWaitMs),
  };
}

function spellRate({ count, periodMs, burst }: Rate) {
  const rate = `${count}/${spellDuration(periodMs).replace(/^1(?=\D)/, '')}`;
  return burst === count ? rate : { rate, burst };
}

function spellDuration(ms: number): string {
  const [unit, size] = UNITS.find(([, size]) => ms >= size && ms % size === 0) ?? ['ms', 1];
  return `${ms / size}${unit}`;
}
