// A server that no vendor describes teaches its rules by its refusals.
import {
  DEVELOPER_ROLE,
  LATER_SYSTEM,
  NO_REASONING_TEXT,
  OPTIONAL_MEMBERS,
  REASONING_SUMMARY,
  REASONING_TEXT,
  RESPONSES_API,
  TWO_USER_TURNS,
  USER_AFTER_TOOL,
  USUAL_CALL_IDS,
} from '../provider/refusable.js';

/** The members that vendors turn thinking on and off with. */
export const THINKING_MEMBERS = [
  'thinking',
  'enable_thinking',
  'reasoning',
  'chat_template_kwargs',
];

/** https://github.com/vllm-project/vllm/issues/41114, https://github.com/nicholasgriffintn/ai-platform/issues/414 */
const SYSTEM_OUT_OF_PLACE =
  /System message must be at the beginning|Unexpected role 'system' after|for serving but got system/;

const RULES: readonly [RegExp, string][] = [
  [SYSTEM_OUT_OF_PLACE, LATER_SYSTEM],
  [/Unexpected role 'user' after role 'tool'/, USER_AFTER_TOOL],
  // https://github.com/anomalyco/opencode/issues/1680
  [/^Tool call id was .* with a length of 9/, USUAL_CALL_IDS],
  // https://github.com/charmbracelet/crush/issues/279
  [/roles must alternate/, TWO_USER_TURNS],
  // https://github.com/ChatLab/ChatLab/issues/480
  [
    /\bdeveloper is not one of|(?:variant|role|value|tag):? .?developer\b|Unexpected message role/i,
    DEVELOPER_ROLE,
  ],
  // https://github.com/anomalyco/opencode/issues/24122
  [/reasoning_content\b.{0,40}(?:must be passed back|is missing)/, NO_REASONING_TEXT],
  // https://github.com/janhq/jan/issues/8136
  [/messages\.\d.*reasoning(?:_content)?(?:' is unsupported|: Extra inputs)/, REASONING_TEXT],
  // Ollama's Chat Completions.
  [/" does not support thinking$/, 'reasoning_effort'],
];

/** In the words of OpenAI, Pydantic, Groq, Fireworks and Google. */
const UNKNOWN_MEMBER =
  /^(?:Unknown parameter: '|Unrecognized request argument supplied: )(\w+)|^(\w+): Extra inputs|property '(\w+)' is unsupported|not permitted, field: '(\w+)'|Unknown name "(\w+)"/;

export function ruleBehindChatRefusal(reason: string): string | undefined {
  const [, rule] = RULES.find(([words]) => words.test(reason)) ?? [];
  if (rule) return rule;
  const member = UNKNOWN_MEMBER.exec(reason)?.slice(1).find(Boolean) ?? '';
  return OPTIONAL_MEMBERS.includes(member) || THINKING_MEMBERS.includes(member)
    ? member
    : undefined;
}

/** Our own words, for a stream that OpenAI's SDK could not read. llama.cpp sends such. */
export const UNPLACED_ITEMS = "The server's Responses stream gives its items no output_index.";

/** https://github.com/continuedev/continue/issues/9067 */
const NO_SUMMARIES =
  /verified to generate reasoning summaries|^(?:Unsupported|Unknown) parameter: 'reasoning\.summary'/;

/** Such a server makes Chat messages of the items, and on Chat every rule can be kept to. */
export function ruleBehindResponsesRefusal(reason: string): string | undefined {
  if (NO_SUMMARIES.test(reason)) return REASONING_SUMMARY;
  if (SYSTEM_OUT_OF_PLACE.test(reason)) return LATER_SYSTEM;
  const needsChat = reason === UNPLACED_ITEMS || RULES.some(([words]) => words.test(reason));
  return needsChat ? RESPONSES_API : undefined;
}
