import type { OpenAI } from 'openai';
import type { Citation, InputPart, JsonObject, Message, OutputPart, ToolCallPart } from '#core';
import { citationFields } from '../citations.js';
import { customInput } from '../json/tool-arguments.js';
import type { Wire } from '../json/wire.js';
import type { CallDraft } from '../provider/call-draft.js';
import { CallIds } from '../provider/call-ids.js';
import {
  attachmentsOf,
  fileName,
  fileUrl,
  joinText,
  PDF,
  resultText,
} from '../provider/content.js';
import { USUAL_CALL_IDS } from '../provider/refusable.js';
import { unsupported } from '../provider/unsupported.js';
import { withCallSignature, withReasoning } from './chat.reasoning.js';
import { handedOutIn } from './chat.signatures.js';

type ImageDetail = OpenAI.ChatCompletionContentPartImage.ImageURL['detail'];
type WireMessage = Wire<OpenAI.ChatCompletionMessageParam>;

/** https://github.com/vercel/ai/issues/5171 */
const USUAL_IDS = new CallIds(/^.{1,40}$/);
const SHORT_IDS = new CallIds(/^[a-zA-Z\d]{9}$/, false, 9);

export function callIdsFor({ refused }: CallDraft): CallIds {
  return refused.has(USUAL_CALL_IDS) ? SHORT_IDS : USUAL_IDS;
}

export function encodeChatMessages(messages: readonly Message[], call: CallDraft): object[] {
  const encoded: object[] = [];
  // A tool message holds only text, so its files follow the last result, in a user message.
  let files: InputPart[] = [];
  for (const [index, message] of messages.entries()) {
    const next = encodeMessage(message, call);
    if (next) encoded.push(next);
    if (message.role !== 'tool') continue;
    for (const file of attachmentsOf(message.parts)) files.push(file);
    if (files.length > 0 && messages[index + 1]?.role !== 'tool') {
      encoded.push({ role: 'user', content: files.map(encodePart) });
      files = [];
    }
  }
  return encoded;
}

export function encodeToolCall(
  call: ToolCallPart,
  id: string,
  noArguments = '{}',
): Wire<OpenAI.ChatCompletionMessageToolCall> {
  if (call.kind === 'custom') {
    return { id, type: 'custom', custom: { name: call.name, input: customInput(call.arguments) } };
  }
  return {
    id,
    type: 'function',
    function: { name: call.name, arguments: call.arguments || noArguments },
  };
}

export function encodeAnnotation(citation: Citation): OpenAI.ChatCompletionMessage.Annotation {
  return { type: 'url_citation', url_citation: citationFields(citation) };
}

function encodeMessage(message: Message, call: CallDraft): WireMessage | JsonObject | undefined {
  switch (message.role) {
    case 'system':
      return { role: 'system', content: joinText(message.parts) };
    case 'user': {
      const { parts } = message;
      const isText = parts.every((part) => part.type === 'text');
      return { role: 'user', content: isText ? joinText(parts) : parts.map(encodePart) };
    }
    case 'assistant':
      return encodeAssistant(message.parts, call);
    case 'tool':
      return {
        role: 'tool',
        tool_call_id: callIdsFor(call).ofResult(message.callId),
        content: resultText(message),
      };
  }
}

function encodePart(part: InputPart): Wire<OpenAI.ChatCompletionContentPart> {
  if (part.type === 'text') return { type: 'text', text: part.text };
  if (part.type === 'document') {
    if (part.source.type === 'url') throw unsupported('documents by URL');
    if (part.source.mediaType !== PDF) throw unsupported('documents other than PDF and text');
    return { type: 'file', file: { filename: fileName(part), file_data: fileUrl(part) } };
  }
  const detail = (part.detail === 'original' ? 'high' : part.detail) as ImageDetail;
  return { type: 'image_url', image_url: { url: fileUrl(part), detail } };
}

function encodeAssistant(parts: readonly OutputPart[], draft: CallDraft): JsonObject | undefined {
  const content = joinText(parts, '');
  const ids = callIdsFor(draft);
  const handedOut = handedOutIn(parts, draft.model.provider.id);
  const extras = handedOut && new Map(handedOut.extras);
  const calls = [];
  let reasoning = '';
  for (const part of parts) {
    // Signed reasoning is another vendor's.
    if (part.type === 'reasoning' && !part.signature) reasoning += part.text;
    if (part.type !== 'tool_call') continue;
    const call = encodeToolCall(part, ids.ofCall(part.id));
    calls.push(extras ? { ...call, extra_content: extras.get(part.id) } : call);
  }
  if (calls.length === 0) {
    return content === ''
      ? undefined
      : withReasoning({ role: 'assistant', content }, reasoning, draft);
  }
  const message = {
    role: 'assistant',
    content: content || null,
    tool_calls: calls,
    reasoning_details: handedOut?.details.length ? handedOut.details : undefined,
  };
  return withCallSignature(withReasoning(message, reasoning, draft), draft);
}
