// What any dialect's provider may refuse in a body, and a second call can do without.
import { LONE_SURROGATES, UNUSUAL_PARAMETERS } from './refusable.js';

/** https://github.com/anthropics/claude-code/issues/60394 */
const HALF_A_CHARACTER = /no (?:low|high) surrogate in string/;
/** In Anthropic's words and in OpenAI's. */
const ODD_SCHEMA =
  /(?:anyOf|'not') at the top level|schema missing (?:items|properties)|is not a 'regex'|Property keys should match/;

export function ruleBehindBodyRefusal(reason: string): string | undefined {
  if (HALF_A_CHARACTER.test(reason)) return LONE_SURROGATES;
  const isToolsSchema = ODD_SCHEMA.test(reason) && !reason.includes('response_format');
  return isToolsSchema ? UNUSUAL_PARAMETERS : undefined;
}
