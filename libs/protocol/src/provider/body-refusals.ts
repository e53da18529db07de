// What any dialect's provider may refuse in a body, and a second call can do without.
import { LARGE_CAP, LONE_SURROGATES, UNUSUAL_PARAMETERS } from './refusable.js';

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
  /max_?(?:completion_|new_|output)?tokens.{0,60}(?:too large|less than|at most|<=|cannot be greater|(?:valid|supported) range|should be \[|which is the maximum)/i,
  /maximum tokens you requested exceeds the model limit|does not support max tokens >/,
  // A server that counts the cap against its window says so too.
  /\d (?:in|for) the completion|requested \d+ output tokens/,
];

/** An agent asks for all that its own vendor's models can write, which is more than most others can. */
export function ruleBehindCapRefusal(reason: string): string | undefined {
  return CAP_IS_TOO_LARGE.some((words) => words.test(reason)) ? LARGE_CAP : undefined;
}
