import type { OpenAI } from 'openai';
import { citationsOf, NO_USAGE, type Answer, type ChatRequest } from '#core';
import { encodeChatError } from './chat.error.js';
import type { StreamingCodec } from '../codec.js';
import { makeId, unixSeconds } from '../ids.js';
import type { Wire } from '../json/wire.js';
import { chatOperation } from '../operations/chat.operation.js';
import { decodeChatRequest } from './chat.decoder.js';
import { encodeAnnotation, encodeToolCall } from './chat.messages.js';
import { encodeReasoningDetails } from './chat.reasoning-details.js';
import { encodeChatUsage } from './chat.usage.js';
import { ChatWriter } from './chat.writer.js';

export const chatCodec: StreamingCodec<ChatRequest> = {
  operation: chatOperation,
  decode: decodeChatRequest,
  encodeAnswer,
  encodeError: encodeChatError,
  encodeUsage: encodeChatUsage,
  createWriter: (request) => new ChatWriter(request),
};

function encodeAnswer(answer: Answer): string {
  const texts = { text: '', reasoning: '', refusal: '' };
  const calls = [];
  for (const part of answer.parts) {
    if (part.type === 'tool_call') {
      calls.push(encodeToolCall(part, part.id, answer.finish === 'length' ? '' : '{}'));
    } else texts[part.type] += part.text;
  }
  const citations = citationsOf(answer.native);
  const message = {
    role: 'assistant' as const,
    content: texts.text === '' && (calls.length > 0 || texts.refusal !== '') ? null : texts.text,
    refusal: texts.refusal || null,
    reasoning_content: texts.reasoning || undefined,
    reasoning_details: calls.length > 0 ? encodeReasoningDetails(answer.parts) : undefined,
    annotations: citations.length > 0 ? citations.map(encodeAnnotation) : undefined,
    tool_calls: calls.length > 0 ? calls : undefined,
  };
  return JSON.stringify({
    id: answer.id ?? makeId('chatcmpl-'),
    object: 'chat.completion',
    created: unixSeconds(),
    model: answer.model,
    choices: [{ index: 0, message, logprobs: null, finish_reason: answer.finish }],
    usage: encodeChatUsage(answer.usage ?? NO_USAGE),
  } satisfies Wire<OpenAI.ChatCompletion>);
}
