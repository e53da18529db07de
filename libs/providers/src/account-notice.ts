import type { Model } from '#config';
import type { Notice } from '#core';
import type { Failure } from './failure.js';

const REMINDER_MS = 3_600_000;

/** For a failure that someone must mend at the provider: a bad key, no credit, a closed account. */
export function accountRefused({ id, provider }: Model, { cause, spentKey }: Failure): Notice {
  const keyNumber = spentKey === undefined ? undefined : spentKey + 1;
  const effect =
    keyNumber === undefined
      ? 'Its models are skipped until that is mended.'
      : `This is its key number ${keyNumber}, and its other keys are still used.`;
  return {
    event: 'account_refused',
    id: JSON.stringify([provider.id, cause, keyNumber]),
    quietMs: REMINDER_MS,
    text: `The provider "${provider.id}" refuses the account: ${cause}. ${effect}`,
    fields: { provider: provider.id, model: id, cause, keyNumber },
  };
}
