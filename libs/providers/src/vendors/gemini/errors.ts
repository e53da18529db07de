// https://ai.google.dev/gemini-api/docs/troubleshooting
import type { ErrorKind, ProviderError } from '../../vendor.js';
import { usualKindOf } from '../typed-errors.js';

export function classifyGoogle(error: ProviderError): ErrorKind {
  const { status, type, code, detailCode, message, quota, sentTokens } = error;
  // An answer's finish reason, such as MALFORMED_FUNCTION_CALL.
  if (/^[A-Z_]+$/.test(code)) {
    return code === 'MISSING_THOUGHT_SIGNATURE' ? 'foreign_state' : 'bad_output';
  }
  if (detailCode.startsWith('API_KEY_') || message.startsWith('API key not valid')) {
    return 'bad_key';
  }
  if (/^(?:BILLING|SERVICE)_DISABLED$|^CONSUMER_/.test(detailCode)) return 'account_disabled';
  // Billing is off, or the region is not served.
  if (type === 'FAILED_PRECONDITION') return 'account_disabled';
  if (message.startsWith('Your prepayment credits are depleted')) return 'no_credit';
  if (/input token count.{0,40} exceeds/.test(message)) return 'context_length';
  if (/thought.signature/i.test(message)) return 'foreign_state';
  if (status === 404 && /^(?:models\/|Publisher Model )/i.test(message)) return 'no_such_model';
  if (quota?.id.includes('InputTokens') && sentTokens > quota.value) return 'over_limit_alone';
  if (quota?.id.includes('PerDay')) return 'daily_limit';
  return usualKindOf(status);
}
