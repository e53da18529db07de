import { thinksUnasked } from '#config';
import type { Reasoning } from '#core';
import type { CallDraft } from './call-draft.js';

const LEVELS = ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'];
const rankOf = (level: string) => LEVELS.indexOf(level);

const BUDGETS = new Map([
  ['minimal', 1024],
  ['low', 2048],
  ['high', 16_384],
  ['xhigh', 32_768],
  ['max', 32_768],
]);

/** In tokens, for a model that has no levels. */
export function budgetOf(reasoning: Reasoning | undefined): number {
  return reasoning?.budgetTokens ?? BUDGETS.get(reasoning?.effort ?? '') ?? 4096;
}

/** Of the `taken` levels that leave reasoning on. It rounds up, but never past `high`. */
export function nearestEffort(wanted: string, taken: readonly string[]): string | undefined {
  const levels = taken.filter((level) => level !== 'none');
  // A level that is newer than this list is for the provider to judge.
  if (levels.includes(wanted) || (rankOf(wanted) < 0 && levels.length > 0)) return wanted;
  const isAbove = (level: string) => rankOf(level) > rankOf(wanted);
  return (
    levels.find((level) => isAbove(level) && rankOf(level) <= rankOf('high')) ??
    levels.findLast((level) => !isAbove(level))
  );
}

/**
 * The level to send as `setting`. What the model cannot be told of the caller's wish is named.
 * `isSwitched`: another member turns its thinking on and off.
 */
export function effortFor(
  call: CallDraft,
  setting: string,
  isSwitched = false,
): string | undefined {
  const { model, original, request } = call;
  const { reasoning } = request;
  if (!reasoning) return undefined;
  const taken = levelsOf(call, setting);
  if (reasoning.enabled) {
    const wanted = reasoning.effort ?? effortOfBudget(reasoning);
    // Few models have a level above `high`.
    const unchecked = wanted === 'max' && !original ? 'high' : wanted;
    const effort = taken ? nearestEffort(wanted, taken) : unchecked;
    if (effort === undefined && (reasoning.effort !== undefined || !isSwitched)) {
      call.dropReasoning();
    }
    return effort;
  }
  const { thinking } = model.traits;
  if (isSwitched && thinking !== 'always') return original && !taken ? 'none' : undefined;
  // A caller of this dialect may know more about an unknown model than we do.
  const takesNone = taken ? taken.includes('none') : original !== undefined;
  if (takesNone) return 'none';
  if (thinking === undefined || thinksUnasked(model) || original) call.dropReasoning();
  return taken && nearestEffort('none', taken);
}

/** Undefined where they are not known. */
function levelsOf(
  { model, quirks, refused }: CallDraft,
  setting: string,
): readonly string[] | undefined {
  if (refused.has(setting) || model.traits.thinking === 'never') return [];
  return quirks.efforts ?? model.traits.efforts;
}

function effortOfBudget({ budgetTokens }: Reasoning): string {
  if (budgetTokens === undefined) return 'medium';
  return budgetTokens < 4096 ? 'low' : budgetTokens < 16_384 ? 'medium' : 'high';
}
