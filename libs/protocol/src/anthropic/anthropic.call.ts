// Anthropic's rules on a request, and on each version of its API: https://www.npmjs.com/package/@anthropic-ai/sdk
import type { Anthropic } from '@anthropic-ai/sdk';
import { isBlank, isText, type ChatRequest, type Format, type JsonObject, type Tool } from '#core';
import type { Preparer, ProviderCall, ProviderDialect } from '../codec.js';
import { asList, asObject, asText, isList, revise, without } from '../json/json-values.js';
import type { Wire } from '../json/wire.js';
import { CallDraft } from '../provider/call-draft.js';
import { isWorthCaching } from '../provider/prompt-caching.js';
import { EARLIER_REASONING } from '../provider/refusable.js';
import { countReader } from '../provider/token-count.js';
import { withPlainTop } from '../provider/tool-parameters.js';
import { unsupported } from '../provider/unsupported.js';
import { NO_PARAMETERS } from '../provider/schemas.js';
import { fitToCloud } from './anthropic.cloud.js';
import { withMostUses } from './anthropic.extra-work.js';
import { PromptEncoder } from './anthropic.messages.js';
import { AnthropicParser } from './anthropic.parser.js';
import { repairMessage, withoutBlankText, withTakenRole } from './anthropic.repair.js';
import { fitSchema, unenforceablePart } from './anthropic.schema.js';
import { fitEffort, isSigned, loosenBinding, setThinking } from './anthropic.thinking.js';

/** Later versions of the API refuse every sampling setting. */
const SAMPLING_VERSION = '2023-06-01';

const chat: Preparer<ChatRequest> = (request, additions, target) =>
  prepareMessages(new CallDraft(request, additions, target));

export const messagesDialect: ProviderDialect = {
  name: 'anthropic',
  chat,
  compaction: chat,
  count_tokens: (request, additions, target) =>
    prepareCount(new CallDraft(request, additions, target)),
};

function prepareMessages(call: CallDraft): ProviderCall {
  const { original, members, model } = call;
  members.max_tokens = call.takenCap() ?? model.longestAnswer;
  const headers = writePrompt(call);
  const endsInPrefill = asObject(asList(members.messages).at(-1)).role === 'assistant';
  // A caller of this dialect may know more about an unknown model than we do.
  if (endsInPrefill && !(model.traits.takesPrefill ?? original)) {
    throw unsupported('assistant prefill');
  }
  const { cloud } = call.quirks;
  const isSampled = setSampling(call, cloud ? undefined : headers?.['anthropic-version']);
  return call.finish({
    endpoint: 'chat',
    headers: isSampled ? { ...headers, 'anthropic-version': SAMPLING_VERSION } : headers,
    Parser: AnthropicParser,
    opensAtOnce: true,
    issuedState: hasThinking(call) ? EARLIER_REASONING : undefined,
    ...(cloud && fitToCloud(call, cloud)),
  });
}

function hasThinking({ request, additions }: CallDraft): boolean {
  return request.messages.some(isSigned) || (additions.history?.some(isSigned) ?? false);
}

function prepareCount(call: CallDraft): ProviderCall {
  const headers = writePrompt(call);
  const { cloud } = call.quirks;
  // Its path names no model.
  call.members.model = call.model.name;
  const count = call.finish({
    endpoint: 'count_tokens',
    headers,
    Parser: AnthropicParser,
    ...(cloud && fitToCloud(call, cloud)),
  });
  return { ...count, readAnswer: countReader(call, 'input_tokens') };
}

/** Gives the headers that go with it. */
function writePrompt(call: CallDraft): ProviderCall['headers'] {
  const { original, model } = call;
  if (call.forcesTool && model.traits.takesForcedTool === false) {
    throw unsupported('forced tool choice');
  }
  const keepsThinking = !call.refused.has(EARLIER_REASONING);
  if (!keepsThinking) call.drop('thinking blocks');
  if (original) passThrough(call, original.value, keepsThinking);
  else translate(call, new PromptEncoder(keepsThinking));
  return call.quirks.cloud ? undefined : loosenBinding(call, call.clientHeaders);
}

function passThrough(call: CallDraft, body: JsonObject, keepsThinking: boolean): void {
  const { members } = call;
  const { system, history, followUp } = call.additions;
  const prompt = new PromptEncoder(keepsThinking);
  // The three lists are encoded in order, so that a result finds the id that its call was given.
  const earlier = history ? prompt.messages(history) : [];
  const own = revise(asList(body.messages), (message) =>
    repairMessage(withTakenRole(message, call.model), prompt.ids, keepsThinking),
  );
  const later = followUp ? prompt.messages(followUp) : [];
  members.messages = earlier.length + later.length > 0 ? [...earlier, ...own, ...later] : own;

  if (isList(body.system)) members.system = revise(body.system, withoutBlankText);
  const notes = prompt.system([...(history ?? []), ...(followUp ?? [])]);
  if (system || notes.length > 0) {
    const ownSystem = [...textBlocks(body.system), ...asList(members.system)];
    members.system = [...textBlocks(system), ...ownSystem, ...notes];
  }
  const toolUses = call.additions.affordable?.toolUses;
  if (toolUses && isList(body.tools)) {
    members.tools = revise(body.tools, (tool) => withMostUses(tool, toolUses));
    call.drop('unlimited max_uses');
  }
  setThinking(call);
  let config = asObject(body.output_config);
  const effort = fitEffort(call, asText(config.effort));
  if (effort !== config.effort) config = { ...config, effort };
  if (call.additions.withoutFormat) {
    members.output_format = undefined;
    config = without(config, 'format');
  }
  if (config !== asObject(body.output_config)) members.output_config = config;
}

function textBlocks(text: unknown): JsonObject[] {
  return isText(text) && !isBlank(text) ? [{ type: 'text', text }] : [];
}

function translate(call: CallDraft, prompt: PromptEncoder): void {
  const { members, request } = call;
  const tools = call.functions();
  if (tools.length > 0) {
    members.tools = tools.map((tool) => prompt.mark(encodeTool(tool, call), tool.cache));
    members.tool_choice = encodeToolChoice(call);
  }
  const conversation = call.conversation();
  const system = prompt.system(conversation);
  const messages = prompt.messages(conversation);
  if (messages.length + system.length === 0) throw unsupported('an empty prompt');
  // Other APIs answer a system message that stands alone; Anthropic needs a user message.
  members.messages = messages.length > 0 ? messages : [{ role: 'user', content: system }];
  if (messages.length > 0 && system.length > 0) members.system = system;
  if (isWorthCaching(call)) prompt.markForCaching(system, messages);

  if (request.stream) members.stream = true;
  members.stop_sequences = call.stopSequences(request.stop.filter((stop) => !isBlank(stop)));
  setThinking(call);
  // A model that thinks on a budget has been given the effort as one.
  const isBudgeted = asObject(members.thinking).type === 'enabled';
  const effort = isBudgeted ? undefined : fitEffort(call, request.reasoning?.effort);
  const format = call.format && encodeFormat(call.format);
  if (effort !== undefined || format) members.output_config = { effort, format };
}

function encodeTool(tool: Tool, call: CallDraft): Wire<Anthropic.Tool> {
  const { name, description, parameters = NO_PARAMETERS, strict } = tool;
  const schema = withPlainTop(parameters);
  if (strict && unenforceablePart(schema, true) === undefined) {
    return { name, description, input_schema: fitSchema(schema) as typeof schema, strict };
  }
  if (strict) call.drop('strict');
  return { name, description, input_schema: schema };
}

function encodeToolChoice({ toolChoice, request }: CallDraft): Anthropic.ToolChoice | undefined {
  if (toolChoice === 'none') return { type: 'none' };
  const serial =
    request.parallelToolCalls === false ? { disable_parallel_tool_use: true } : undefined;
  if (typeof toolChoice === 'object') return { type: 'tool', name: toolChoice.name, ...serial };
  if (toolChoice === undefined && !serial) return undefined;
  return { type: toolChoice === 'required' ? 'any' : 'auto', ...serial };
}

function encodeFormat(format: Format): Anthropic.JSONOutputFormat {
  if (format.type === 'json') throw unsupported('JSON mode without a schema');
  const unenforceable = unenforceablePart(format.schema, format.strict === true);
  if (unenforceable !== undefined) throw unsupported(`a JSON schema with ${unenforceable}`);
  const description = format.schema.description ?? format.description;
  return { type: 'json_schema', schema: fitSchema({ ...format.schema, description }) };
}

/** Says whether any setting is sent. */
function setSampling(call: CallDraft, version: string | undefined): boolean {
  const { members } = call;
  const thinks = (asText(asObject(members.thinking).type) ?? 'disabled') !== 'disabled';
  // A caller on the older version may know more about an unknown model than its name tells us.
  const takesAny =
    (version ?? SAMPLING_VERSION) === SAMPLING_VERSION &&
    (call.model.traits.takesSampling ?? version !== undefined);
  call.setSampling((name, value) => {
    if (!takesAny) return false;
    if (name === 'temperature') return thinks ? value === 1 : value <= 1;
    if (name === 'top_p') return !thinks && members.temperature === undefined;
    return name === 'top_k' && !thinks;
  });
  return (members.temperature ?? members.top_p ?? members.top_k) !== undefined;
}
