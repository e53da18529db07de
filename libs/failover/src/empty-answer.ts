// A provider in trouble may answer 200 with nothing: https://github.com/mnfst/llm-gateway/issues/2709
import { isConversation, isEmptyAnswer, type Answer, type Exchange } from '#core';

/** A stop sequence can end an answer before its first token, and a sequel may have nothing to add. */
export function expectsOutput({ request, failover }: Exchange): boolean {
  return isConversation(request) && request.stop.length === 0 && !failover.outputSent;
}

/** A model that chooses to say nothing, as after a tool's result, still spends a token on that. */
export function wroteNothing(answer: Answer): boolean {
  if (!isEmptyAnswer(answer)) return false;
  // With `tool_calls`, the server has lost the call that its model wrote.
  return (
    answer.finish === 'tool_calls' || (answer.finish === 'stop' && !answer.usage?.outputTokens)
  );
}
