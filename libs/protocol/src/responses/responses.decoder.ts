import type { ChatRequest, JsonBody } from '#core';
import { pickClientHeaders } from '../caller/client-headers.js';
import { COMPACTION } from '../caller/extra-work.js';
import { RequestDraft } from '../caller/request-draft.js';
import {
  decodeEffort,
  decodeFormat,
  decodeToolChoice,
  MAX_TOKEN_CAP,
} from '../caller/shared-fields.js';
import { COMMON_MEMBERS, untranslatedBy } from '../caller/untranslated.js';
import type { RequestHeaders } from '../codec.js';
import { asList, asObject, asText } from '../json/json-values.js';
import { workOfHostedTools } from './responses.fees.js';
import { InputDecoder } from './responses.input.js';
import { declareTools } from './responses.tools.js';

const PROMPT_MEMBERS = ['tools', 'text', 'prompt'];
/** The last is the only one that the gateway can stand in for. */
const STATE_MEMBERS = ['conversation', 'prompt', 'previous_response_id'];
const CLIENT_HEADERS = {
  feature:
    /^(?:openai-beta|x-codex-(?:beta-features|exclude[\w-]*)|x-openai-internal-codex-[\w-]+)$/,
  session:
    /^(?:x-codex-[\w-]+|x-openai-subagent|x-client-request-id|originator|version|(?:session|thread|conversation)[-_]id)$/,
};
const listUntranslated = untranslatedBy({
  known: {
    '': `${COMMON_MEMBERS} ${STATE_MEMBERS.join(' ')} input instructions include max_output_tokens
      reasoning text top_logprobs background storage_routing client_metadata`,
    reasoning: 'effort summary',
    text: 'format',
    'tools[]': 'type name description parameters strict format defer_loading',
  },
  defaults: {
    service_tier: ['auto', 'default'],
    truncation: ['disabled'],
    'reasoning.mode': ['standard'],
    'reasoning.context': ['auto'],
    'text.verbosity': ['medium'],
    'tools.async': [false],
  },
});

export function decodeResponsesRequest(
  operation: ChatRequest['operation'],
  body: JsonBody,
  headers: RequestHeaders,
): ChatRequest {
  const draft = new RequestDraft(body);
  const { fields } = draft;
  // Such an answer comes later, from an endpoint that the gateway does not have.
  if (fields.optionalBoolean('background')) throw fields.invalid('background', 'false');
  draft.providerState = STATE_MEMBERS.find((key) => fields.has(key));
  const instructions = fields.optionalText('instructions');
  if (instructions) {
    draft.messages.push({ role: 'system', parts: [{ type: 'text', text: instructions }] });
  }
  declareTools(fields.optionalObjects('tools'), draft);
  draft.addWork(
    workOfHostedTools(asList(body.value.tools).map(asObject), body.value.max_tool_calls),
  );
  if (asList(body.value.context_management).length > 0) draft.addWork(COMPACTION);
  const input = new InputDecoder(draft);
  input.decode(draft.providerState !== undefined);
  const { referenced, needed, issued } = input;
  if (needed.length > 0) draft.providerState ??= 'item_reference';

  const toolChoice = decodeToolChoice(draft);
  const format = decodeFormat(
    input.format ?? fields.optionalObject('text')?.optionalObject('format'),
    draft,
  );
  const reasoning = fields.optionalObject('reasoning');
  const wantsSummary = reasoning?.has('summary') ? { enabled: true } : undefined;
  const wantsLogprobs = asList(fields.get('include')).includes('message.output_text.logprobs');
  if (wantsLogprobs || fields.optionalNumber('top_logprobs')) draft.addFeature('logprobs');
  for (const key of ['moderation', 'storage_routing']) if (fields.has(key)) draft.addFeature(key);
  const compacts = input.compacts ?? (operation.converses ? undefined : true);

  const settings = {
    operation,
    dialect: 'responses',
    ...pickClientHeaders(headers, CLIENT_HEADERS),
    conversationKey: asText(fields.get('prompt_cache_key') ?? headers['session-id']),
    toolChoice,
    parallelToolCalls: fields.optionalBoolean('parallel_tool_calls'),
    format: compacts ? undefined : format,
    reasoning: decodeEffort(input.effort ?? reasoning?.optionalString('effort')) ?? wantsSummary,
    reasoningName: 'reasoning.effort',
    listUntranslated,
    maxTokens: fields.optionalCount('max_output_tokens', MAX_TOKEN_CAP),
    references: {
      stores: operation.converses && fields.optionalBoolean('store') !== false,
      previous: fields.optionalString('previous_response_id'),
      referenced,
      needed,
      issued,
    },
    // This API has no prefill. A client that retries after a cut sends back what it had received.
    carriesOn: draft.messages.findLast(({ role }) => role !== 'system')?.role === 'assistant',
    compacts,
  } as const;
  return draft.toRequest(settings, PROMPT_MEMBERS);
}
