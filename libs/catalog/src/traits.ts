import { CLAUDE } from './families/claude.js';
import { GPT } from './families/gpt.js';
import { OTHERS } from './families/others.js';

/** Every family that matches applies, the later over the earlier. */
export const FAMILIES = [...GPT, ...CLAUDE, ...OTHERS];

/** How a model behaves, whoever serves it. A trait that is unset is not known. */
export interface Traits {
  readonly thinking?: 'never' | 'on_request' | 'by_default' | 'always';
  /** The levels of `reasoning_effort` that it takes, in rising order. `none` turns its reasoning off. */
  readonly efforts?: readonly string[];
  /** The same for `output_config.effort` on Messages. */
  readonly outputEfforts?: readonly string[];
  readonly mostEffortWithoutThinking?: string;
  /** It takes tools only on Responses, unless its reasoning is turned off. */
  readonly toolsNeedResponses?: boolean;
  /** It refuses `max_tokens`, and takes `max_completion_tokens`. */
  readonly needsNewerCapName?: boolean;
  readonly takesSampling?: boolean;
  readonly takesSamplingWhileThinking?: boolean;
  readonly takesStop?: boolean;
  readonly takesPrefill?: boolean;
  readonly takesForcedTool?: boolean;
  readonly takesThinkingBudget?: boolean;
  readonly takesAdaptiveThinking?: boolean;
  readonly takesThinkingBetweenTools?: boolean;
  /** On Messages, it takes a `system` turn inside the conversation. */
  readonly takesLaterSystem?: boolean;
  /** On Chat Completions too, where only a server in front of it gives `cache_control` a meaning. */
  readonly takesCacheMarks?: boolean;
  /** It refuses its own earlier thinking once anything ahead of that has changed. */
  readonly bindsThinking?: boolean;
  /** It reads its earlier reasoning. Where that is `needed`, it refuses a tool loop without. */
  readonly reasoningBack?: 'read' | 'needed';
  /** On Converse: a tool's results must have their turn to themselves. */
  readonly needsResultsAlone?: boolean;
  /** On Converse: its effort goes in `reasoningConfig`. */
  readonly takesReasoningConfig?: boolean;
  /** It refuses a tool call that comes back with no signature. */
  readonly needsCallSignatures?: boolean;
  /** Google charges for a call in which it searches, and not for each search. */
  readonly paysOnceForSearches?: boolean;
  /** Its price in a service tier, as a multiple of the standard one, where its listing has none. */
  readonly fastPriceFactor?: number;
  readonly flexPriceFactor?: number;
}

/** A version that is newer than the catalog gets the traits of its family's newest. */
export function traitsOf(name: string): Traits {
  const traits = {};
  for (const { pattern, versions } of FAMILIES) {
    const match = pattern.exec(name);
    if (!match) continue;
    const { major = 0, minor = 0 } = match.groups ?? {};
    for (const { from = '0', traits: changed } of versions) {
      const [fromMajor = 0, fromMinor = 0] = from.split('.').map(Number);
      const order = Number(major) - fromMajor || Number(minor) - fromMinor;
      if (order >= 0) Object.assign(traits, changed);
    }
  }
  return traits;
}
