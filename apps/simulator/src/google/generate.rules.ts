import { refuseIf } from '../rules.js';
import { sign } from '../signature.js';
import { callsIn, type Content, type GenerateRequest } from './generate.request.js';

/** What may stand for a lost signature: https://ai.google.dev/gemini-api/docs/thought-signatures */
const PLACEHOLDERS = [
  'context_engineering_is_the_way_to_go',
  'skip_thought_signature_validator',
].flatMap((word) => [word, Buffer.from(word).toString('base64')]);

/** https://github.com/google-gemini/gemini-cli/issues/19083 */
const MOST_FUNCTIONS = 512;

/** Vertex and AI Studio refuse each other's: https://github.com/BerriAI/litellm/issues/32140 */
export const signCall = (issuer: string, name: string): string => sign(issuer, name);

export function checkGenerate(model: string, request: GenerateRequest, issuer: string): void {
  const { contents, generationConfig: config } = request;
  const generation = Number(/^gemini-([\d.]+)/.exec(model)?.[1] ?? 4);
  // https://github.com/Zoo-Code-Org/Zoo-Code/issues/1052
  refuseIf(
    generation >= 3.6 && contents.at(-1)?.role === 'model',
    'Requests ending with a model turn are not supported.',
  );
  refuseIf(
    request.tools?.some(({ functionDeclarations: all = [] }) => all.length > MOST_FUNCTIONS),
    `The GenerateContentRequest proto is invalid:\n  * tools[0].function_declarations: [FIELD_INVALID] At most ${MOST_FUNCTIONS} function declarations can be specified.`,
  );
  checkResults(contents);
  if (generation >= 3) checkSignatures(contents, issuer);
  checkSchema(config.responseJsonSchema);

  // https://ai.google.dev/gemini-api/docs/thinking
  const { thinkingLevel: level, thinkingBudget: budget } = config.thinkingConfig ?? {};
  refuseIf(
    level && budget !== undefined,
    'You can only set only one of thinking budget and thinking level.',
  );
  refuseIf(
    (level && generation < 3) ||
      (level === 'MINIMAL' && (generation >= 4 || model.includes('-pro'))) ||
      (level === 'XHIGH' && generation < 4),
    `Thinking level ${level ?? ''} is not supported for this model.`,
  );
  refuseIf(
    budget === 0 && model.includes('-pro'),
    'Budget 0 is invalid. This model only works in thinking mode.',
  );
}

/** https://ai.google.dev/gemini-api/docs/function-calling */
function checkResults(contents: readonly Content[]): void {
  let called: string[] = [];
  for (const turn of contents) {
    const answered = turn.parts.flatMap(({ functionResponse }) => functionResponse?.name ?? []);
    refuseIf(
      answered.join() !== called.join(),
      'Please ensure that the number of function response parts is equal to the number of function call parts of the function call turn.',
    );
    called = callsIn(turn);
  }
}

/** Only the current turn needs them, which starts at the last message that holds no result. */
function checkSignatures(contents: readonly Content[], issuer: string): void {
  const start = contents.findLastIndex(
    ({ role, parts }) => role === 'user' && !parts.some((part) => part.functionResponse),
  );
  for (const [index, { parts }] of contents.entries()) {
    const { functionCall, thoughtSignature: given } = parts.find((part) => part.functionCall) ?? {};
    if (!functionCall) continue;
    refuseIf(
      index > start && !given,
      'Function call is missing a thought_signature in functionCall parts.',
    );
    refuseIf(
      given && ![...PLACEHOLDERS, signCall(issuer, functionCall.name)].includes(given),
      'Corrupted thought signature.',
    );
  }
}

/** See `responseJsonSchema` in https://www.npmjs.com/package/@google/genai */
function checkSchema(schema: unknown): void {
  if (typeof schema !== 'object' || schema === null) return;
  refuseIf(
    '$ref' in schema && Object.keys(schema).some((name) => !name.startsWith('$')),
    'Schema.ref was set alongside unsupported fields.',
  );
  Object.values(schema).forEach(checkSchema);
}
