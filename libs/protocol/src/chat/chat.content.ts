import type { JsonObject } from '#core';
import { asList, asObject, asText } from '../json/json-values.js';

/** Mistral sends a list of parts, with its reasoning among them: https://github.com/BerriAI/litellm/issues/16272 */
export function flattenContent(parts: readonly unknown[]): JsonObject {
  const textOf = (list: readonly unknown[]) =>
    list.map((part) => asText(asObject(part).text) ?? '').join('');
  const reasoning = parts
    .map((part) => asObject(part).thinking)
    .map((thinking) => asText(thinking) ?? textOf(asList(thinking)))
    .join('');
  return { content: textOf(parts), ...(reasoning !== '' && { reasoning_content: reasoning }) };
}
