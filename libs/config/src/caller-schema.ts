// The settings of keys and tenants, which the config file and the admin API spell alike.
import { z } from 'zod';
import { freeName, list, NOT_EMPTY, section } from './shapes.js';
import * as value from './values.js';

const rate = z.union([
  value.rate,
  section({ rate: value.rate, burst: value.burst.optional() }).transform(({ rate, burst }) => ({
    ...rate,
    burst: burst ?? rate.burst,
  })),
]);

export const limits = section({
  requests: rate.optional(),
  tokens: rate.optional(),
  concurrency: value.whole(1).optional(),
  spend: z.union([value.spendCap.transform((cap) => [cap]), list(value.spendCap)]).optional(),
  priority: value.oneOf('low', 'normal').optional(),
  maxWait: value.delay.optional(),
});

export const entryName = value.word.pipe(freeName);
export const routeList = list(value.word).min(1, NOT_EMPTY);

export const keySettings = section({
  trusted: value.flag.optional(),
  tier: value.word.toLowerCase().optional(),
  tenant: entryName.optional(),
  routes: routeList.optional(),
  limits: limits.optional(),
  expiresAt: value.moment.optional(),
});

export type LimitsEntry = z.output<typeof limits>;
export type KeyEntry = z.output<typeof keySettings>;
