// What a call is charged, where the provider did not say, and how long it was allowed to take for that.
import type { BreakerPolicy } from '#config';
import {
  likelyOutputTokens,
  likelyTokens,
  NO_USAGE,
  type OutputPart,
  type PromptSize,
  type Usage,
} from '#core';

const SLOW_ALLOWANCE_MS = { perOutputToken: 50, perInputToken: 0.2 };

/** The input, plus the output seen. What a cut stream had reported of its output is too low. */
export function estimateUsage(
  prompt: PromptSize,
  seen: readonly OutputPart[],
  reported?: Usage,
): Usage {
  const outputTokens = Math.max(likelyOutputTokens(seen), reported?.outputTokens ?? 0);
  return { ...(reported ?? { ...NO_USAGE, inputTokens: likelyTokens(prompt) }), outputTokens };
}

export function isSlow(durationMs: number, usage: Usage, { slowCallMs }: BreakerPolicy): boolean {
  const { perOutputToken, perInputToken } = SLOW_ALLOWANCE_MS;
  return (
    durationMs >
    slowCallMs + usage.outputTokens * perOutputToken + usage.inputTokens * perInputToken
  );
}
