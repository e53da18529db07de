import { z } from 'zod';
import {
  mergeAssistantTurns,
  type OfferedTool,
  type Prompt,
  textOf,
  type Turn,
} from '../prompt.js';
import { forcedTool, jsonObject, listOrString } from '../rules.js';

const part = z.looseObject({
  type: z.string(),
  text: z.string().optional(),
  image_url: z.string().nullish(),
});
const parts = listOrString(part, (text) => ({ type: 'string', text }));

const tool = z.looseObject({
  type: z.string(),
  name: z.string().optional(),
  parameters: jsonObject.nullish(),
  tools: z.array(z.looseObject({ type: z.string(), name: z.string() })).optional(),
});

export const item = z.object({
  type: z.string().default('message'),
  id: z.string().nullish(),
  role: z.enum(['system', 'developer', 'user', 'assistant']).optional(),
  content: parts.nullish(),
  call_id: z.string().nullish(),
  name: z.string().optional(),
  arguments: z.unknown().optional(),
  input: z.string().optional(),
  tools: z.array(tool).optional(),
  output: parts.optional(),
  encrypted_content: z.string().nullish(),
});

const format = z.discriminatedUnion('type', [
  z.looseObject({ type: z.literal(['text', 'json_object']) }),
  z.looseObject({ type: z.literal('json_schema'), name: z.string(), schema: jsonObject }),
]);

export const responsesRequest = z.looseObject({
  model: z.string().min(1),
  input: listOrString(item, (content) => ({ role: 'user', content })),
  instructions: z.string().nullish(),
  stream: z.boolean().nullish(),
  max_output_tokens: z.int().nullish(),
  temperature: z.number().nullish(),
  top_p: z.number().nullish(),
  tools: z.array(tool).optional(),
  tool_choice: z
    .union([
      z.enum(['none', 'auto', 'required']),
      z.looseObject({ type: z.string(), name: z.string().optional() }),
    ])
    .optional(),
  parallel_tool_calls: z.boolean().nullish(),
  text: z.looseObject({ format: format.optional() }).optional(),
  reasoning: z.looseObject({ summary: z.string().nullish() }).nullish(),
  include: z.array(z.string()).nullish(),
  store: z.boolean().nullish(),
  previous_response_id: z.string().nullish(),
});

export type ResponsesRequest = z.infer<typeof responsesRequest>;
export type InputItem = ResponsesRequest['input'][number];

export function responsesPrompt(request: ResponsesRequest): Prompt {
  const { instructions, input, text } = request;
  const system: Turn[] = instructions ? [{ role: 'system', text: instructions }] : [];
  return {
    model: request.model,
    turns: mergeAssistantTurns([...system, ...input.flatMap(turnsOf)]),
    forcedTool: forcedIn(request),
    forbidsTools: request.tool_choice === 'none',
    json: text?.format && text.format.type !== 'text' ? { schema: text.format.schema } : undefined,
    wantsReasoning: Boolean(request.reasoning?.summary),
    maxTokens: request.max_output_tokens ?? undefined,
  };
}

function turnsOf({ type, role = 'user', content, call_id: given, output }: InputItem): Turn[] {
  const callId = given ?? '';
  switch (type) {
    case 'message':
    case 'agent_message':
      return [{ role: role === 'developer' ? 'system' : role, text: textOf(content) }];
    case 'function_call':
    case 'custom_tool_call':
      return [{ role: 'assistant', text: '', callIds: [callId] }];
    case 'function_call_output':
    case 'custom_tool_call_output':
      return [
        { role: given ? 'tool' : 'user', text: textOf(output), resultOf: given ?? undefined },
      ];
    case 'tool_search_call':
      return callId ? [{ role: 'assistant', text: '', callIds: [callId] }] : [];
    case 'tool_search_output':
      return callId ? [{ role: 'tool', text: '', resultOf: callId }] : [];
    default:
      return [];
  }
}

function forcedIn({ tools = [], tool_choice: choice }: ResponsesRequest): OfferedTool | undefined {
  const named = typeof choice === 'object' ? choice.name : undefined;
  if (choice !== 'required' && named === undefined) return undefined;
  return forcedTool(
    tools.map(({ type, name = type, parameters }) => ({ name, schema: parameters })),
    named,
  );
}

/** How the request declares the tool of this name: its type, and its namespace unless that is the default. */
export function declarationOf({ tools = [], input }: ResponsesRequest, name: string) {
  for (const outer of [...tools, ...input.flatMap((each) => each.tools ?? [])]) {
    const found = (outer.tools ?? [outer]).find((inner) => (inner.name ?? inner.type) === name);
    const namespace = outer.tools && outer.name !== 'functions' ? outer.name : undefined;
    if (found) return { type: found.type, namespace };
  }
  return { type: 'function', namespace: undefined };
}
