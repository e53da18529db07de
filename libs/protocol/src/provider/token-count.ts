import { NO_USAGE } from '#core';
import type { ProviderCall } from '../codec.js';
import { asCount, parseObject } from '../json/json-values.js';
import type { CallDraft } from './call-draft.js';

/** Reads the reply to a count of tokens, which is under `member`. */
export function countReader(
  { model, original }: CallDraft,
  member: string,
): ProviderCall['readAnswer'] {
  return (body) => {
    const count = parseObject(body.toString())?.[member];
    if (typeof count !== 'number') return undefined;
    const usage = { ...NO_USAGE, inputTokens: asCount(count) };
    return {
      model: model.name,
      parts: [],
      native: [],
      finish: 'stop',
      usage,
      body: original && body,
    };
  };
}
