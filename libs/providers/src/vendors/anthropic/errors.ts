// Claude's errors, which the clouds pass on in the same words.
import * as errors from '@anthropic-ai/sdk/error';
import type { ErrorKind, ProviderError } from '../../vendor.js';
import { commonKindOf } from '../common-errors.js';
import { kindByStatus } from '../typed-errors.js';

/** Anthropic reports these as a plain 400. */
const NO_CREDIT =
  /^(Your credit balance is too low|You have reached your specified [\w ]*API usage limits)/;
const FOREIGN_THINKING =
  /^messages\.[\w.]+: (Invalid `(signature|data)` in `|`thinking` or `redacted_thinking` blocks)/;

/** https://github.com/anthropics/claude-code/issues/19028 */
const DISABLED = /^This organization has been disabled\.?$/;

/** The values of `details.error_code` in https://www.npmjs.com/package/@anthropic-ai/sdk */
const KINDS_BY_DETAIL: readonly [RegExp, ErrorKind][] = [
  [/^(enforced|contract)_spend_limit_reached$/, 'no_credit'],
  [/^organization_on_hold$|^cmek_key_(disabled|network_blocked)$/, 'account_disabled'],
  [/^claude_code_key_creator_not_member$/, 'bad_key'],
  [/^schema_compilation_rate_limit_exceeded$|^compaction_unavailable$/, 'feature_rate_limit'],
  [/^organization_\w+_disabled$|^inference_geo_required$|^linked_/, 'lacks_feature'],
  [/^(thread|compaction|tool|media|image|document|available_tools)_/, 'request_at_fault'],
];

export function classifyClaude(error: ProviderError): ErrorKind {
  const { status, type, detailCode, message } = error;
  const [, kind] = KINDS_BY_DETAIL.find(([codes]) => codes.test(detailCode)) ?? [];
  if (kind) return kind;
  if (type === 'billing_error') return 'no_credit';
  if (DISABLED.test(message)) return 'account_disabled';
  // "NAME: problem" is about a field, whose name the caller chose.
  if (NO_CREDIT.test(message) && !message.includes(': ')) return 'no_credit';
  if (FOREIGN_THINKING.test(message)) return 'foreign_state';
  if (type === 'not_found_error' && message.startsWith('model:')) return 'no_such_model';
  if (message.startsWith('Output blocked by content filtering')) return 'content_filter';
  return commonKindOf(error) ?? kindByStatus(errors, status);
}
