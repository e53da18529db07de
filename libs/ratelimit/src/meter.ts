import type { Limits, Priority, Rate, SpendCap } from '#config';
import { NANOS_A_DOLLAR, type Refusal } from '#core';
import type { Keys } from '#redis';
import { periodAt, PERIODS } from './calendar.js';

/**
 * One limit of one subject. Every kind is a level that may not rise above a capacity: a rate's level
 * drains with time, a slot is held until it is released, and spend stands until its period ends.
 */
export interface Meter extends Refusal {
  readonly key: string;
  /** Its subject's. */
  readonly name: string;
  /** In requests, tokens, slots or nano-dollars. */
  readonly capacity: number;
  /** 0 for slots and spend. */
  readonly drainPerMs: number;
  /** `cap` is the whole budget, of which low priority gets less as its capacity. */
  readonly period?: {
    readonly unit: SpendCap['period'];
    readonly endsAt: number;
    readonly cap: number;
  };
  readonly maxWaitMs?: number;
  /** Set on a budget's headroom meter: the minute, since 1970, at which a call's hold on it lapses. */
  readonly lapsesAt?: number;
}

/** A user, key, tenant or model, or the gateway as a whole. */
export interface Subject {
  readonly scope: Refusal['scope'];
  readonly name: string;
  readonly limits: Limits;
  /** These are a key's tier's limits, which are counted apart from the key's own. */
  readonly byTier?: boolean;
}

export type SubjectName = Omit<Subject, 'limits'>;

/** The capacity of a period whose spend is counted but not capped. */
export const UNCAPPED = Number.MAX_SAFE_INTEGER;

const LOW_PRIORITY_PERCENT = 70;

export function metersOf(subject: Subject, keys: Keys, priority: Priority, now: number): Meter[] {
  const { scope, name, limits } = subject;
  const low = priority === 'low' && (scope === 'global' || scope === 'model');
  const meters: Meter[] = [];

  const add = (limit: Meter['limit'], kind: string, size: number, rest: Partial<Meter> = {}) => {
    const lowSize = Math.max(1, Math.floor((size * LOW_PRIORITY_PERCENT) / 100));
    meters.push({
      scope,
      limit,
      key: keyOf(subject, kind, keys),
      name,
      capacity: low && size !== UNCAPPED ? Math.min(size, lowSize) : size,
      drainPerMs: rest.drainPerMs ?? 0,
      period: rest.period,
      maxWaitMs: limits.maxWaitMs,
    });
  };
  const addRate = (limit: 'requests' | 'tokens', { count, periodMs, burst }: Rate) => {
    const drainPerMs = count / periodMs;
    add(limit, limit, burst, { drainPerMs });
    // The lower capacity keeps part of the burst free; this second bucket, part of the rate.
    const lowDrainPerMs = (drainPerMs * LOW_PRIORITY_PERCENT) / 100;
    if (low) add(limit, `low-${limit}`, burst, { drainPerMs: lowDrainPerMs });
  };

  if (limits.requests) addRate('requests', limits.requests);
  if (limits.tokens) addRate('tokens', limits.tokens);
  if (limits.concurrency !== undefined) add('concurrency', 'concurrency', limits.concurrency);
  // Both periods are counted, so that a daily cap changed to a monthly one finds what was spent.
  for (const unit of limits.spend.length > 0 ? PERIODS : []) {
    const { name: periodName, endsAt } = periodAt(unit, now);
    const cap = capInNanos(limits, unit);
    add('spend', `spend:${periodName}`, cap, { period: { unit, endsAt, cap } });
  }
  return meters;
}

export function keyOf({ scope, name, byTier }: SubjectName, kind: string, keys: Keys): string {
  return keys.limit(kind, byTier ? 'key-tier' : scope, name);
}

export function isBudget({ limit, capacity }: Meter): boolean {
  return limit === 'spend' && capacity !== UNCAPPED;
}

function capInNanos({ spend }: Limits, unit: SpendCap['period']): number {
  const cap = spend.find(({ period }) => period === unit);
  return cap ? Math.min(UNCAPPED, Math.round(cap.usd * NANOS_A_DOLLAR)) : UNCAPPED;
}

const MINUTE_MS = 60_000;

/**
 * Counts what running calls with a large token cap, or none, could yet spend of a budget, beyond the usual answer
 * that they have been charged. It is kept apart from the spend, so that it is not reported as spent,
 * and so that a killed replica's part lapses after its calls' deadlines.
 */
export function headroomOf(budget: Meter, timeLeftMs: number): Meter {
  // The extra minute is for the replicas' clocks against Redis's.
  const lapsesAt = Math.ceil((Date.now() + timeLeftMs) / MINUTE_MS) + 1;
  return { ...budget, key: budget.key.replace('}:spend:', '}:headroom:'), lapsesAt };
}

export function isHeadroom({ lapsesAt }: Meter): boolean {
  return lapsesAt !== undefined;
}
