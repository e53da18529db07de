import { z } from 'zod';
import { mergeAssistantTurns, type Prompt, textOf, type Turn } from '../prompt.js';
import { forcedTool, jsonObject, listOrString } from '../rules.js';

const asText = (text: string) => ({ type: 'text', text });

const leaf = z.looseObject({
  type: z.string(),
  text: z.string().optional(),
  source: z
    .object({ type: z.string(), media_type: z.string().optional(), data: z.string().optional() })
    .optional(),
});

const block = leaf.extend({
  id: z.string().optional(),
  name: z.string().optional(),
  input: jsonObject.optional(),
  tool_use_id: z.string().optional(),
  thinking: z.string().optional(),
  signature: z.string().optional(),
  // The results of the provider's own tools hold an object here.
  content: z.union([z.string(), z.array(leaf), jsonObject]).optional(),
});

const message = z.looseObject({
  role: z.enum(['user', 'assistant', 'system']),
  content: listOrString(block, asText).default([]),
});

const tool = z.looseObject({
  type: z.string().nullish(),
  name: z.string().optional(),
  input_schema: jsonObject.optional(),
});

export const messagesRequest = z.looseObject({
  model: z.string().min(1),
  messages: z.array(message).min(1),
  max_tokens: z.int().min(0).optional(),
  system: listOrString(leaf, asText).optional(),
  stream: z.boolean().optional(),
  temperature: z.number().optional(),
  top_p: z.number().optional(),
  top_k: z.int().optional(),
  stop_sequences: z.array(z.string()).optional(),
  tools: z.array(tool).optional(),
  tool_choice: z
    .object({ type: z.enum(['auto', 'any', 'tool', 'none']), name: z.string().optional() })
    .optional(),
  thinking: z
    .object({
      type: z.enum(['enabled', 'disabled', 'adaptive', 'between_tools']),
      budget_tokens: z.int().optional(),
      block_binding: z.object({ prefix_mismatch_behavior: z.string().nullish() }).nullish(),
    })
    .optional(),
  output_config: z
    .object({
      effort: z.enum(['low', 'medium', 'high', 'xhigh', 'max']).nullish(),
      format: z.object({ type: z.literal('json_schema'), schema: jsonObject }).nullish(),
    })
    .optional(),
});

export type MessagesRequest = z.infer<typeof messagesRequest>;
export type Message = MessagesRequest['messages'][number];
export type Block = Message['content'][number];
export type Leaf = z.infer<typeof leaf>;

/** The blocks inside a tool's result. */
export const innerBlocks = ({ content }: Block): Leaf[] => (Array.isArray(content) ? content : []);

export function messagesPrompt(request: MessagesRequest): Prompt {
  const { system, messages, tools = [], tool_choice: choice, thinking } = request;
  const opening: Turn[] = system ? [{ role: 'system', text: textOf(system) }] : [];
  const offered = tools.map(({ name = '', input_schema }) => ({ name, schema: input_schema }));
  const forced = choice?.type === 'any' || choice?.type === 'tool';
  return {
    model: request.model,
    turns: mergeAssistantTurns([...opening, ...messages.flatMap(turnsOf)]),
    forcedTool: forced ? forcedTool(offered, choice.name) : undefined,
    forbidsTools: choice?.type === 'none',
    json: request.output_config?.format ?? undefined,
    wantsReasoning: thinking?.type === 'enabled' || thinking?.type === 'adaptive',
    maxTokens: request.max_tokens,
    stops: request.stop_sequences,
  };
}

export function turnsOf({ role, content }: Message): Turn[] {
  return content.flatMap((part): Turn[] => {
    if (part.type === 'thinking' || part.type === 'redacted_thinking') return [];
    if (part.type === 'tool_use') return [{ role, text: '', callIds: [part.id ?? ''] }];
    if (part.type !== 'tool_result') return [{ role, text: part.text ?? '' }];
    const text = typeof part.content === 'string' ? part.content : textOf(innerBlocks(part));
    return [{ role: 'tool', text, resultOf: part.tool_use_id }];
  });
}
