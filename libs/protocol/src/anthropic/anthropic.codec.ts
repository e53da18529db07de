import type { Answer, ChatRequest, GatewayError } from '#core';
import type { CallerCodec, StreamingCodec } from '../codec.js';
import { makeId } from '../ids.js';
import { chatOperation } from '../operations/chat.operation.js';
import { countOperation } from '../operations/count.operation.js';
import { blocksOf } from '../stream/block-sequencer.js';
import { decodeMessagesRequest } from './anthropic.decoder.js';
import { anthropicError } from './anthropic.error.js';
import { encodeCitation, encodeOutputBlock } from './anthropic.messages.js';
import { encodeAnthropicUsage, encodeStop } from './anthropic.outcome.js';
import { AnthropicWriter } from './anthropic.writer.js';

export const messagesCodec: StreamingCodec<ChatRequest> = {
  operation: chatOperation,
  decode: (body, headers) => decodeMessagesRequest(chatOperation, body, headers),
  encodeAnswer,
  encodeError,
  encodeUsage: encodeAnthropicUsage,
  createWriter: (request) => new AnthropicWriter(request),
};

export const countTokensCodec: CallerCodec<ChatRequest> = {
  operation: countOperation,
  decode: (body, headers) => decodeMessagesRequest(countOperation, body, headers),
  encodeAnswer: ({ usage }) => JSON.stringify({ input_tokens: usage?.inputTokens ?? 0 }),
  encodeError,
};

function encodeAnswer(answer: Answer): string {
  const blocks = answer.native.length > 0 ? blocksOf(answer) : [];
  return JSON.stringify({
    id: answer.id ?? makeId('msg_'),
    type: 'message',
    role: 'assistant',
    model: answer.model,
    content: answer.parts.map((part, index) => {
      const citations = blocks[index]?.citations?.map(encodeCitation);
      return citations ? { ...encodeOutputBlock(part), citations } : encodeOutputBlock(part);
    }),
    ...encodeStop(answer.finish, answer.stopSequence),
    usage: encodeAnthropicUsage(answer.usage),
  });
}

function encodeError(error: GatewayError, requestId: string): string {
  return JSON.stringify({ ...anthropicError(error), request_id: requestId });
}
