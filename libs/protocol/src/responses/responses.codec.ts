import { NO_USAGE, type Answer, type ChatRequest } from '#core';
import { encodeOpenAiError } from '../caller/openai-error.js';
import type { StreamingCodec } from '../codec.js';
import { blockOf } from '../stream/block-sequencer.js';
import { decodeResponsesRequest } from './responses.decoder.js';
import { closeResponse, encodeItem, makeItemId, openResponse } from './responses.output.js';
import { ResponsesWriter } from './responses.writer.js';

export const responsesCodec: StreamingCodec<ChatRequest> = {
  dialect: 'responses',
  decode: decodeResponsesRequest,
  encodeAnswer,
  encodeError: encodeOpenAiError,
  createWriter: (request) => new ResponsesWriter(request),
};

function encodeAnswer({ model, parts, finish, usage }: Answer, request: ChatRequest): string {
  const output = parts
    .map(blockOf)
    .map((block) => encodeItem(block, makeItemId(block), 'completed'));
  const response = openResponse(request, model);
  return JSON.stringify(closeResponse(response, output, finish, usage ?? NO_USAGE));
}
