// https://github.com/ollama/ollama/blob/main/server/routes.go
import type { Message as SdkMessage, Options, Tool as SdkTool } from 'ollama';
import type { ChatRequest, InputPart, Message, Text, Tool } from '#core';
import type { Preparer, ProviderCall, ProviderDialect } from '../codec.js';
import { argumentsObject } from '../json/tool-arguments.js';
import type { Wire } from '../json/wire.js';
import { CallDraft } from '../provider/call-draft.js';
import { effortFor } from '../provider/effort.js';
import { unsupported } from '../provider/unsupported.js';
import { attachmentsOf, joinText, resultText } from '../provider/content.js';
import { NO_PARAMETERS, someSchema } from '../provider/schemas.js';
import { LineReader } from '../stream/frame-readers.js';
import { prepareOllamaEmbeddings } from './ollama.embeddings.js';
import { OllamaParser } from './ollama.parser.js';

/** Ollama drops these from a tool's schema, and with them the shape of its arguments. */
const LOST_KEYWORDS = ['$ref', 'oneOf', 'allOf'];
const NOT_BASE64 = /[^A-Za-z0-9+/=]/;

const chat: Preparer<ChatRequest> = (request, additions, target) =>
  prepareOllamaCall(new CallDraft(request, additions, target));

export const ollamaDialect: ProviderDialect = {
  name: 'ollama',
  chat,
  compaction: chat,
  embeddings: prepareOllamaEmbeddings,
};

function prepareOllamaCall(call: CallDraft): ProviderCall {
  const { members, model, request, format } = call;
  const tools = call.functions();
  if (call.forcesTool) throw unsupported('forced tool choice');
  members.messages = encodeMessages(call.conversation());
  members.stream = request.stream;
  // Otherwise Ollama cuts a long prompt, or forgets its start mid-answer, and says nothing.
  members.truncate = false;
  members.shift = false;
  if (tools.length > 0 && call.toolChoice !== 'none') {
    members.tools = tools.map(encodeTool);
    if (request.parallelToolCalls === false) call.drop('parallel_tool_calls');
    if (tools.some(({ strict }) => strict)) call.drop('strict');
  }
  if (format) members.format = format.type === 'json' ? 'json' : format.schema;
  members.think = thinkOf(call);

  const options: Wire<Partial<Options>> = {
    // Never the catalog's window, which may need more memory than the machine has.
    num_ctx: model.contextWindow,
    num_predict: call.takenCap(),
    stop: call.stopSequences(request.stop),
  };
  call.setSampling(() => true, options);
  members.options = options;
  return call.finish({ endpoint: 'chat', Parser: OllamaParser, Reader: LineReader });
}

/** A model that can think does so unasked, and one that cannot refuses to be asked. */
function thinkOf(call: CallDraft): boolean | string | undefined {
  const { model, request } = call;
  const { reasoning } = request;
  if (!reasoning) return undefined;
  if (!reasoning.enabled) return false;
  // Few have levels: https://docs.ollama.com/capabilities/thinking
  if (model.traits.thinking === 'always') return effortFor(call, 'think');
  if (!model.reasoning || (reasoning.effort ?? reasoning.budgetTokens)) call.dropReasoning();
  return model.reasoning ? true : undefined;
}

function encodeMessages(messages: readonly Message[]): Wire<SdkMessage>[] {
  const toolNames = new Map<string, string>();
  return messages.map((message) => {
    const { role } = message;
    switch (role) {
      case 'system':
      case 'user':
        return { role, content: joinText(message.parts), images: encodeImages(message.parts) };
      case 'tool':
        return {
          role,
          content: resultText(message),
          images: encodeImages(message.parts),
          tool_name: toolNames.get(message.callId),
          tool_call_id: message.callId,
        };
      case 'assistant': {
        const calls = message.parts.filter((part) => part.type === 'tool_call');
        for (const { id, name } of calls) toolNames.set(id, name);
        const encoded = calls.map(({ id, name, arguments: json }) => ({
          id,
          function: { name, arguments: argumentsObject(json) },
        }));
        const content = joinText(message.parts, '');
        if (calls.length === 0) return { role, content };
        // Signed reasoning is another vendor's.
        const thinking = message.parts
          .map((part) => (part.type === 'reasoning' && !part.signature ? part.text : ''))
          .join('');
        return { role, content, thinking: thinking || undefined, tool_calls: encoded };
      }
    }
  });
}

function encodeImages(parts: readonly InputPart[]): Text[] | undefined {
  const images = attachmentsOf(parts).map(({ type, source }) => {
    if (type === 'document') throw unsupported('documents');
    if (source.type === 'url') throw unsupported('images by URL');
    if (!isBase64(String(source.data))) throw unsupported('an image that is not valid base64');
    return source.data;
  });
  return images.length > 0 ? images : undefined;
}

function isBase64(data: string): boolean {
  const padding = data.indexOf('=');
  const isPaddedWell = padding === -1 || (padding >= data.length - 2 && data.endsWith('='));
  return data !== '' && data.length % 4 === 0 && isPaddedWell && !NOT_BASE64.test(data);
}

function encodeTool({ name, description, parameters = NO_PARAMETERS }: Tool): Wire<SdkTool> {
  if (someSchema(parameters, (schema) => LOST_KEYWORDS.some((keyword) => keyword in schema))) {
    throw unsupported(`a tool schema with one of ${LOST_KEYWORDS.join(', ')}`);
  }
  return { type: 'function', function: { name, description, parameters } };
}
