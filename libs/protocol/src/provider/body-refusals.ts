// What any dialect's provider may refuse in a body, and a second call can do without.
import { AFFORDABLE_CAP, LONE_SURROGATES, UNUSUAL_PARAMETERS } from './refusable.js';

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

const CAP_IS_TOO_LARGE = [
  /max_?(?:completion|new|output)?_?tokens.{0,60}(?:too large|less than|at most|<=|cannot be greater|(?:valid|supported|out of) range|should be \[|exceeds|maximum)/i,
  /maximum tokens you requested exceeds the model limit|does not support max tokens >/,
  // A server that counts the cap against its window says so too.
  /\d (?:in|for) the completion|requested \d+ output tokens/,
];

/** These looser words do for a budget's cap, which no caller asked for. */
const CAP_NAME = /\bmax_(?:completion_|output_)?tokens\b/;
const TOO_HIGH = /too large|at most|less than|exceed|maximum|range/i;
const START_OF_RANGE = /(?:\[|from )(\d+)(?:,| to )/;

/** `rule` says whose cap it is. */
export function saysCapIsTooLarge(reason: string, cap: number, rule: string): boolean {
  // A refusal that names a range may be of a cap below it, and a call without that cap would pass it.
  if (cap < Number(START_OF_RANGE.exec(reason)?.[1] ?? 0)) return false;
  if (CAP_IS_TOO_LARGE.some((words) => words.test(reason))) return true;
  return rule === AFFORDABLE_CAP && CAP_NAME.test(reason) && TOO_HIGH.test(reason);
}
