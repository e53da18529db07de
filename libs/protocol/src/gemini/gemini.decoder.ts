// The members of `generateContent`: https://www.npmjs.com/package/@google/genai
import { invalidRequest, type ChatRequest, type JsonBody, type Reasoning } from '#core';
import { Fields } from '../caller/fields.js';
import { RequestDraft } from '../caller/request-draft.js';
import { MAX_TOKEN_CAP } from '../caller/shared-fields.js';
import { untranslatedBy } from '../caller/untranslated.js';
import { asObject } from '../json/json-values.js';
import { DIALECT } from './gemini.contents.js';
import { memberOf, objectIn, objectsIn, snakeCaseOf, spelling } from './gemini.fields.js';
import { decodeTools, schemaIn } from './gemini.tools.js';
import { decodeContents } from './gemini.turns.js';

const MAX_CANDIDATES = 8;
const NO_SETTINGS = new Fields({});

const listSnakeCased = untranslatedBy({
  known: {
    '': 'model contents system_instruction tools tool_config generation_config labels',
    generation_config: `temperature top_p top_k seed presence_penalty frequency_penalty stop_sequences
      max_output_tokens candidate_count thinking_config response_mime_type response_schema
      response_json_schema response_modalities response_logprobs`,
  },
  defaults: {},
});

/** The names go into a header, where only snake case is taken for plain. */
function listUntranslated(body: JsonBody['value']): string[] {
  const renamed = (object: unknown) =>
    Object.fromEntries(
      Object.entries(asObject(object)).map(([name, value]) => [snakeCaseOf(name), value]),
    );
  const own = renamed(body);
  return listSnakeCased({ ...own, generation_config: renamed(own.generation_config) });
}

export function decodeGenerateRequest(
  operation: ChatRequest['operation'],
  body: JsonBody,
  route: string,
  stream: boolean,
): ChatRequest {
  const draft = new RequestDraft(body, route);
  // Only a count of tokens may come wrapped.
  const wrapped = operation.converses
    ? undefined
    : objectIn(draft.fields, 'generateContentRequest');
  const fields = wrapped ?? draft.fields;
  if (wrapped) for (const tool of objectsIn(wrapped, 'tools')) draft.addSizeOf(tool);
  const toolChoice = decodeTools(fields, draft);
  decodeInstruction(fields, draft);
  const contents = objectsIn(fields, 'contents');
  if (contents.length === 0) throw fields.invalid('contents', 'a list of at least one turn');
  decodeContents(contents, draft);
  if (draft.messages.at(-1)?.role === 'assistant') draft.addFeature('assistant prefill');
  if (memberOf(fields.value, 'cachedContent')) draft.providerState = 'cachedContent';

  const config = objectIn(fields, 'generationConfig') ?? NO_SETTINGS;
  const key = (name: string) => spelling(config.value, name);
  const choices = config.optionalCount(key('candidateCount'), MAX_CANDIDATES) ?? 1;
  if (choices > 1) draft.addFeature('n');
  if (config.optionalBoolean(key('responseLogprobs'))) draft.addFeature('logprobs');
  for (const modality of config.optionalStrings(key('responseModalities'))) {
    if (!/^text$/i.test(modality)) draft.addFeature(`${modality.toLowerCase()} output`);
  }
  const settings = {
    operation,
    dialect: DIALECT,
    stream,
    toolChoice,
    choices,
    format: decodeFormat(config, draft),
    reasoning: decodeThinking(objectIn(config, 'thinkingConfig')),
    reasoningName: 'thinking_config',
    maxTokens: config.optionalCount(key('maxOutputTokens'), MAX_TOKEN_CAP),
    stop: config.optionalStrings(key('stopSequences')),
    stopName: 'stop_sequences',
    sampling: {
      temperature: config.optionalNumber('temperature', 0, 2),
      topP: config.optionalNumber(key('topP'), 0, 1),
      topK: config.optionalNumber(key('topK')),
      seed: config.optionalNumber('seed'),
      frequencyPenalty: config.optionalNumber(key('frequencyPenalty'), -2, 2),
      presencePenalty: config.optionalNumber(key('presencePenalty'), -2, 2),
    },
    listUntranslated: wrapped ? undefined : listUntranslated,
  };
  return draft.toRequest(settings, ['tools', spelling(body.value, 'generationConfig')]);
}

function decodeInstruction(fields: Fields, draft: RequestDraft): void {
  const instruction = objectIn(fields, 'systemInstruction');
  const parts = (instruction ? objectsIn(instruction, 'parts') : []).map(
    (part) => ({ type: 'text', text: part.text('text') }) as const,
  );
  if (parts.some(({ text }) => text !== '')) draft.messages.push({ role: 'system', parts });
}

function decodeFormat(config: Fields, draft: RequestDraft): ChatRequest['format'] {
  const type = config.optionalString(spelling(config.value, 'responseMimeType')) ?? 'text/plain';
  if (type !== 'application/json') {
    if (type !== 'text/plain') draft.addFeature(`${type} format`);
    return undefined;
  }
  const schema = schemaIn(config, 'responseJsonSchema', 'responseSchema', draft);
  return schema ? { type: 'schema', schema } : { type: 'json' };
}

function decodeThinking(config: Fields | undefined): Reasoning | undefined {
  if (!config) return undefined;
  const key = (name: string) => spelling(config.value, name);
  const budget = config.optionalNumber(key('thinkingBudget'), -1, MAX_TOKEN_CAP);
  const level = config.optionalString(key('thinkingLevel'))?.toLowerCase();
  if (budget !== undefined && !Number.isInteger(budget)) {
    throw invalidRequest('`thinkingBudget` must be a whole number.', 'thinkingBudget');
  }
  const wantsThoughts = config.optionalBoolean(key('includeThoughts'));
  if (budget === 0) return { enabled: false };
  const effort = level?.endsWith('unspecified') ? undefined : level;
  if ((budget ?? effort) === undefined && !wantsThoughts) return undefined;
  // A budget of -1 leaves it to the model.
  return { enabled: true, effort, budgetTokens: budget === -1 ? undefined : budget };
}

export function showsThoughts({ body }: ChatRequest): boolean {
  const config = asObject(memberOf(body?.value ?? {}, 'generationConfig'));
  return memberOf(asObject(memberOf(config, 'thinkingConfig')), 'includeThoughts') === true;
}
