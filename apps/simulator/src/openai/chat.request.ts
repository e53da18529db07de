import { z } from 'zod';
import { type OfferedTool, type Prompt, textOf } from '../prompt.js';
import { forcedTool, jsonObject, listOrString, strings } from '../rules.js';

const part = z.looseObject({
  type: z.string(),
  text: z.string().optional(),
  image_url: z.object({ url: z.string() }).optional(),
  file: z.looseObject({}).optional(),
});

const toolCall = z.looseObject({
  id: z.string(),
  type: z.string(),
  function: z.looseObject({ name: z.string(), arguments: z.string() }).optional(),
});

const message = z.looseObject({
  role: z.enum(['system', 'developer', 'user', 'assistant', 'tool']),
  content: listOrString(part, (text) => ({ type: 'text', text })).nullish(),
  tool_calls: z.array(toolCall).nullish(),
  tool_call_id: z.string().optional(),
});

const tool = z.looseObject({
  type: z.enum(['function', 'custom']),
  function: z.object({ name: z.string(), parameters: jsonObject.optional() }).optional(),
});

const toolChoice = z.union([
  z.enum(['none', 'auto', 'required']),
  z.object({
    type: z.enum(['function', 'custom', 'allowed_tools']),
    function: z.object({ name: z.string() }).optional(),
  }),
]);

const responseFormat = z.discriminatedUnion('type', [
  z.object({ type: z.literal(['text', 'json_object']) }),
  z.object({
    type: z.literal('json_schema'),
    json_schema: z.object({ name: z.string(), schema: jsonObject.optional() }),
  }),
]);

export const chatRequest = z.looseObject({
  model: z.string().min(1),
  messages: z.array(message).min(1),
  stream: z.boolean().nullish(),
  stream_options: z.object({ include_usage: z.boolean().optional() }).nullish(),
  max_tokens: z.int().nullish(),
  max_completion_tokens: z.int().nullish(),
  temperature: z.number().nullish(),
  top_p: z.number().nullish(),
  stop: strings.nullish(),
  tools: z.array(tool).nullish(),
  tool_choice: toolChoice.nullish(),
  response_format: responseFormat.nullish(),
  enable_thinking: z.boolean().optional(),
});

export type ChatRequest = z.infer<typeof chatRequest>;
export type ChatMessage = ChatRequest['messages'][number];

export function chatPrompt(request: ChatRequest): Prompt {
  return {
    model: request.model,
    turns: request.messages.map(({ role, content, tool_calls, tool_call_id }) => ({
      role: role === 'developer' ? 'system' : role,
      text: textOf(content),
      callIds: tool_calls?.map((call) => call.id),
      resultOf: tool_call_id,
    })),
    forcedTool: forcedIn(request),
    forbidsTools: request.tool_choice === 'none',
    json: jsonIn(request),
    wantsReasoning: request.enable_thinking,
    maxTokens: request.max_completion_tokens ?? request.max_tokens ?? undefined,
    stops: request.stop ?? undefined,
  };
}

function forcedIn({ tools, tool_choice: choice }: ChatRequest): OfferedTool | undefined {
  const named = typeof choice === 'object' ? choice?.function?.name : undefined;
  if (choice !== 'required' && named === undefined) return undefined;
  const offered = (tools ?? []).flatMap(({ function: offer }) =>
    offer ? [{ name: offer.name, schema: offer.parameters }] : [],
  );
  return forcedTool(offered, named);
}

function jsonIn({ response_format: format }: ChatRequest): Prompt['json'] {
  if (format?.type === 'json_schema') return { schema: format.json_schema.schema };
  return format?.type === 'json_object' ? {} : undefined;
}
