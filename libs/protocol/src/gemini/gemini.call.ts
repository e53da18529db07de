// The members of `generateContent`: https://www.npmjs.com/package/@google/genai
import type { ChatRequest, Format, JsonObject, Tool } from '#core';
import type { Preparer, ProviderCall, ProviderDialect } from '../codec.js';
import { without } from '../json/json-values.js';
import { CallDraft, type Members } from '../provider/call-draft.js';
import { budgetOf, effortFor } from '../provider/effort.js';
import { EARLIER_REASONING } from '../provider/refusable.js';
import { mapSchema, someSchema } from '../provider/schemas.js';
import { unsupported } from '../provider/unsupported.js';
import { DIALECT, encodeContents } from './gemini.contents.js';
import { prepareGeminiEmbeddings } from './gemini.embeddings.js';
import { GeminiParser } from './gemini.parser.js';

const MAX_STOP_SEQUENCES = 5;
/** The most that every Gemini 2.5 takes. */
const MAX_THINKING_BUDGET = 24_576;

const chat: Preparer<ChatRequest> = (request, additions, target) =>
  prepareGeminiCall(new CallDraft(request, additions, target));

export const geminiDialect: ProviderDialect = {
  name: DIALECT,
  chat,
  compaction: chat,
  embeddings: prepareGeminiEmbeddings,
};

function prepareGeminiCall(call: CallDraft): ProviderCall {
  const { members, request, format, model } = call;
  const tools = call.functions();
  const { instructions, turns } = call.splitConversation();
  if (instructions !== '') members.systemInstruction = { parts: [{ text: instructions }] };
  members.contents = encodeContents(turns, call);
  if (tools.length > 0) setTools(call, tools);

  const sampling: Members = {};
  const isSampled = model.traits.takesSampling !== false;
  call.setSampling((name) => name === 'seed' || (isSampled && !name.endsWith('penalty')), sampling);
  members.generationConfig = {
    maxOutputTokens: call.tokenCap,
    temperature: sampling.temperature,
    topP: sampling.top_p,
    topK: sampling.top_k,
    seed: sampling.seed,
    stopSequences: call.stopSequences(request.stop.slice(0, MAX_STOP_SEQUENCES)),
    responseMimeType: format && 'application/json',
    responseJsonSchema: format && schemaOf(format, call),
    thinkingConfig: thinkingConfigOf(call),
  };
  return call.finish({ endpoint: 'chat', Parser: GeminiParser, issuedState: EARLIER_REASONING });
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
function thinkingConfigOf(call: CallDraft): object | undefined {
  const { reasoning } = call.request;
  const { takesThinkingBudget, thinking } = call.model.traits;
  if (!reasoning) return undefined;
  const includeThoughts = reasoning.enabled || undefined;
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
