import {
  bytesOf,
  isText,
  NO_SIZE,
  type EmbeddingRequest,
  type JsonBody,
  type PromptSize,
} from '#core';
import { Fields } from '../caller/fields.js';
import { encodeChatError } from '../chat/chat.error.js';
import type { CallerCodec } from '../codec.js';
import { isList } from '../json/json-values.js';
import { embeddingsOperation } from '../operations/embeddings.operation.js';

type Inputs = EmbeddingRequest['inputs'];

const MAX_INPUTS = 2048;
const MAX_DIMENSIONS = 65_536;
/** What the estimates take a token's length to be. */
const UNITS_A_TOKEN = 4;

export const embeddingsCodec: CallerCodec<EmbeddingRequest> = {
  operation: embeddingsOperation,
  decode,
  // Vectors have no neutral form: an answer to this request always comes with its body.
  encodeAnswer: (answer) => String(answer.body),
  encodeUsage: ({ inputTokens }) => ({ prompt_tokens: inputTokens, total_tokens: inputTokens }),
  encodeError: encodeChatError,
};

function decode(body: JsonBody): EmbeddingRequest {
  const fields = new Fields(body.value);
  const route = fields.name('model');
  const inputs = decodeInputs(fields);
  return {
    operation: embeddingsOperation,
    dialect: 'chat',
    route,
    body,
    stream: false,
    size: sizeOf(inputs),
    inputs,
    dimensions: fields.optionalCount('dimensions', MAX_DIMENSIONS),
    encoding: fields.has('encoding_format')
      ? fields.oneOf('encoding_format', ['float', 'base64'])
      : 'float',
  };
}

function decodeInputs(fields: Fields): Inputs {
  const input = fields.get('input');
  if (isInput(input)) return [input];
  if (isList(input) && input.length > 0 && input.length <= MAX_INPUTS && input.every(isInput)) {
    return input;
  }
  const expected = `a non-empty string or list of token ids, or a list of 1 to ${MAX_INPUTS} such`;
  throw fields.invalid('input', expected);
}

function isInput(value: unknown): value is Inputs[number] {
  if (isText(value)) return value !== '';
  return isList(value) && value.length > 0 && value.every(Number.isInteger);
}

function sizeOf(inputs: Inputs): PromptSize {
  const size = { ...NO_SIZE };
  for (const input of inputs) {
    const units = isText(input) ? input.length : input.length * UNITS_A_TOKEN;
    size.units += units;
    size.bytes += isText(input) ? bytesOf(input) : units;
  }
  return size;
}
