import {
  isText,
  type ChatRequest,
  type InputPart,
  type JsonBody,
  type Message,
  type OutputPart,
  type Reasoning,
} from '#core';
import type { Fields } from '../caller/fields.js';
import { RequestDraft } from '../caller/request-draft.js';
import {
  decodeCacheMark,
  decodeCustomTool,
  decodeEffort,
  decodeFileData,
  decodeFormat,
  decodeFileUrl,
  decodeText,
  decodeTextOnly,
  decodeTool,
  decodeToolChoice,
  MAX_TOKEN_CAP,
} from '../caller/shared-fields.js';
import { COMMON_MEMBERS, untranslatedBy } from '../caller/untranslated.js';
import { asCount, asList, asObject, asText } from '../json/json-values.js';
import { customArguments } from '../json/tool-arguments.js';
import { chatOperation } from '../operations/chat.operation.js';
import { reasoningPartsOf } from './chat.reasoning-details.js';

const MAX_CHOICES = 128;
const ROLES = ['user', 'assistant', 'system', 'developer', 'tool', 'function'] as const;
const PROMPT_MEMBERS = ['tools', 'functions', 'response_format'];
const listUntranslated = untranslatedBy({
  known: {
    '': `${COMMON_MEMBERS} messages max_tokens max_completion_tokens n stop response_format
      functions logprobs logit_bias modalities web_search_options enable_search cache_control
      reasoning_effort reasoning thinking enable_thinking thinking_budget`,
    reasoning: 'effort enabled max_tokens',
    'messages[]': `role content tool_calls tool_call_id refusal function_call audio cache_control
      reasoning reasoning_content reasoning_details annotations parsed`,
  },
  defaults: { service_tier: ['auto', 'default'], verbosity: ['medium'], top_logprobs: [0] },
});

export function decodeChatRequest(body: JsonBody): ChatRequest {
  const draft = new RequestDraft(body);
  const { fields } = draft;
  for (const message of fields.nonEmptyObjects('messages')) {
    const decoded = decodeMessage(message, draft);
    if (decoded) draft.messages.push(decoded);
  }
  decodeTools(draft);
  const toolChoice = decodeToolChoice(draft, true);
  const format = decodeFormat(fields.optionalObject('response_format'), draft, 'json_schema');
  const choices = fields.optionalCount('n', MAX_CHOICES) ?? 1;
  if (choices > 1) draft.addFeature('n');
  noteNativeSettings(draft);
  fields.optionalObject('stream_options')?.optionalBoolean('include_usage');

  const settings = {
    operation: chatOperation,
    dialect: 'chat',
    conversationKey: asText(fields.get('prompt_cache_key')),
    toolChoice,
    parallelToolCalls: fields.optionalBoolean('parallel_tool_calls'),
    format,
    reasoning: decodeReasoning(fields),
    listUntranslated,
    maxTokens: decodeTokenCap(fields),
    choices,
    stop: fields.optionalStrings('stop'),
  } as const;
  return draft.toRequest(settings, PROMPT_MEMBERS);
}

function decodeMessage(message: Fields, draft: RequestDraft): Message | undefined {
  switch (message.oneOf('role', ROLES)) {
    case 'system':
    case 'developer':
      return { role: 'system', parts: draft.content(message, 'content', decodeTextOnly) };
    case 'user':
      return { role: 'user', parts: draft.content(message, 'content', decodeInputPart) };
    case 'assistant':
      return { role: 'assistant', parts: decodeAssistantParts(message, draft) };
    case 'tool':
      return {
        role: 'tool',
        callId: message.string('tool_call_id'),
        parts: message.has('content') ? draft.content(message, 'content', decodeInputPart) : [],
        cache: decodeCacheMark(message),
      };
    case 'function':
      draft.addNativeContent('function messages', message);
      return undefined;
  }
}

function decodeInputPart(part: Fields, draft: RequestDraft): InputPart | undefined {
  const type = part.name('type');
  if (type === 'text') return decodeText(part);
  if (type === 'image_url') {
    const url = part.get('image_url');
    const image = isText(url) && url !== '' ? undefined : part.object('image_url');
    return {
      type: 'image',
      source: decodeFileUrl(image?.nonEmptyText('url') ?? part.text('image_url')),
      detail: image?.optionalString('detail'),
      cache: decodeCacheMark(part),
    };
  }
  const file = type === 'file' ? part.optionalObject('file') : undefined;
  const document = file?.has('file_data') && decodeFileData(file, decodeCacheMark(part));
  if (document) return document;
  if (type === 'file' || type === 'input_audio' || type === 'video_url') {
    draft.addAttachment(type, part);
  } else draft.addNativeContent(type, part);
  return undefined;
}

function decodeAssistantParts(message: Fields, draft: RequestDraft): OutputPart[] {
  let parts: OutputPart[] = message.has('content')
    ? draft.content(message, 'content', decodeOutputPart)
    : [];
  const reasoning = reasoningPartsOf(message.value);
  if (reasoning) parts = [...reasoning, ...parts];
  const refusal = message.optionalString('refusal');
  if (refusal) parts.push({ type: 'refusal', text: refusal });

  for (const call of message.optionalObjects('tool_calls')) {
    const type = call.optionalString('type') ?? 'function';
    if (type !== 'function' && type !== 'custom') {
      draft.addNativeContent(`${type} tool calls`, call);
      continue;
    }
    const called = call.object(type);
    const isCustom = type === 'custom';
    parts.push({
      type: 'tool_call',
      id: call.string('id'),
      name: called.name('name'),
      kind: isCustom ? type : undefined,
      arguments: isCustom
        ? customArguments(called.string('input'))
        : (called.optionalString('arguments') ?? ''),
      cache: decodeCacheMark(call),
    });
  }
  for (const key of ['function_call', 'audio']) {
    if (message.has(key)) draft.addNativeContent(key, message.object(key));
  }
  // A list that has grown has room for seventeen, and this one lasts as long as its request.
  return parts.slice();
}

function decodeOutputPart(part: Fields, draft: RequestDraft): OutputPart | undefined {
  if (part.get('type') === 'refusal') return { type: 'refusal', text: part.string('refusal') };
  return decodeTextOnly(part, draft);
}

function decodeTools(draft: RequestDraft): void {
  const { fields, nativeTools } = draft;
  for (const tool of fields.optionalObjects('tools')) {
    const type = tool.optionalString('type') ?? 'function';
    if (type === 'function') {
      draft.tools.declare(decodeTool(tool.object('function'), 'parameters', decodeCacheMark(tool)));
    } else if (type === 'custom') draft.tools.declare(decodeCustomTool(tool.object('custom')));
    else nativeTools.push(type);
  }
  for (const legacy of fields.optionalObjects('functions')) nativeTools.push(legacy.name('name'));
  if (fields.has('web_search_options') || fields.get('enable_search') === true) {
    nativeTools.push('web_search');
  }
}

function noteNativeSettings(draft: RequestDraft): void {
  const { fields } = draft;
  if (fields.optionalBoolean('logprobs')) draft.addFeature('logprobs');
  if (asList(fields.get('modalities')).includes('audio')) draft.addFeature('audio output');
  if (fields.has('moderation')) draft.addFeature('moderation');
  const bias = fields.optionalObject('logit_bias');
  if (bias && Object.keys(bias.value).length > 0) draft.addFeature('logit_bias');
}

/** Compatible servers have three more ways to say it, which their users send here too. */
function decodeReasoning(fields: Fields): Reasoning | undefined {
  const { thinking, reasoning } = fields.value;
  const { effort, enabled: isOn, max_tokens: budget } = asObject(reasoning);
  const byEffort = decodeEffort(fields.optionalString('reasoning_effort') ?? asText(effort));
  const { type, budget_tokens: thinkingBudget } = asObject(thinking);
  if (type === 'disabled') return { enabled: false };
  const enabled = fields.optionalBoolean('enable_thinking') ?? isOn ?? type ?? budget;
  if (byEffort || enabled === undefined) return byEffort;
  const budgetTokens =
    fields.optionalCount('thinking_budget', MAX_TOKEN_CAP) ??
    (asCount(budget ?? thinkingBudget) || undefined);
  return { enabled: enabled !== false, budgetTokens };
}

function decodeTokenCap(fields: Fields): number | undefined {
  const older = fields.optionalCount('max_tokens', MAX_TOKEN_CAP);
  const newer = fields.optionalCount('max_completion_tokens', MAX_TOKEN_CAP);
  return older !== undefined && newer !== undefined ? Math.max(older, newer) : (older ?? newer);
}
