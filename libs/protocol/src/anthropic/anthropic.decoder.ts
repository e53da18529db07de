import type { ChatRequest, Format, JsonBody, Reasoning, TextPart, ToolChoice } from '#core';
import { pickClientHeaders } from '../caller/client-headers.js';
import type { Fields } from '../caller/fields.js';
import { RequestDraft } from '../caller/request-draft.js';
import { decodeFormat, decodeTextOnly, MAX_TOKEN_CAP } from '../caller/shared-fields.js';
import { SHARED_MEMBERS, untranslatedBy } from '../caller/untranslated.js';
import type { RequestHeaders } from '../codec.js';
import { asObject, asText } from '../json/json-values.js';
import { decodeOutputBlock, decodeUserBlock } from './anthropic.blocks.js';
import { workOfBody } from './anthropic.extra-work.js';
import { applyToolChange, decodeTools } from './anthropic.tools.js';

const ROLES = ['user', 'assistant', 'system'] as const;
const PROMPT_MEMBERS = ['tools', 'output_config', 'output_format'];
const CLIENT_HEADERS = {
  feature: /^anthropic-(?:version|beta)$/,
  session: /^(?:x-claude-code-[\w-]+|x-app|x-client-request-id)$/,
};
/** A translation could not keep to these: where it runs, who pays, and state at the provider. */
const NATIVE_MEMBERS = ['inference_geo', 'billing_policy', 'container', 'thread', 'compaction'];
/**
 * Claude Code opens its prompt with this, for Anthropic alone. It keeps changing, so any other vendor's
 * prompt cache would miss: https://github.com/anthropics/claude-code/issues/68900
 */
const BILLING_LINE = /^x-anthropic-billing-header:.*$/;
const LONGEST_BILLING_LINE = 500;
const listUntranslated = untranslatedBy({
  known: {
    '': `${SHARED_MEMBERS} ${NATIVE_MEMBERS.join(' ')} messages system max_tokens stop_sequences
      thinking output_config output_format mcp_servers cache_control diagnostics`,
    output_config: 'effort format',
    'tools[]': `type name description input_schema strict defer_loading cache_control
      eager_input_streaming`,
  },
  defaults: { service_tier: ['auto', 'standard_only'], speed: ['standard'] },
});

export function decodeMessagesRequest(
  operation: ChatRequest['operation'],
  body: JsonBody,
  headers: RequestHeaders,
): ChatRequest {
  const draft = new RequestDraft(body);
  const { fields } = draft;
  decodeTools(draft);
  for (const work of workOfBody(body.value)) draft.addWork(work);
  decodeSystem(fields, 'system', draft);
  let effort = effortIn(fields);
  for (const message of fields.nonEmptyObjects('messages')) {
    decodeMessage(message, draft);
    effort = effortIn(message) ?? effort;
  }
  // Only Anthropic takes a closing assistant message as the start of its answer.
  if (draft.messages.at(-1)?.role === 'assistant') draft.addFeature('assistant prefill');
  const format = decodeOutputFormat(draft);
  const choice = fields.optionalObject('tool_choice');
  const isSerial = choice?.optionalBoolean('disable_parallel_tool_use');
  // With no tokens to write, a call only fills the prompt cache.
  const maxTokens =
    fields.get('max_tokens') === 0 ? 0 : fields.optionalCount('max_tokens', MAX_TOKEN_CAP);
  if (maxTokens === 0) draft.addFeature('max_tokens: 0');
  if (operation.converses && maxTokens === undefined) {
    throw fields.invalid('max_tokens', 'a number');
  }
  for (const key of NATIVE_MEMBERS) if (fields.has(key)) draft.addFeature(key);
  if (asObject(fields.get('thread')).type === 'continue') draft.providerState = 'thread';
  const container = asText(asObject(fields.get('container')).id ?? fields.get('container'));
  if (container !== undefined) draft.providerState = 'container';
  const reasoning = decodeThinking(fields, effort);
  if (effort !== undefined && !reasoning?.enabled) draft.leaveOut('output_config.effort');

  const settings = {
    operation,
    stopName: 'stop_sequences',
    dialect: 'anthropic',
    ...pickClientHeaders(headers, CLIENT_HEADERS),
    conversationKey: asText(headers['x-claude-code-session-id']),
    toolChoice: choice && decodeToolChoice(choice),
    parallelToolCalls: isSerial === undefined ? undefined : !isSerial,
    format,
    reasoning,
    reasoningName: 'thinking',
    listUntranslated,
    maxTokens,
    stop: fields.optionalStrings('stop_sequences'),
  } as const;
  return draft.toRequest(settings, PROMPT_MEMBERS);
}

function decodeSystem(owner: Fields, key: string, draft: RequestDraft): void {
  if (!owner.has(key)) return;
  const parts = draft.content(owner, key, decodeSystemBlock);
  if (parts.some((part) => part.text !== '')) draft.messages.push({ role: 'system', parts });
}

function decodeSystemBlock(block: Fields, draft: RequestDraft): TextPart | undefined {
  const type = block.get('type');
  if (type === 'tool_addition' || type === 'tool_removal') {
    applyToolChange(block, draft);
    return undefined;
  }
  const part = decodeTextOnly(block, draft);
  const isShort = part !== undefined && part.text.length <= LONGEST_BILLING_LINE;
  return isShort && BILLING_LINE.test(String(part.text)) ? undefined : part;
}

function decodeMessage(message: Fields, draft: RequestDraft): void {
  const role = message.oneOf('role', ROLES);
  if (role === 'system') {
    decodeSystem(message, 'content', draft);
    return;
  }
  if (role === 'assistant') {
    const parts = draft.content(message, 'content', decodeOutputBlock);
    draft.messages.push({ role, parts });
    return;
  }
  const before = draft.messages.length;
  const parts = draft.content(message, 'content', decodeUserBlock);
  if (parts.length > 0 || draft.messages.length === before) draft.messages.push({ role, parts });
}

function decodeToolChoice(choice: Fields): ToolChoice {
  const type = choice.oneOf('type', ['auto', 'any', 'tool', 'none']);
  if (type === 'tool') return { name: choice.name('name') };
  return type === 'any' ? 'required' : type;
}

function decodeOutputFormat(draft: RequestDraft): Format | undefined {
  const { fields } = draft;
  const given = fields.optionalObject('output_config')?.optionalObject('format');
  const format = decodeFormat(given ?? fields.optionalObject('output_format'), draft);
  return format?.type === 'schema' ? { ...format, strict: true } : format;
}

/** A system turn may change it for the rest of the conversation. */
function effortIn(owner: Fields): string | undefined {
  return owner.optionalObject('output_config')?.optionalString('effort');
}

function decodeThinking(fields: Fields, effort: string | undefined): Reasoning | undefined {
  const thinking = fields.optionalObject('thinking');
  if (!thinking) return undefined;
  const type = thinking.name('type');
  if (type === 'disabled' || type === 'between_tools') return { enabled: false };
  const budgetTokens = thinking.optionalCount('budget_tokens', MAX_TOKEN_CAP);
  return { enabled: true, effort, budgetTokens };
}
