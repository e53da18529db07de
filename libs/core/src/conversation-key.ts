import { hash } from 'node:crypto';
import type { Exchange } from './exchange.js';
import type { ChatRequest } from './request.js';

const OPENING_CHARACTERS = 2048;

/** The same for every turn of one caller's conversation, on every replica. */
export function conversationKeyOf({ caller, sessionId }: Exchange, request: ChatRequest): string {
  const named = sessionId ?? request.conversationKey;
  return hash('sha1', JSON.stringify([caller.id, named ?? openingOf(request)]), 'base64');
}

/** What the user said before the first answer, which every later turn repeats. */
function openingOf({ messages }: ChatRequest): unknown[] {
  const opening: unknown[] = [];
  for (const { role, parts } of messages) {
    if (role === 'assistant') break;
    if (role !== 'user') continue;
    for (const part of parts) {
      if (part.type !== 'text') continue;
      const { text } = part;
      opening.push(text.length, typeof text === 'string' ? text : text.opening(OPENING_CHARACTERS));
    }
  }
  return opening;
}
