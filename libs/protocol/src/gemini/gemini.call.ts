// The members of `generateContent`: https://www.npmjs.com/package/@google/genai
import type { ChatRequest, Format, JsonObject, Tool } from '#core';
import type { Preparer, ProviderCall, ProviderDialect } from '../codec.js';
import { without } from '../json/json-values.js';
import { CallDraft, type Members } from '../provider/call-draft.js';
import { budgetOf, effortFor } from '../provider/effort.js';
import { EARLIER_REASONING } from '../provider/refusable.js';
import { mapSchema, someSchema } from '../provider/schemas.js';
import { countReader } from '../provider/token-count.js';
import { unsupported } from '../provider/unsupported.js';
import { DIALECT, encodeContents } from './gemini.contents.js';
import { showsThoughts } from './gemini.decoder.js';
import { prepareGeminiEmbeddings } from './gemini.embeddings.js';
import { GeminiParser } from './gemini.parser.js';
import { repairContents, repairSettings } from './gemini.repair.js';

const MAX_STOP_SEQUENCES = 5;
/** The most that every Gemini 2.5 takes. */
const MAX_THINKING_BUDGET = 24_576;
const NO_FORMAT = {
  responseMimeType: undefined,
  responseSchema: undefined,
  responseJsonSchema: undefined,
};

const chat: Preparer<ChatRequest> = (request, additions, target) =>
  prepareGeminiCall(new CallDraft(request, additions, target));

export const geminiDialect: ProviderDialect = {
  name: DIALECT,
  chat,
  compaction: chat,
  count_tokens: (request, additions, target) =>
    prepareCount(new CallDraft(request, additions, target)),
  embeddings: prepareGeminiEmbeddings,
};

function prepareGeminiCall(call: CallDraft): ProviderCall {
  if (call.original) passThrough(call, call.original.value);
  else translate(call);
  return call.finish({
    endpoint: 'chat',
    Parser: GeminiParser,
    issuedState: EARLIER_REASONING,
  });
}

function passThrough(call: CallDraft, body: JsonObject): void {
  const { request, additions, model } = call;
  const { enabled, effort, budgetTokens } = request.reasoning ?? {};
  // The caller wrote its settings for the model that it named, and another may refuse them.
  const isOther = request.route !== model.base;
  const setsThinking = enabled === false || (effort ?? budgetTokens) !== undefined;
  repairContents(call, body);
  repairSettings(call, body, {
    maxOutputTokens: call.tokenCap,
    temperature: additions.temperature ?? request.sampling.temperature,
    ...(additions.withoutFormat && NO_FORMAT),
    ...(isOther && samplingOf(call)),
    ...(isOther &&
      setsThinking && { thinkingConfig: thinkingConfigOf(call, showsThoughts(request)) }),
  });
}

function translate(call: CallDraft): void {
  const { members, request, format } = call;
  const tools = call.functions();
  const { instructions, turns } = call.splitConversation();
  if (instructions !== '') members.systemInstruction = { parts: [{ text: instructions }] };
  const contents = encodeContents(turns, call);
  if (contents.length === 0) throw unsupported('an empty prompt');
  members.contents = contents;
  if (tools.length > 0) setTools(call, tools);
  members.generationConfig = {
    maxOutputTokens: call.takenCap(),
    ...samplingOf(call),
    stopSequences: call.stopSequences(request.stop.slice(0, MAX_STOP_SEQUENCES)),
    responseMimeType: format && 'application/json',
    responseJsonSchema: format && schemaOf(format, call),
    thinkingConfig: thinkingConfigOf(call, true),
  };
}

function samplingOf(call: CallDraft): JsonObject {
  const sampling: Members = {};
  const isSampled = call.model.traits.takesSampling !== false;
  // Its seed has 32 bits.
  call.setSampling(
    (name, value) =>
      name === 'seed' ? value === (value | 0) : isSampled && !name.endsWith('penalty'),
    sampling,
  );
  const { temperature, top_p: topP, top_k: topK, seed } = sampling;
  const { frequency_penalty: frequencyPenalty, presence_penalty: presencePenalty } = sampling;
  return { temperature, topP, topK, seed, frequencyPenalty, presencePenalty };
}

/** Google and Vertex wrap the other members differently, so only plain `contents` are counted. */
function prepareCount(call: CallDraft): ProviderCall {
  const body = call.original?.value;
  if (!body?.contents) throw unsupported(call.request.operation.title);
  repairContents(call, body);
  return {
    ...call.finish({ endpoint: 'count_tokens', Parser: GeminiParser }),
    readAnswer: countReader(call, 'totalTokens'),
  };
}

function setTools(call: CallDraft, tools: readonly Tool[]): void {
  const { members, toolChoice, request } = call;
  // The older `parameters` takes only a subset of OpenAPI.
  const functionDeclarations = tools.map(({ name, description, parameters }) => ({
    name,
    description,
    parametersJsonSchema: parameters,
  }));
  members.tools = [{ functionDeclarations }];
  if (request.parallelToolCalls === false) call.drop('parallel_tool_calls');
  const allowedFunctionNames = typeof toolChoice === 'object' ? [toolChoice.name] : undefined;
  const unforced = tools.some(({ strict }) => strict) ? 'VALIDATED' : undefined;
  const mode = toolChoice === 'none' ? 'NONE' : call.forcesTool ? 'ANY' : unforced;
  if (mode) members.toolConfig = { functionCallingConfig: { mode, allowedFunctionNames } };
}

function schemaOf(format: Format, call: CallDraft): JsonObject | undefined {
  if (format.type === 'json') return undefined;
  if (someSchema(format.schema, (schema) => 'pattern' in schema)) {
    if (format.strict) throw unsupported('a JSON schema with pattern');
    call.drop('pattern');
  }
  return mapSchema(format.schema, (schema) => {
    // Beside `$ref` it takes only the members that start with a dollar sign.
    if (typeof schema.$ref === 'string') {
      return Object.fromEntries(Object.entries(schema).filter(([name]) => name.startsWith('$')));
    }
    return 'const' in schema ? { ...without(schema, 'const'), enum: [schema.const] } : schema;
  });
}

/** A level and a budget together are a 400, and only Gemini 2.5 goes by the budget. */
function thinkingConfigOf(call: CallDraft, wantsThoughts: boolean): object | undefined {
  const { reasoning } = call.request;
  const { takesThinkingBudget, thinking } = call.model.traits;
  if (!reasoning) return undefined;
  const includeThoughts = (reasoning.enabled && wantsThoughts) || undefined;
  if (!takesThinkingBudget) {
    const thinkingLevel = effortFor(call, 'thinkingLevel')?.toUpperCase();
    return thinkingLevel ? { thinkingLevel, includeThoughts } : undefined;
  }
  if (reasoning.enabled) {
    return { thinkingBudget: Math.min(budgetOf(reasoning), MAX_THINKING_BUDGET), includeThoughts };
  }
  if (thinking !== 'always') return { thinkingBudget: 0 };
  call.dropReasoning();
  return undefined;
}
