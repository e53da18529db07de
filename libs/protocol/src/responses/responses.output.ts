// A response's items and its usage.
import type { Citation, JsonObject, ToolIdentity, Usage } from '#core';
import { outputWithin } from '../chat/chat.usage.js';
import { citationFields } from '../citations.js';
import { makeId } from '../ids.js';
import { asCount, asList, asObject, asText } from '../json/json-values.js';
import { argumentsObject, customInput } from '../json/tool-arguments.js';
import { signatureText } from '../reasoning-signatures.js';
import type { Block } from '../stream/block-sequencer.js';

const ID_PREFIXES = { text: 'msg_', refusal: 'msg_', reasoning: 'rs_', tool_call: 'fc_' };
const CALL_ID_PREFIXES = { custom: 'ctc_', search: 'tsc_' };

export function makeItemId({ type, call }: Block): string {
  return makeId(call?.kind ? CALL_ID_PREFIXES[call.kind] : ID_PREFIXES[type]);
}

/** A call as an item of the output, or of a later input. */
export function encodeCall({ name, namespace, kind }: ToolIdentity, callId: string, json: string) {
  switch (kind) {
    case 'custom':
      return {
        type: 'custom_tool_call',
        call_id: callId,
        name,
        namespace,
        input: customInput(json),
      } as const;
    case 'search':
      return {
        type: 'tool_search_call',
        call_id: callId,
        execution: 'client',
        arguments: argumentsObject(json),
      } as const;
    case undefined:
      return { type: 'function_call', call_id: callId, name, namespace, arguments: json } as const;
  }
}

export function encodeAnnotation(citation: Citation): JsonObject {
  return { type: 'url_citation', ...citationFields(citation) };
}

export function encodePart({ type, text, citations = [] }: Block): JsonObject {
  if (type === 'reasoning') return { type: 'summary_text', text };
  if (type === 'refusal') return { type, refusal: text };
  return { type: 'output_text', text, annotations: citations.map(encodeAnnotation), logprobs: [] };
}

export function encodeItem(block: Block, id: string, stage: 'in_progress' | 'completed') {
  const { call, signature, text } = block;
  const status = block.isCut ? 'incomplete' : stage;
  if (call) return { id, status, ...encodeCall(call, call.id, text) };
  const parts = text === '' ? [] : [encodePart(block)];
  if (block.type !== 'reasoning') {
    return { id, type: 'message', status, role: 'assistant', content: parts };
  }
  return {
    id: (signature?.dialect === 'responses' ? signature.id : undefined) ?? id,
    type: 'reasoning',
    summary: parts,
    encrypted_content: signature && signatureText(signature, 'responses'),
  };
}

/** The raw text where a server gives it, else the summary. */
export function reasoningText({ content, summary }: JsonObject): string {
  const join = (parts: unknown) =>
    asList(parts)
      .map((part) => asText(asObject(part).text) ?? '')
      .join('\n\n');
  return join(content) || join(summary);
}

export function decodeUsage(usage: JsonObject): Usage {
  const { cached_tokens: read, cache_write_tokens: written } = asObject(usage.input_tokens_details);
  const inputTokens = asCount(usage.input_tokens);
  return {
    inputTokens,
    cachedTokens: asCount(read),
    cacheWriteTokens: asCount(written),
    outputTokens: outputWithin(usage, inputTokens, asCount(usage.output_tokens)),
    reasoningTokens: asCount(asObject(usage.output_tokens_details).reasoning_tokens),
  };
}

export function encodeUsage(usage: Usage): JsonObject {
  return {
    input_tokens: usage.inputTokens,
    input_tokens_details: {
      cached_tokens: usage.cachedTokens,
      cache_write_tokens: usage.cacheWriteTokens,
    },
    output_tokens: usage.outputTokens,
    output_tokens_details: { reasoning_tokens: usage.reasoningTokens },
    total_tokens: usage.inputTokens + usage.outputTokens,
  };
}
