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

/** Moonshot, Z.ai and MiniMax say it with a 429 or a 500: https://github.com/MiniMax-AI/MiniMax-M2/issues/62 */
const NO_CREDIT = /^(?:\[\d+\]\[)?insufficient balance\b/i;

/**
 * These name a field, but another provider takes the same tools, and no client mends them. In the words of
 * OpenAI, Groq and https://github.com/google-gemini/gemini-cli/issues/19083
 */
const TOOLS_OVER_LIMIT =
  /^Invalid 'tools(?:\[\d+\](?:\.function)?\.description)?': \w+ too long|^'tools' ?: maximum number of items|At most \d+ function declarations/;

export function commonKindOf({ type, message }: ProviderError): ErrorKind | undefined {
  if (type === 'exceeded_current_quota_error' || NO_CREDIT.test(message)) return 'no_credit';
  if (TOOLS_OVER_LIMIT.test(message)) return 'lacks_feature';
  return TOO_LONG.some((words) => words.test(message)) ? 'context_length' : undefined;
}
