// The members: https://www.npmjs.com/package/@aws-sdk/client-bedrock-runtime
import { isBlank, type ChatRequest, type Format, type Tool } from '#core';
import { fitSchema, unenforceablePart } from '../anthropic/anthropic.schema.js';
import type { Preparer, ProviderCall, ProviderDialect } from '../codec.js';
import { CallDraft, type Members } from '../provider/call-draft.js';
import { effortFor } from '../provider/effort.js';
import { EARLIER_REASONING } from '../provider/refusable.js';
import { NO_PARAMETERS } from '../provider/schemas.js';
import { withPlainTop } from '../provider/tool-parameters.js';
import { unsupported } from '../provider/unsupported.js';
import { prepareBedrockEmbeddings } from './bedrock.embeddings.js';
import { ConversationEncoder, DIALECT } from './converse.messages.js';
import { ConverseParser } from './converse.parser.js';
import { EventStreamReader } from './event-stream.js';

const MAX_STOP_SEQUENCES = 4;

const chat: Preparer<ChatRequest> = (request, additions, target) =>
  prepareConverseCall(new CallDraft(request, additions, target));

export const converseDialect: ProviderDialect = {
  name: DIALECT,
  chat,
  compaction: chat,
  embeddings: prepareBedrockEmbeddings,
};

function prepareConverseCall(call: CallDraft): ProviderCall {
  const { members, format } = call;
  // It has no way to forbid a tool but not to offer it.
  const tools = call.toolChoice === 'none' ? [] : call.functions();
  const { instructions, turns } = call.splitConversation();
  if (!isBlank(instructions)) members.system = [{ text: instructions }];
  members.messages = new ConversationEncoder(call, tools.length > 0).turns(turns);
  if (tools.length > 0) members.toolConfig = toolConfigOf(call, tools);
  if (format) members.outputConfig = { textFormat: textFormatOf(format) };
  members.inferenceConfig = inferenceConfigOf(call);
  members.additionalModelRequestFields = reasoningFieldsOf(call);
  return call.finish({
    endpoint: 'chat',
    Parser: ConverseParser,
    Reader: EventStreamReader,
    issuedState: EARLIER_REASONING,
  });
}

function toolConfigOf(call: CallDraft, tools: readonly Tool[]): object {
  const { toolChoice, request } = call;
  if (request.parallelToolCalls === false) call.drop('parallel_tool_calls');
  if (tools.some(({ strict }) => strict)) call.drop('strict');
  return {
    tools: tools.map(({ name, description, parameters = NO_PARAMETERS }) => ({
      toolSpec: {
        name,
        description: isBlank(description ?? '') ? undefined : description,
        inputSchema: { json: withPlainTop(parameters) },
      },
    })),
    toolChoice:
      typeof toolChoice === 'object'
        ? { tool: toolChoice }
        : toolChoice === 'required'
          ? { any: {} }
          : undefined,
  };
}

/** It enforces the same part of JSON Schema as Claude does. */
function textFormatOf(format: Format): object {
  if (format.type === 'json') throw unsupported('JSON mode without a schema');
  const { schema, strict, name = 'response', description } = format;
  const unenforceable = unenforceablePart(schema, strict === true);
  if (unenforceable !== undefined) throw unsupported(`a JSON schema with ${unenforceable}`);
  const jsonSchema = { name, description, schema: JSON.stringify(fitSchema(schema)) };
  return { type: 'json_schema', structure: { jsonSchema } };
}

function inferenceConfigOf(call: CallDraft): object {
  const sampling: Members = {};
  call.setSampling(
    (name, value) => (name === 'temperature' || name === 'top_p') && value <= 1,
    sampling,
  );
  const stops = call.refused.has('stop') ? [] : call.request.stop.filter((stop) => !isBlank(stop));
  return {
    maxTokens: call.takenCap(),
    temperature: sampling.temperature,
    topP: sampling.top_p,
    stopSequences: call.stopSequences(stops.slice(0, MAX_STOP_SEQUENCES)),
  };
}

/** Each maker has its own member for it, which Converse passes on. */
function reasoningFieldsOf(call: CallDraft): object | undefined {
  const { request, model } = call;
  if (!request.reasoning) return undefined;
  if (!model.traits.efforts) {
    call.dropReasoning();
    return undefined;
  }
  const effort = effortFor(call, 'reasoning_effort');
  if (effort === undefined || effort === 'none') return undefined;
  return model.traits.takesReasoningConfig
    ? { reasoningConfig: { type: 'enabled', maxReasoningEffort: effort } }
    : { reasoning_effort: effort };
}
