// The members and their limits: https://www.npmjs.com/package/openai
import type { ChatRequest, JsonObject } from '#core';
import type { Preparer, ProviderCall, ProviderDialect } from '../codec.js';
import { prepareEmbeddingsCall } from '../embeddings/embeddings.call.js';
import { asList, asObject, isList, isPresent, revise } from '../json/json-values.js';
import { PASS_THROUGH_PREPARERS } from '../pass-through/preparers.js';
import { CallDraft } from '../provider/call-draft.js';
import { effortFor } from '../provider/effort.js';
import { isWorthCaching } from '../provider/prompt-caching.js';
import { CALLERS_STREAM_OPTIONS, OPTIONAL_MEMBERS } from '../provider/refusable.js';
import { NO_PARAMETERS } from '../provider/schemas.js';
import { unsupported } from '../provider/unsupported.js';
import { assertFeatures } from './chat.features.js';
import { encodeChatMessages } from './chat.messages.js';
import { ChatParser } from './chat.parser.js';
import { ruleBehindChatRefusal, THINKING_MEMBERS } from './chat.refusals.js';
import { repairChatMessage, repairChatTool } from './chat.repair.js';
import { fitTurns } from './chat.turns.js';
import { functionFields, schemaFields, takesSampling } from './shared-rules.js';

const MAX_STOP_SEQUENCES = 4;
const REMOVABLE = new Set([...OPTIONAL_MEMBERS, ...THINKING_MEMBERS, 'models']);

const chat: Preparer<ChatRequest> = (request, additions, target) =>
  prepareChatCall(new CallDraft(request, additions, target));

export const chatDialect: ProviderDialect = {
  name: 'chat',
  chat,
  compaction: chat,
  embeddings: prepareEmbeddingsCall,
  ...PASS_THROUGH_PREPARERS,
};

function prepareChatCall(call: CallDraft): ProviderCall {
  const { original, members } = call;
  assertFeatures(call);
  if (original) passThrough(call, original.value);
  else translate(call);

  members.messages = fitTurns(asList(members.messages), call.refused);
  setSampling(call);
  setReasoning(call);
  setStop(call);
  setTokenCap(call);
  const hasCallersStreamOptions = setStreamOptions(call);
  fitMembers(call);
  return call.finish({
    endpoint: 'chat',
    Parser: ChatParser,
    hasCallersStreamOptions,
    ruleBehind: ruleBehindChatRefusal,
  });
}

/** Leaves out the members that the server refuses, and gives others its names for them. */
function fitMembers(call: CallDraft): void {
  const { original, members, refused, quirks } = call;
  const valueOf = (name: string) => (name in members ? members[name] : original?.value[name]);
  for (const name of refused) {
    if (!REMOVABLE.has(name)) continue;
    if (isPresent(valueOf(name))) call.drop(name);
    members[name] = undefined;
  }
  for (const name in quirks.renames) {
    const value = valueOf(name);
    members[name] = undefined;
    if (isPresent(value)) members[quirks.renames[name] ?? name] = value;
  }
}

/** Asks for the usage, so that limits can be settled. Says whether options of the caller's go with that. */
function setStreamOptions(call: CallDraft): boolean {
  const { original, members, refused, request } = call;
  const given = asObject(original?.value.stream_options);
  const hasOwn = Object.keys(given).some((name) => name !== 'include_usage');
  const sendsOwn = hasOwn && !refused.has(CALLERS_STREAM_OPTIONS) && !refused.has('stream_options');
  if (hasOwn && !sendsOwn) call.drop('stream_options');
  if (request.stream && !refused.has('stream_options')) {
    members.stream_options = { ...(sendsOwn && given), include_usage: true };
  } else if (refused.has('stream_options') || hasOwn !== sendsOwn) {
    members.stream_options = undefined;
  }
  return sendsOwn;
}

function passThrough(call: CallDraft, body: JsonObject): void {
  const { members } = call;
  const messages = revise(asList(body.messages), (message) => repairChatMessage(message, call));
  members.messages = call.withAdditions(messages, (added) => encodeChatMessages(added, call));
  if (call.additions.withoutFormat) members.response_format = undefined;
  if (isList(body.tools)) {
    members.tools = revise(body.tools, (tool) => repairChatTool(tool, call));
  }
}

function translate(call: CallDraft): void {
  const { members, request, quirks, toolChoice, format } = call;
  const tools = call.functions();
  members.messages = encodeChatMessages(call.conversation(), call);
  if (quirks.takesCacheControl && isWorthCaching(call)) {
    members.cache_control = { type: 'ephemeral' };
  }
  if (request.stream) members.stream = true;
  if (tools.length > 0) {
    members.tools = tools.map((tool) => {
      const fields = functionFields(tool, call);
      if (quirks.needsParameters) fields.parameters ??= NO_PARAMETERS;
      return { type: 'function', function: fields };
    });
    members.tool_choice =
      typeof toolChoice === 'object' ? { type: 'function', function: toolChoice } : toolChoice;
    members.parallel_tool_calls = request.parallelToolCalls;
  }
  if (format) {
    members.response_format =
      format.type === 'json'
        ? { type: 'json_object' }
        : { type: 'json_schema', json_schema: schemaFields(format, call) };
  }
}

function setSampling(call: CallDraft): void {
  const { takesTopK, temperatureBelow = Infinity } = call.quirks;
  call.setSampling((name, value) => {
    // The dialect has no `top_k`, but a caller who sends it may know that its server has.
    if (name === 'top_k' && !takesTopK && !call.original) return false;
    if (name === 'temperature' && value >= temperatureBelow) return false;
    return takesSampling(call, name, value);
  });
}

function setReasoning(call: CallDraft): void {
  const { original, members, refused } = call;
  const { reasoning } = call.request;
  const { thinking, refusesForcedToolWhileThinking } = call.quirks;
  const mustNotThink = call.forcesTool && refusesForcedToolWhileThinking === true;
  if (mustNotThink && reasoning?.enabled) throw unsupported('forced tool choice with reasoning');
  if (!reasoning && !mustNotThink) return;

  const switches = Object.entries((reasoning?.enabled ? thinking?.on : thinking?.off) ?? {});
  // A caller who sends the server's own member has said all that it means to.
  for (const [name, value] of switches) members[name] = original?.value[name] ?? value;
  if (thinking?.budget && reasoning?.budgetTokens) {
    members[thinking.budget] = reasoning.budgetTokens;
  }
  if (!original || isPresent(original.value.reasoning_effort)) {
    const isSwitched = switches.some(([name]) => !refused.has(name));
    members.reasoning_effort = effortFor(call, 'reasoning_effort', isSwitched);
  }
}

function setStop(call: CallDraft): void {
  const { stop } = call.request;
  const { maxStopSequences = MAX_STOP_SEQUENCES } = call.quirks;
  if (stop.length === 0) return;
  if (call.refused.has('stop') || call.model.traits.takesStop === false) {
    call.members.stop = call.stopSequences([]);
  } else if (!call.original) {
    call.members.stop = call.stopSequences(stop.slice(0, maxStopSequences));
  }
}

/** Only one of the two names is sent, so the cap that was reserved is the cap that holds. */
function setTokenCap(call: CallDraft): void {
  const { members } = call;
  const tokenCap = call.takenCap();
  if (tokenCap === undefined) return;
  const isNewer = takesNewerCapName(call);
  members.max_tokens = isNewer ? undefined : tokenCap;
  members.max_completion_tokens = isNewer ? tokenCap : undefined;
}

function takesNewerCapName(call: CallDraft): boolean {
  if (call.refused.has('max_tokens')) return true;
  if (call.refused.has('max_completion_tokens')) return false;
  if (call.model.traits.needsNewerCapName) return true;
  // Compatible servers may ignore the newer name without a word, so it is not the default.
  return !call.quirks.lacksNewerCapName && isPresent(call.original?.value.max_completion_tokens);
}
