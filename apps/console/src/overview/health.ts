// What a model's breaker and its recent calls say together. The breaker alone misses failures that it does not count.
import type { CallCounts, ModelState } from '#overview';
import { count, percent, perSecond, plural } from '../format.js';

export interface Health {
  readonly tone: 'good' | 'quiet' | 'warn' | 'bad';
  readonly label: string;
  /** Both unset while nothing is known to be wrong. */
  readonly why?: string;
  /** What Seawall is doing about it. */
  readonly response?: string;
}

/** Below this share of failed calls, a provider is as well as any ever is. */
const FLAKY_SHARE = 0.05;

/** By the start of a rest's cause: its label, and what someone must do. */
const RESTS = [
  ['bad key', 'Key refused', "Replace the provider's key."],
  ['no credit', 'Out of credit', 'Add credit to the account.'],
  ['account disabled', 'Account disabled', 'Ask the provider.'],
  ['no such model', 'No such model', "Check the model's name."],
] as const;

const callsIn = ({ answers, failures }: CallCounts) => answers + failures;

/** Of the last seconds, or under thin traffic of the last minute. Undefined without calls. */
function failedShareOf(model: ModelState): number | undefined {
  const counts = callsIn(model.perSecond) > 0 ? model.perSecond : model.minute;
  return callsIn(counts) > 0 ? counts.failures / callsIn(counts) : undefined;
}

export function healthOf(model: ModelState): Health {
  const { state, restCause, retryAfterMs, slowRate, failureRate } = model.breaker;
  const wait = plural(Math.ceil(retryAfterMs / 1000), 'second');
  const cause = model.lastFailure?.cause;
  const tripped =
    slowRate > failureRate ? 'Its calls were too slow' : (cause ?? 'Its calls failed');
  if (state === 'forced_open') {
    return {
      tone: 'bad',
      label: 'Forced open',
      why: 'An operator took it out of service',
      response: 'Skipped until it is reset.',
    };
  }
  if (restCause !== undefined) {
    const [, label, mend] = RESTS.find(([start]) => restCause.startsWith(start)) ?? [];
    const response = `Skipped, and tried again in ${wait}.`;
    return label
      ? { tone: 'bad', label, why: restCause, response: `${response} ${mend}` }
      : { tone: 'warn', label: 'Rate limited', why: restCause, response };
  }
  if (state === 'open') {
    return {
      tone: 'bad',
      label: 'Breaker open',
      why: tripped,
      response: `Skipped. Next probe in ${wait}.`,
    };
  }
  if (state === 'half_open') {
    return {
      tone: 'warn',
      label: 'Half open',
      why: tripped,
      response: 'Its next requests will be probes.',
    };
  }
  const share = failedShareOf(model);
  // Without calls, nobody knows that it is well.
  if (share === undefined) return { tone: 'quiet', label: 'Idle' };
  if (share < FLAKY_SHARE) return { tone: 'good', label: 'Healthy' };
  const response = retriesOf(model) ?? 'Its requests move on to the next model.';
  if (share === 1) return { tone: 'bad', label: 'Failing', why: cause, response };
  return {
    tone: 'warn',
    label: 'Flaky',
    why: `${percent(share)} of calls fail: ${cause ?? ''}`,
    response,
  };
}

function retriesOf({ perSecond: now, minute }: ModelState): string | undefined {
  if (now.retries > 0) return `Retrying ${perSecond(now.retries)}.`;
  return minute.retries > 0 ? `Retries in the last minute: ${count(minute.retries)}.` : undefined;
}
