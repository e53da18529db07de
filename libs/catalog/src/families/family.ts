// What each family of models takes and refuses. No price library has this, so it is kept by hand.
import type { Traits } from '../traits.js';

export interface Family {
  /** Its groups `major` and `minor`, where it has them, are the version. */
  readonly pattern: RegExp;
  /** Oldest first. Each changes the traits that it names, from its version on. */
  readonly versions: readonly { from?: string; traits: Traits; source: string }[];
}

/** For traits that hold whatever the version. */
export function family(pattern: RegExp, traits: Traits, source: string): Family {
  return { pattern, versions: [{ traits, source }] };
}

export const TO_HIGH = ['low', 'medium', 'high'];
export const TO_XHIGH = [...TO_HIGH, 'xhigh'];
export const TO_MAX = [...TO_XHIGH, 'max'];
