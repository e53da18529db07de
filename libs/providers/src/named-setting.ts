import type { ProviderError } from './vendor.js';

const SETTINGS =
  /\b(temperature|top_p|top_k|seed|(?:frequency|presence)_penalty|max_tokens|max_completion_tokens|stream_options|stop|reasoning[._]effort)(?:_sequences)?\b/;

/** Words for a setting that this model does not take. A value that is out of range is the caller's to mend. */
const NOT_TAKEN = [
  /(?:unsupported|unknown) (?:parameter|value|field|name)|unrecognized request argument/i,
  /is (?:deprecated|unsupported)|not (?:supported|permitted)|does(?:n't| not) support/i,
  /^\W?reasoning_effort\W+(?:must be|Input should be|is not enabled)/i,
  // https://github.com/MoonshotAI/Kimi-K2/issues/124
  /only [\d.]+ is allowed|top_p must be 1 when/,
];
const ONE_OF_TWO = /`temperature` and `top_p` cannot both be specified/;

/** The setting that a refusal names, if the call may go through without it. */
export function refusedSettingIn({ message, param }: ProviderError): string | undefined {
  if (ONE_OF_TWO.test(message)) return 'top_p';
  if (!NOT_TAKEN.some((words) => words.test(message))) return undefined;
  // xAI and Bedrock name a setting in camel case: https://github.com/BerriAI/litellm/pull/16265
  const named = (param || message).replace(
    /(?<=[a-z])[A-Z]/g,
    (letter) => `_${letter.toLowerCase()}`,
  );
  return SETTINGS.exec(named)?.[1];
}
