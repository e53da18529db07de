import { sizeOfMessages, type Message } from '#core';
import type { CallDraft } from './call-draft.js';

/** Anthropic caches no prompt of fewer tokens, and no token is shorter than a byte. */
const SHORTEST_CACHED_PROMPT = 1024;

/** A write to the cache costs more than plain input, so only a prompt that will be sent again gets one. */
export function isWorthCaching({
  request,
  additions: { history = [] },
  model,
}: CallDraft): boolean {
  const isAnswer = ({ role }: Message) => role === 'assistant';
  const goesOn = request.tools.length > 0 || history.length > 0 || request.messages.some(isAnswer);
  if (!goesOn || !model.traits.takesCacheMarks) return false;
  const { bytes, attachments } = request.size;
  return attachments > 0 || bytes + sizeOfMessages(history).bytes >= SHORTEST_CACHED_PROMPT;
}
