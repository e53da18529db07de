import type { InputPart, Message } from '#core';

/** The calls that have one id, which some models use again. */
interface Calls {
  /** For each, its own message and the results that have been put after that. */
  readonly turns: Message[][];
  /** The parts of each one's result so far. */
  readonly results: InputPart[][];
}

/**
 * Gives each call one result, straight after it, as every other dialect insists. Responses pairs the
 * two by id wherever they stand, and takes several for one call, which Codex's `notify` sends.
 * https://github.com/deepseek-ai/awesome-deepseek-integration/issues/740
 */
export function pairResults(messages: Message[]): void {
  if (isInOrder(messages)) return;
  const turns: Message[][] = [];
  const callsById = new Map<string, Calls>();
  for (const message of messages.splice(0)) {
    const calls = message.role === 'tool' ? callsById.get(message.callId) : undefined;
    if (calls && message.role === 'tool') {
      addResult(calls, message);
      continue;
    }
    const turn = [message];
    turns.push(turn);
    for (const part of message.parts) {
      if (part.type !== 'tool_call') continue;
      callsById.getOrInsertComputed(part.id, () => ({ turns: [], results: [] })).turns.push(turn);
    }
  }
  for (const turn of turns) for (const message of turn) messages.push(message);
}

/** Nearly every conversation is, and pairing would add a tenth to its request's CPU. */
function isInOrder(messages: readonly Message[]): boolean {
  let parts: Message['parts'] = [];
  let next = 0;
  for (const message of messages) {
    if (message.role !== 'tool') {
      parts = message.parts;
      next = 0;
      continue;
    }
    let call = parts[next++];
    while (call && call.type !== 'tool_call') call = parts[next++];
    if (call?.id !== message.callId) return false;
  }
  return true;
}

function addResult({ turns, results }: Calls, result: Extract<Message, { role: 'tool' }>): void {
  const unanswered = turns[results.length];
  if (!unanswered) {
    for (const part of result.parts) results.at(-1)?.push(part);
    return;
  }
  const parts = [...result.parts];
  results.push(parts);
  unanswered.push({ ...result, parts });
}
