import type { InputPart, JsonObject, Message, OutputPart, ToolCallPart } from '#core';
import { CallIds } from '../provider/call-ids.js';
import { imagesOf, imageUrl, joinText, resultText } from '../provider/content.js';

export const CHAT_CALL_IDS = new CallIds(/^.{1,40}$/);

export function encodeChatMessages(messages: readonly Message[]): JsonObject[] {
  const encoded: JsonObject[] = [];
  // A tool message holds only text, so its images follow the turn's last result as a user's.
  let images: InputPart[] = [];
  for (const [index, message] of messages.entries()) {
    const next = encodeMessage(message);
    if (next) encoded.push(next);
    if (message.role !== 'tool') continue;
    for (const image of imagesOf(message.parts)) images.push(image);
    if (images.length > 0 && messages[index + 1]?.role !== 'tool') {
      encoded.push({ role: 'user', content: images.map(encodePart) });
      images = [];
    }
  }
  return encoded;
}

export function encodeToolCall(call: ToolCallPart, id: string): JsonObject {
  return { id, type: 'function', function: { name: call.name, arguments: call.arguments || '{}' } };
}

function encodeMessage(message: Message): JsonObject | undefined {
  switch (message.role) {
    case 'system':
      return { role: 'system', content: joinText(message.parts) };
    case 'user': {
      const { parts } = message;
      const isText = parts.every((part) => part.type === 'text');
      return { role: 'user', content: isText ? joinText(parts) : parts.map(encodePart) };
    }
    case 'assistant':
      return encodeAssistant(message.parts);
    case 'tool':
      return {
        role: 'tool',
        tool_call_id: CHAT_CALL_IDS.ofResult(message.callId),
        content: resultText(message),
      };
  }
}

function encodePart(part: InputPart): JsonObject {
  if (part.type === 'text') return { type: 'text', text: part.text };
  const detail = part.detail === 'original' ? 'high' : part.detail;
  return { type: 'image_url', image_url: { url: imageUrl(part), detail } };
}

function encodeAssistant(parts: readonly OutputPart[]): JsonObject | undefined {
  const content = joinText(parts, '');
  const calls = parts
    .filter((part) => part.type === 'tool_call')
    .map((call) => encodeToolCall(call, CHAT_CALL_IDS.ofCall(call.id)));
  if (calls.length > 0) return { role: 'assistant', content: content || null, tool_calls: calls };
  return content === '' ? undefined : { role: 'assistant', content };
}
