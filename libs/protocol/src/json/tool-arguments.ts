import type { JsonObject } from '#core';
import { childSpans, MAX_DEPTH } from './json-scanner.js';
import { parseObject } from './json-values.js';

/**
 * A call's arguments for the dialects that want an object. Models do write broken JSON; it is kept
 * as text, so that the conversation that holds it can go on.
 */
export function argumentsObject(json: string): JsonObject {
  if (json.trim() === '') return {};
  const isWithinLimits =
    json.length <= MAX_DEPTH || typeof childSpans(Buffer.from(json), 0) !== 'string';
  return (isWithinLimits ? parseObject(json) : undefined) ?? { malformed_arguments: json };
}
