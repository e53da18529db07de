import { NO_USAGE, type Usage } from '#core';
import { asCount, asObject } from '../json/json-values.js';

/** The token counts of the audio and image APIs. */
export function decodeTokens(reported: unknown): Usage {
  const usage = asObject(reported);
  const inputTokens = asCount(usage.input_tokens);
  return { ...NO_USAGE, inputTokens, outputTokens: asCount(usage.output_tokens) };
}
