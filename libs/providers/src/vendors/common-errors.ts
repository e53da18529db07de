// Errors in the same words on any API, since many servers speak both OpenAI's and Anthropic's.
import type { ErrorKind, ProviderError } from '../vendor.js';

/** Few servers have a code for it. https://github.com/earendil-works/pi/blob/main/packages/ai/src/utils/overflow.ts */
const TOO_LONG = [
  /maximum (?:context|prompt|model|allowed input) length/i,
  /(?:exceed(?:s|ed)?|(?:longer|greater) than) (?:the )?(?:model's )?(?:available |max )?context/i,
  /\b(?:prompt|input) (?:(?:is )?too long|exceeds max length)/i,
  /input token count.{0,40} exceeds/i,
  /context window exceed|exceeded model token limit/i,
  /reduce the length of the messages|Range of input length/,
];

/** Moonshot and Z.ai send these as a 429. https://github.com/anomalyco/opencode/issues/24462 */
const NO_CREDIT_TYPE = 'exceeded_current_quota_error';
const NO_CREDIT_CODE = '1113';

export function commonKindOf({
  status,
  type,
  code,
  message,
}: ProviderError): ErrorKind | undefined {
  if (type === NO_CREDIT_TYPE || (status === 429 && code === NO_CREDIT_CODE)) return 'no_credit';
  return TOO_LONG.some((words) => words.test(message)) ? 'context_length' : undefined;
}
