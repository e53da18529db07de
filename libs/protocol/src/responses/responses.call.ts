// The members and their limits: https://www.npmjs.com/package/openai
import type { OpenAI } from 'openai';
import { thinksUnasked } from '#config';
import type { ChatRequest, JsonObject, Tool } from '#core';
import type { Preparer, ProviderCall, ProviderDialect } from '../codec.js';
import { prepareEmbeddingsCall } from '../embeddings/embeddings.call.js';
import { asList, asObject, asText, isPresent, without } from '../json/json-values.js';
import type { Wire } from '../json/wire.js';
import { PASS_THROUGH_PREPARERS } from '../pass-through/preparers.js';
import { CallDraft } from '../provider/call-draft.js';
import { ruleBehindResponsesRefusal } from '../chat/chat.refusals.js';
import { splitSystem, textOfAll } from '../chat/chat.turns.js';
import { functionFields, schemaFields, takesSampling } from '../chat/shared-rules.js';
import { effortFor } from '../provider/effort.js';
import {
  EARLIER_REASONING,
  ENCRYPTED_TURNS,
  LATER_SYSTEM,
  REASONING_SUMMARY,
} from '../provider/refusable.js';
import { NO_PARAMETERS } from '../provider/schemas.js';
import { AGENT_MESSAGE } from './agent-message.js';
import { encodeItems } from './responses.items.js';
import { ResponsesParser } from './responses.parser.js';
import { repairItems } from './responses.repair.js';
import { inputItemsOf } from './responses.state.js';

/** OpenAI refuses a lower one. */
const MIN_TOKEN_CAP = 16;
/** Chat Completions spells these the same way. */
const SAME_ON_CHAT = [
  ...['service_tier', 'user', 'safety_identifier'],
  ...['prompt_cache_key', 'prompt_cache_options', 'prompt_cache_retention'],
];

const chat: Preparer<ChatRequest> = (request, additions, target) =>
  prepareResponsesCall(new CallDraft(request, additions, target));

export const responsesDialect: ProviderDialect = {
  name: 'responses',
  chat,
  compaction: chat,
  embeddings: prepareEmbeddingsCall,
  ...PASS_THROUGH_PREPARERS,
};

function prepareResponsesCall(call: CallDraft): ProviderCall {
  const { original, members, request } = call;
  const endpoint = original && !request.operation.converses ? 'compaction' : 'responses';
  if (call.refused.has(EARLIER_REASONING)) call.drop('reasoning items');
  if (original) passThrough(call, original.value);
  else translate(call);
  if (call.refused.has(LATER_SYSTEM)) gatherSystem(call);
  if (call.refused.has(REASONING_SUMMARY)) dropSummary(call);
  const isSameModel = request.dialect === 'chat' && call.model.traits.toolsNeedResponses === true;
  if (isSameModel) keepChatMembers(call);

  const tokenCap = call.takenCap();
  // The endpoint for compaction takes no cap.
  if (
    endpoint === 'responses' &&
    tokenCap !== undefined &&
    tokenCap !== original?.value.max_output_tokens
  ) {
    members.max_output_tokens = Math.max(tokenCap, MIN_TOKEN_CAP);
  }
  call.setSampling((name, value) => {
    const isOfDialect = original !== undefined || name === 'temperature' || name === 'top_p';
    return isOfDialect && takesSampling(call, name, value);
  });
  return call.finish({
    endpoint,
    headers: call.clientHeaders,
    Parser: ResponsesParser,
    opensAtOnce: true,
    issuedState: issuedStateOf(call),
    priceOptions: isSameModel ? request.priceOptions : undefined,
    ruleBehind: ruleBehindResponsesRefusal,
  });
}

/** The caller wrote them for this very model, and did not choose the API that it is called on. */
function keepChatMembers(call: CallDraft): void {
  const { members, request } = call;
  const body = asObject(request.body?.value);
  for (const name of SAME_ON_CHAT) members[name] = body[name];
  if (body.verbosity) members.text = { ...asObject(members.text), verbosity: body.verbosity };
  for (const name of [...SAME_ON_CHAT, 'verbosity']) call.keep(name);
}

/** The server makes a system message of the instructions, and its model takes only one. */
function gatherSystem({ members, original, request }: CallDraft): void {
  const instructions = members.instructions ?? original?.value.instructions;
  const { leading, rest } = splitSystem(
    members.input ? asList(members.input) : inputItemsOf(request),
  );
  members.input = rest;
  if (leading.length > 0) members.instructions = textOfAll([{ content: instructions }, ...leading]);
}

function dropSummary(call: CallDraft): void {
  const reasoning = asObject(call.members.reasoning ?? call.original?.value.reasoning);
  if (!isPresent(reasoning.summary)) return;
  call.members.reasoning = without(reasoning, 'summary');
  call.drop(REASONING_SUMMARY);
}

/** Reasoning goes first, since the request loses less without it. */
function issuedStateOf({ request, additions, refused }: CallDraft): string | undefined {
  if (refused.has(EARLIER_REASONING)) {
    const hasEncrypted = request.leftOut?.some(
      (name) => name === 'compaction' || name === AGENT_MESSAGE,
    );
    return hasEncrypted ? ENCRYPTED_TURNS : undefined;
  }
  const hasEarlierTurns =
    request.prefersOwnDialect ??
    additions.history ??
    request.messages.find(({ role }) => role === 'assistant');
  return hasEarlierTurns ? EARLIER_REASONING : undefined;
}

function passThrough(call: CallDraft, { instructions, reasoning, text }: JsonObject): void {
  const { system, history, followUp, affordable } = call.additions;
  // `instructions` come before any item, and are not carried into the next stored turn.
  if (system) {
    const own = asText(instructions);
    call.members.instructions = own === undefined ? system : `${system}\n\n${own}`;
  }
  const own = inputItemsOf(call.request);
  const items = call.withAdditions(repairItems(own, call), (added) => encodeItems(added, call), {
    history,
    followUp,
  });
  if (items !== own) call.members.input = items;
  if (affordable?.toolUses) {
    call.members.max_tool_calls = affordable.toolUses;
    call.drop('unlimited max_tool_calls');
  }
  if (call.additions.withoutFormat) call.members.text = without(asObject(text), 'format');
  const given = asObject(reasoning).effort;
  // A later item may have changed the effort, and then this one is not what the request comes to.
  if (!isPresent(given) || given !== (call.request.reasoning?.effort ?? 'none')) return;
  const effort = effortFor(call, 'reasoning.effort');
  if (effort !== given) call.members.reasoning = { ...asObject(reasoning), effort };
}

function translate(call: CallDraft): void {
  const { members, request, toolChoice, format } = call;
  const tools = call.functions();
  members.input = encodeItems(call.conversation(), call);
  // A caller of another dialect can never refer to the stored answer.
  members.store = false;
  if (request.stream) members.stream = true;
  if (tools.length > 0) {
    members.tools = tools.map((tool) => encodeTool(tool, call));
    members.tool_choice =
      typeof toolChoice === 'object' ? { type: 'function', name: toolChoice.name } : toolChoice;
    members.parallel_tool_calls = request.parallelToolCalls;
  }
  if (format?.type === 'json') members.text = { format: { type: 'json_object' } };
  else if (format) {
    members.text = { format: { type: 'json_schema', ...schemaFields(format, call) } };
  }

  const effort = effortFor(call, 'reasoning.effort');
  const isShown = effort !== undefined && request.reasoning?.enabled === true;
  if (effort !== undefined) members.reasoning = { effort, summary: isShown ? 'auto' : undefined };
  // Nothing is stored, so a tool loop can get its reasoning back in no other way.
  const loops = tools.length > 0 && effort !== 'none' && thinksUnasked(call.model);
  if (isShown || loops) members.include = ['reasoning.encrypted_content'];
  call.stopSequences([]);
}

/** Responses tries strict mode unless told not to, which makes every property required. */
function encodeTool(tool: Tool, call: CallDraft): Wire<OpenAI.Responses.FunctionTool> {
  const { parameters = NO_PARAMETERS, strict = false, ...names } = functionFields(tool, call);
  return { type: 'function', ...names, parameters, strict };
}
