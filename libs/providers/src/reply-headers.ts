// What a provider's response headers say about a call, and about when to call it again.
import { parseDurationMs } from '#config';
import type { QuotaHeaders } from './vendor.js';

export type ReplyHeaders = Readonly<Record<string, string | string[] | undefined>>;

/** Calls already in flight will take about this much of a quota before the rest reaches the fleet. */
const HEADROOM = 0.01;
/** Providers count by the minute. */
const LONGEST_RESET_MS = 60_000;

const LONGEST_REQUEST_ID = 128;

/** The id that the provider's support asks for. */
export function requestIdIn(headers: ReplyHeaders): string | undefined {
  const id =
    headers['x-request-id'] ??
    headers['request-id'] ??
    headers['x-amzn-requestid'] ??
    headers['apim-request-id'];
  return id?.toString().slice(0, LONGEST_REQUEST_ID);
}

export function retryAfterMs(headers: ReplyHeaders): number | undefined {
  const precise = Number(headers['retry-after-ms'] ?? NaN);
  // Azure sends 0 there beside a real wait in seconds.
  if (precise > 0) return precise;
  return readWaitMs(headers['retry-after']) ?? (precise === 0 ? 0 : undefined);
}

/** How long until a quota that is all but spent is back; 0 when none is. */
export function quotaWaitMs(headers: ReplyHeaders, quotas: readonly QuotaHeaders[] = []): number {
  let waitMs = 0;
  for (const quota of quotas) {
    const remaining = Number(headers[quota.remaining] ?? NaN);
    // Azure sends -1 for "unknown".
    if (remaining >= 0 && remaining <= Number(headers[quota.limit] ?? 0) * HEADROOM) {
      waitMs = Math.max(waitMs, readWaitMs(headers[quota.reset]) ?? 1000);
    }
  }
  return Math.min(waitMs, LONGEST_RESET_MS);
}

/** Seconds, a duration such as `6m0s`, or a date. */
function readWaitMs(header: string | string[] | undefined): number | undefined {
  if (typeof header !== 'string' || header === '') return undefined;
  const seconds = Number(header);
  const waitMs = Number.isNaN(seconds)
    ? (parseDurationMs(header) ?? Date.parse(header) - Date.now())
    : seconds * 1000;
  return Number.isFinite(waitMs) ? Math.max(0, waitMs) : undefined;
}
