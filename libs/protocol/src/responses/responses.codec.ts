import { isText, NO_USAGE, textOf, type Answer, type ChatRequest } from '#core';
import { encodeChatError } from '../chat/chat.error.js';
import type { CallerCodec, StreamingCodec } from '../codec.js';
import { makeId, unixSeconds } from '../ids.js';
import { asObject } from '../json/json-values.js';
import { chatOperation } from '../operations/chat.operation.js';
import { compactionOperation } from '../operations/compaction.operation.js';
import { blocksOf } from '../stream/block-sequencer.js';
import { compactionItem } from './compaction.js';
import { decodeResponsesRequest } from './responses.decoder.js';
import { encodeItem, encodeUsage, makeItemId } from './responses.output.js';
import { closeResponse, openResponse } from './responses.resource.js';
import { inputItemsOf } from './responses.state.js';
import { ResponsesWriter } from './responses.writer.js';

export const responsesCodec: StreamingCodec<ChatRequest> = {
  operation: chatOperation,
  decode: (body, headers) => decodeResponsesRequest(chatOperation, body, headers),
  encodeAnswer,
  encodeError: encodeChatError,
  encodeUsage,
  createWriter: (request, isStored) => new ResponsesWriter(request, isStored),
};

export const compactionCodec: CallerCodec<ChatRequest> = {
  operation: compactionOperation,
  decode: (body, headers) => decodeResponsesRequest(compactionOperation, body, headers),
  encodeAnswer: encodeCompacted,
  encodeError: encodeChatError,
};

function encodeAnswer(answer: Answer, request: ChatRequest, isStored?: boolean): string {
  const { model, parts, finish, usage } = answer;
  const output = request.compacts
    ? [compactionItem(textOf(parts))]
    : blocksOf(answer).map((block) => encodeItem(block, makeItemId(block), 'completed'));
  const response = openResponse(request, model, isStored);
  return JSON.stringify(closeResponse(response, output, finish, usage ?? NO_USAGE));
}

/** As OpenAI does, it keeps what the caller said word for word, ahead of the summary. */
function encodeCompacted({ parts, usage }: Answer, request: ChatRequest): string {
  const kept = inputItemsOf(request)
    .map(asObject)
    .filter(({ role }) => role !== undefined && role !== 'assistant')
    .map((item) => ({
      id: makeId('msg_'),
      type: 'message',
      status: 'completed',
      ...item,
      content: isText(item.content) ? [{ type: 'input_text', text: item.content }] : item.content,
    }));
  return JSON.stringify({
    id: makeId('resp_'),
    object: 'response.compaction',
    created_at: unixSeconds(),
    output: [...kept, compactionItem(textOf(parts))],
    usage: encodeUsage(usage ?? NO_USAGE),
  });
}
