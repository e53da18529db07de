// https://platform.claude.com/docs/en/build-with-claude/thinking
import { thinksUnasked } from '#config';
import type { JsonObject, Message } from '#core';
import type { ProviderCall } from '../codec.js';
import { asCount, asList, asObject } from '../json/json-values.js';
import type { CallDraft } from '../provider/call-draft.js';
import { budgetOf, nearestEffort } from '../provider/effort.js';

type CallHeaders = ProviderCall['headers'];

const BINDING_BETA = 'thinking-binding-controls-2026-08-01';
const MIN_BUDGET = 1024;

/** A caller of another dialect expects to see the reasoning, which newer models hide unasked. */
const ADAPTIVE = { type: 'adaptive', display: 'summarized' };

const OFF: readonly unknown[] = ['disabled', 'between_tools'];

/** Sets `thinking`, and names the caller's wish if the model cannot follow it. */
export function setThinking(call: CallDraft): void {
  const { request, model, members } = call;
  const enabled = request.reasoning?.enabled;
  if (enabled === undefined) return;
  if (!enabled) members.thinking = leastThinking(call);
  else {
    members.thinking = call.original ? fitThinking(call) : translateThinking(call);
    if (!members.thinking && !thinksUnasked(model)) call.dropReasoning();
  }
}

/** For once `thinking` is set. A model that cannot stop thinking is asked to do little of it. */
export function fitEffort(call: CallDraft, given: string | undefined): string | undefined {
  const { model, request, members } = call;
  const { outputEfforts: taken, mostEffortWithoutThinking: most } = model.traits;
  if (given === undefined) {
    const mustThink = model.traits.thinking === 'always' && !members.thinking;
    return request.reasoning?.enabled === false && mustThink ? taken?.[0] : undefined;
  }
  if (!taken) return given === 'minimal' ? 'low' : given;
  const isOff = most !== undefined && OFF.includes(asObject(members.thinking).type);
  const effort = nearestEffort(given, isOff ? taken.slice(0, taken.indexOf(most) + 1) : taken);
  if (effort === undefined && call.original) call.drop('output_config.effort');
  return effort;
}

function leastThinking(call: CallDraft): unknown {
  const { thinking: mode, takesThinkingBetweenTools } = call.model.traits;
  const given = call.original?.value.thinking;
  const { type } = asObject(given);
  // A caller of this dialect may know more about an unknown model than we do.
  if (given && mode === undefined) return given;
  if (mode === 'always' || mode === undefined) {
    if (takesThinkingBetweenTools && type === 'between_tools') return given;
    call.dropReasoning();
    return takesThinkingBetweenTools ? { type: 'between_tools' } : undefined;
  }
  if (type === 'disabled') return given;
  return mode === 'by_default' ? { type: 'disabled' } : undefined;
}

/** An unknown model is treated as a current one. */
function takesAdaptiveThinking({ model }: CallDraft): boolean {
  return model.traits.takesAdaptiveThinking ?? true;
}

function translateThinking(call: CallDraft): JsonObject | undefined {
  // Anthropic refuses a forced tool while it thinks, and the tool is what the caller relies on.
  if (call.forcesTool) return undefined;
  if (takesAdaptiveThinking(call)) return ADAPTIVE;
  const wanted = budgetOf(call.request.reasoning);
  return withinLimits(call, { type: 'enabled', budget_tokens: Math.max(wanted, MIN_BUDGET) });
}

/** The caller's own `thinking`, which it wrote without knowing which model would answer. */
function fitThinking(call: CallDraft): JsonObject | undefined {
  const thinking = asObject(call.original?.value.thinking);
  if (thinking.type === 'adaptive' && !takesAdaptiveThinking(call)) return translateThinking(call);
  if (thinking.type !== 'enabled') return thinking;
  if (call.model.traits.takesThinkingBudget ?? true) return withinLimits(call, thinking);
  return { ...ADAPTIVE, display: thinking.display ?? ADAPTIVE.display };
}

/**
 * Where the gateway writes the prompt, what precedes a thinking block may differ from last time,
 * as when memory drops a turn. Anthropic is then asked to drop the block, not refuse the request.
 * Returns the headers, with the beta that this needs.
 */
export function loosenBinding(call: CallDraft, headers: CallHeaders): CallHeaders {
  const isOursToWrite = !call.original || call.additions.history !== undefined;
  if (!call.model.traits.bindsThinking || !isOursToWrite || !call.conversation().some(isSigned)) {
    return headers;
  }
  const thinking = asObject(call.members.thinking ?? { type: 'adaptive' });
  if (thinking.type !== 'adaptive' || thinking.block_binding !== undefined) return headers;
  call.members.thinking = {
    ...thinking,
    block_binding: { prefix_mismatch_behavior: 'drop_block' },
  };
  const betas = headers?.['anthropic-beta'];
  return { ...headers, 'anthropic-beta': betas ? `${betas},${BINDING_BETA}` : BINDING_BETA };
}

export function isSigned({ parts }: Message): boolean {
  return parts.some((part) => part.type === 'reasoning' && part.signature?.dialect === 'anthropic');
}

function withinLimits({ members }: CallDraft, thinking: JsonObject): JsonObject | undefined {
  if (isInUnsignedToolLoop(asList(members.messages))) return undefined;
  const cap = asCount(members.max_tokens) || Infinity;
  if (asCount(thinking.budget_tokens) < cap) return thinking;
  const budget = Math.max(MIN_BUDGET, Math.floor(cap / 2));
  return budget < cap ? { ...thinking, budget_tokens: budget } : undefined;
}

/** With a budget, a tool loop must open with Anthropic's own thinking, and another model's has none. */
function isInUnsignedToolLoop(messages: readonly unknown[]): boolean {
  let isInLoop = false;
  for (let index = messages.length - 1; index >= 0; index--) {
    const { role, content } = asObject(messages[index]);
    const types = asList(content).map((block) => asObject(block).type);
    if (types.includes('thinking') || types.includes('redacted_thinking')) return false;
    if (types.includes('tool_result')) isInLoop = true;
    else if (role === 'user') break;
  }
  return isInLoop;
}
