// What embeddings and completions take: a text or a list of token ids, or a list of either.
import { bytesOf, isText, NO_SIZE, type EmbeddingRequest, type PromptSize } from '#core';
import { isList } from '../json/json-values.js';
import type { Fields } from './fields.js';

type Inputs = EmbeddingRequest['inputs'];

const MAX_INPUTS = 2048;
/** What the estimates take a token's length to be. */
const UNITS_A_TOKEN = 4;

export function decodeInputs(fields: Fields, key: string): Inputs {
  const input = fields.get(key);
  if (isInput(input)) return [input];
  if (isList(input) && input.length > 0 && input.length <= MAX_INPUTS && input.every(isInput)) {
    return input;
  }
  const expected = `a non-empty string or list of token ids, or a list of 1 to ${MAX_INPUTS} such`;
  throw fields.invalid(key, expected);
}

function isInput(value: unknown): value is Inputs[number] {
  if (isText(value)) return value !== '';
  return isList(value) && value.length > 0 && value.every(Number.isInteger);
}

export function sizeOfInputs(inputs: Inputs): PromptSize {
  const size = { ...NO_SIZE };
  for (const input of inputs) {
    const units = isText(input) ? input.length : input.length * UNITS_A_TOKEN;
    size.units += units;
    size.bytes += isText(input) ? bytesOf(input) : units;
  }
  return size;
}
