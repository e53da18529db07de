import type { Model } from '#config';
import {
  addUsage,
  isConversation,
  textOf,
  type ChatRequest,
  type Exchange,
  type Hook,
  type Outcome,
  type Plan,
  type Usage,
} from '#core';
import type { AnswerBuilder } from '#protocol';
import type { Collaborators, OutputStream } from './collaborators.js';
import { FailoverLoop } from './failover-loop.js';
import { askToCarryOn } from './sequel-prompt.js';
import { SequelRelay } from './sequel-relay.js';
import type { Completed, Interrupted } from './task.js';

/** Has other calls carry on a stream that broke. Undefined if it cannot be made whole. */
export async function resume(
  collaborators: Collaborators,
  exchange: Exchange,
  stream: OutputStream,
  hooks: readonly Hook[],
  { model, usage, partial }: Interrupted,
): Promise<Outcome | undefined> {
  const { request, route, routing } = exchange;
  if (!route.resume || !isConversation(request)) return undefined;

  const { passed } = partial;
  const firstText = textOf(passed.parts);
  const again = routing.order.filter((candidate) => candidate.model === model);
  let plan: Plan = [...modelsAfter(model, routing.order), ...again];
  let used = usage;
  while (plan.length > 0 && canBeResumed(request, passed)) {
    const text = textOf(passed.parts);
    // Text that a sequel has added was not followed by the first stream's call.
    const soFar = { passed, hasCall: partial.hasCall && text === firstText };
    stream.send(stream.writer.closeReasoning?.() ?? '');
    const rest = await new FailoverLoop(collaborators, exchange, {
      plan,
      additionsFor: (next) => askToCarryOn(request, exchange.conversation.additionsFor(next), text),
      hooks,
      output: { stream, createRelay: () => new SequelRelay(stream, request, soFar) },
    }).run();
    if (!rest) return undefined;
    if (rest.answer) {
      return conclude(stream, passed, rest, usageToReport(request, used, rest.usage));
    }
    used = addUsage(used, rest.usage);
    // Each sequel is billed for the whole prompt, so no model gets to write a second.
    plan = modelsAfter(rest.model, plan).filter((candidate) => candidate.model !== model);
  }
  return undefined;
}

function modelsAfter(model: Model, plan: Plan): Plan {
  return plan.slice(plan.findIndex((candidate) => candidate.model === model) + 1);
}

function conclude(
  stream: OutputStream,
  passed: AnswerBuilder,
  { model, answer }: Completed,
  usage: Usage,
): Outcome {
  const { finish: reason, stopSequence } = answer;
  stream.holdBack(stream.writer.write({ type: 'usage', usage }));
  stream.holdBack(stream.writer.write({ type: 'finish', reason, stopSequence }));
  const { parts, native } = passed.build();
  return { source: 'model', model, resumed: true, answer: { ...answer, parts, native, usage } };
}

function canBeResumed(request: ChatRequest, passed: AnswerBuilder): boolean {
  const { nativeFeatures, nativeTools, messages, carriesOn } = request;
  const isPrefilled = messages.at(-1)?.role === 'assistant' && !carriesOn;
  if (nativeFeatures.length > 0 || isPrefilled) return false;
  if (passed.parts.some(({ type }) => type === 'tool_call' || type === 'refusal')) return false;
  // A hosted tool's work is whole once text follows it.
  const callsNativeTool = passed.native.some(({ tool = '' }) => nativeTools.includes(tool));
  return !callsNativeTool && !passed.endsInNative;
}

/** An agent takes its input tokens for the size of its context, and would compact it at half of the window. */
function usageToReport({ tools }: ChatRequest, earlier: Usage, last: Usage): Usage {
  const sum = addUsage(earlier, last);
  const { outputTokens, reasoningTokens } = sum;
  return tools.length === 0 ? sum : { ...last, outputTokens, reasoningTokens };
}
