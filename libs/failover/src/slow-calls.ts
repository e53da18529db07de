import { isConversation, type Answer, type AttemptRecord, type ModelRequest } from '#core';

const MS_AN_OUTPUT_TOKEN = 50;
const MS_AN_INPUT_TOKEN = 0.2;

/** Whether a call that succeeded counts as slow. `pausedMs` went on waiting for the caller. */
export function wasSlow(
  record: AttemptRecord,
  answer: Answer,
  request: ModelRequest,
  pausedMs: number,
): boolean {
  if (request.operation.isLengthy) return false;
  const { model, usage, startedAt, firstOutputAt = startedAt, endedAt } = record;
  const allowedMs = (outputTokens: number) =>
    model.breaker.slowCallMs +
    outputTokens * MS_AN_OUTPUT_TOKEN +
    usage.inputTokens * MS_AN_INPUT_TOKEN;
  if (endedAt - startedAt - pausedMs > allowedMs(usage.outputTokens)) return true;

  // A long answer's allowance must not excuse a long wait for its start, but thinking does.
  const mayHaveThought =
    model.reasoning === true ||
    (isConversation(request) && request.reasoning?.enabled === true) ||
    answer.parts[0]?.type === 'reasoning';
  // Not every provider says how much it thought.
  const thought = usage.reasoningTokens || (mayHaveThought ? usage.outputTokens : 0);
  return firstOutputAt - startedAt > allowedMs(thought);
}
