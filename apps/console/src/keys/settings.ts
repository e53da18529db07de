// Between the admin API's settings and a form's fields.
import type { Key, Limits, Rate } from '../api/types.js';
import type { Values } from '../ui/form.js';

const LIMITS = ['spend', 'requests', 'tokens', 'concurrency'] as const;

const textOfRate = (rate: Rate = '') =>
  typeof rate === 'string'
    ? rate
    : `${rate.rate}${rate.burst === undefined ? '' : ` burst ${rate.burst}`}`;

export function fieldsOfLimits({
  spend = [],
  requests,
  tokens,
  concurrency = '',
}: Limits = {}): Values {
  return {
    spend: [spend].flat().join(', '),
    requests: textOfRate(requests),
    tokens: textOfRate(tokens),
    concurrency: String(concurrency),
  };
}

export function fieldsOfKey({
  tenant,
  tier,
  routes,
  expiresAt,
  trusted,
  limits,
}: Partial<Key>): Values {
  const isTrusted = /^(true|yes|on)$/i.test(String(trusted));
  return {
    tenant,
    tier,
    routes: routes?.join(', '),
    expiresAt,
    trusted: isTrusted ? 'true' : '',
    ...fieldsOfLimits(limits),
  };
}

function settingOf(name: string, text: string): unknown {
  if (text === '') return null;
  if (name === 'trusted') return true;
  // In 1,000/month a comma parts digits, and not caps.
  if (name === 'routes' || name === 'spend') {
    return text
      .split(name === 'spend' ? /(?<!\d),/ : ',')
      .map((item) => item.trim())
      .filter(Boolean);
  }
  const [rate, burst] = text.split(/\s+burst\s+/i);
  return (name === 'requests' || name === 'tokens') && burst ? { rate, burst } : text;
}

/** Only what was edited, so that another operator's change stands. Null removes a setting. */
function edits(names: readonly string[], before: Values, after: Values): Record<string, unknown> {
  const edited = names.filter((name) => (before[name] ?? '') !== (after[name] ?? ''));
  return Object.fromEntries(edited.map((name) => [name, settingOf(name, after[name] ?? '')]));
}

export function patchOfKey(before: Values, after: Values): object {
  const limits = edits(LIMITS, before, after);
  const settings = edits(['tenant', 'tier', 'routes', 'expiresAt', 'trusted'], before, after);
  return Object.keys(limits).length > 0 ? { ...settings, limits } : settings;
}

/** A tenant's limits are set whole, those that the form does not show too. */
export function editedLimits(limits: Limits | undefined, before: Values, after: Values): object {
  const all: [string, unknown][] = Object.entries({ ...limits, ...edits(LIMITS, before, after) });
  return Object.fromEntries(all.filter(([, value]) => value !== null));
}
