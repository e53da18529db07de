import type { Model } from '#config';
import type { Notice } from '#core';
import type { BreakerState } from './breaker-store.js';

const QUIET_MS = 600_000;

/** An outage gets one notice at each end, and none for the probes in between. `epoch` is the new state's. */
export function noticeOfTransition(
  { id, provider }: Model,
  from: BreakerState,
  to: BreakerState,
  epoch: string,
): Notice | undefined {
  if (from !== 'closed' && to !== 'closed') return undefined;
  const about = {
    id: JSON.stringify([id, epoch]),
    quietMs: QUIET_MS,
    fields: { model: id, provider: provider.id, state: to },
  };
  const breaker = `The breaker of the model "${id}"`;
  if (to === 'closed') {
    return { ...about, event: 'breaker_closed', text: `${breaker} has closed. It serves again.` };
  }
  const how =
    to === 'forced_open' ? 'was forced open' : 'has opened, as its calls failed or were slow';
  return { ...about, event: 'breaker_opened', text: `${breaker} ${how}. Its routes now skip it.` };
}
