// Allowances for work whose size only the provider will know. The usage that it reports is what is charged.
import type { ExtraWork } from '#core';

/** What one use of a hosted tool is taken to add to the prompt. */
export const RESULT_TOKENS = 5000;
/** What a summary or a piece of advice is taken to come to. */
export const ASIDE_TOKENS = 4096;

export const COMPACTION: ExtraWork = { times: 1, run: { outputTokens: ASIDE_TOKENS } };
