// https://ai.google.dev/gemini-api/docs/troubleshooting
import type { ErrorKind, ProviderError } from '../../vendor.js';
import { commonKindOf } from '../common-errors.js';
import { usualKindOf } from '../typed-errors.js';

const BAD_KEY = /^(?:API key not valid|Your API key was reported as leaked)/;
const NO_CREDIT =
  /^Your (?:prepayment credits are depleted|[a-z ]+ has exceeded its (?:monthly )?spending cap)/;
const FILE_NOT_READY = /^The File \S+ is not in an ACTIVE state/;
const NO_MODEL = /^(?:(?:This model )?models\/|Publisher Model )/i;

export function classifyGoogle(error: ProviderError): ErrorKind {
  const { status, type, code, detailCode, message, quota, sentTokens } = error;
  // An answer's finish reason, such as MALFORMED_FUNCTION_CALL.
  if (/^[A-Z_]+$/.test(code)) {
    return code === 'MISSING_THOUGHT_SIGNATURE' ? 'foreign_state' : 'bad_output';
  }
  if (detailCode.startsWith('API_KEY_') || BAD_KEY.test(message)) return 'bad_key';
  if (/^(?:BILLING|SERVICE)_DISABLED$|^CONSUMER_/.test(detailCode)) return 'account_disabled';
  // Billing is off, or the region is not served. On Vertex that may hold for one model alone.
  if (type === 'FAILED_PRECONDITION' && !FILE_NOT_READY.test(message)) {
    return message.includes('Publisher Model') ? 'no_such_model' : 'account_disabled';
  }
  if (NO_CREDIT.test(message)) return 'no_credit';
  if (/thought.signature/i.test(message)) return 'foreign_state';
  if (status === 404 && NO_MODEL.test(message)) return 'no_such_model';
  if (quota?.id.startsWith('SearchGrounding')) return 'feature_rate_limit';
  if (quota?.id.includes('InputTokens') && sentTokens > quota.value) return 'over_limit_alone';
  if (quota?.id.includes('PerDay')) return 'daily_limit';
  return commonKindOf(error) ?? usualKindOf(status);
}
