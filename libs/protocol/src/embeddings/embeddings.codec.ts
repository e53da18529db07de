import type { EmbeddingRequest, JsonBody } from '#core';
import { Fields } from '../caller/fields.js';
import { decodeInputs, sizeOfInputs } from '../caller/inputs.js';
import { encodeChatError } from '../chat/chat.error.js';
import type { CallerCodec } from '../codec.js';
import { embeddingsOperation } from '../operations/embeddings.operation.js';

const MAX_DIMENSIONS = 65_536;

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
  const inputs = decodeInputs(fields, 'input');
  return {
    operation: embeddingsOperation,
    dialect: 'chat',
    route,
    body,
    stream: false,
    size: sizeOfInputs(inputs),
    inputs,
    dimensions: fields.optionalCount('dimensions', MAX_DIMENSIONS),
    encoding: fields.has('encoding_format')
      ? fields.oneOf('encoding_format', ['float', 'base64'])
      : 'float',
  };
}
