// Items and their limits: https://www.npmjs.com/package/openai
// Encrypted content: https://github.com/BerriAI/litellm/issues/29733
import type { Prompt, Turn } from '../prompt.js';
import { checkToolName, refuseIf } from '../rules.js';
import type { InputItem, ResponsesRequest } from './responses.request.js';
import {
  checkEffort,
  checkFile,
  checkImageUrl,
  checkJsonIsAskedFor,
  checkNoneOf,
  checkParameters,
  checkRange,
  checkSampling,
} from './shared.rules.js';

const FOREIGN_FIELDS = [
  'messages',
  'system',
  'max_tokens',
  'max_completion_tokens',
  'response_format',
  'reasoning_effort',
  'stop',
];
const ID_PREFIXES = new Map([
  ['message', 'msg'],
  ['function_call', 'fc'],
  ['custom_tool_call', 'ctc'],
  ['reasoning', 'rs'],
]);
const INPUT_PARTS = ['string', 'input_text', 'input_image', 'input_file', 'input_audio'];
const OUTPUT_PARTS = ['string', 'output_text', 'refusal'];
const MIN_OUTPUT_TOKENS = 16;
const MAX_CALL_ID_LENGTH = 64;

/** `encrypted` is the only encrypted content that this provider can read. */
export function checkResponses(request: ResponsesRequest, prompt: Prompt, encrypted: string): void {
  checkNoneOf(FOREIGN_FIELDS, request);
  checkSampling(request);
  checkEffort('reasoning.effort', request.model, request.reasoning?.effort);
  checkRange('max_output_tokens', request.max_output_tokens, MIN_OUTPUT_TOKENS);
  for (const { type, name, parameters } of request.tools ?? []) {
    if (type !== 'function') continue;
    checkToolName(name);
    checkParameters(request.model, name, parameters);
  }
  request.input.forEach((item, index) => checkItem(item, index, encrypted));
  checkJsonIsAskedFor(request.text?.format?.type, prompt);

  // Stored items and responses hold calls that the input does not show.
  const refersToStore =
    request.previous_response_id ?? request.input.some((item) => item.type === 'item_reference');
  if (!refersToStore) checkPairs(prompt.turns);
}

/** https://github.com/continuedev/continue/issues/9067 */
export function checkUnverified({ reasoning }: ResponsesRequest): void {
  refuseIf(
    reasoning?.summary,
    'Your organization must be verified to generate reasoning summaries.',
    'reasoning.summary',
    'unsupported_value',
  );
}

/** By id, wherever they stand: https://github.com/deepseek-ai/awesome-deepseek-integration/issues/740 */
function checkPairs(turns: readonly Turn[]): void {
  const called = new Set(turns.flatMap(({ callIds = [] }) => callIds));
  const answered = new Set(turns.flatMap(({ resultOf }) => resultOf ?? []));
  const [unanswered] = called.difference(answered);
  const [uncalled] = answered.difference(called);
  refuseIf(unanswered, `No tool output found for function call ${unanswered}.`, 'input');
  refuseIf(
    uncalled,
    `No tool call found for function call output with call_id ${uncalled}.`,
    'input',
  );
}

function checkItem(item: InputItem, index: number, encrypted: string): void {
  const param = `input.${index}`;
  const prefix = ID_PREFIXES.get(item.type) ?? '';
  refuseIf(item.id && !item.id.startsWith(prefix), `${param}.id: must begin with ${prefix}`, param);
  checkRange(`${param}.call_id.length`, item.call_id?.length, 1, MAX_CALL_ID_LENGTH);

  if (item.type === 'message') checkMessage(item, param);
  if (item.type === 'function_call') {
    refuseIf(
      !item.name || typeof item.arguments !== 'string',
      `${param}: needs name and arguments`,
    );
  }
  for (const { encrypted_content: given } of [item, ...(item.content ?? [])]) {
    refuseIf(
      given && given !== encrypted,
      `${param}: the encrypted content could not be verified`,
      param,
      'invalid_encrypted_content',
    );
  }
}

function checkMessage({ role, content }: InputItem, param: string): void {
  refuseIf(!role || !content, `${param}: needs role and content`, param);
  const allowed = role === 'assistant' ? OUTPUT_PARTS : INPUT_PARTS;
  for (const part of content ?? []) {
    refuseIf(!allowed.includes(part.type), `${param}: this role cannot send ${part.type}`, param);
    checkNoneOf(['cache_control'], part);
    if (part.image_url) checkImageUrl(part.image_url);
    checkFile(part);
  }
}
