// Shapes and patterns: https://www.npmjs.com/package/@aws-sdk/client-bedrock-runtime
// Rules on turns: https://github.com/pydantic/pydantic-ai
import { z } from 'zod';
import { mergeAssistantTurns, type Prompt, textOf, type Turn } from '../prompt.js';
import { checkToolResults, forcedTool, jsonObject, refuseIf } from '../rules.js';
import { sign } from '../signature.js';

const text = z.string().regex(/\S/, 'The text field is blank.');
const name = z.string().regex(/^[\w-]{1,64}$/);
const toolUseId = z.string().regex(/^[\w.:-]{1,64}$/);
const source = z.strictObject({ bytes: z.base64() });

const leaf = z
  .strictObject({
    text,
    json: z.unknown(),
    image: z.strictObject({ format: z.enum(['png', 'jpeg', 'gif', 'webp']), source }),
    document: z.strictObject({
      format: z.string(),
      name: z.string().regex(/^[a-z\d ()[\]-]+$/i),
      source,
    }),
    cachePoint: jsonObject,
  })
  .partial();

const block = leaf
  .extend({
    toolUse: z.strictObject({ toolUseId, name, input: jsonObject }),
    toolResult: z.strictObject({
      toolUseId,
      content: z.array(leaf),
      status: z.string().optional(),
    }),
    reasoningContent: z.object({
      reasoningText: z.object({ text: z.string(), signature: z.string().optional() }).optional(),
    }),
  })
  .partial()
  .refine((members) => Object.keys(members).length === 1, 'A block has exactly one member.');

const toolSpec = z.strictObject({
  name,
  description: z.string().min(1).optional(),
  inputSchema: z.strictObject({ json: z.looseObject({ type: z.literal('object') }) }),
  strict: z.boolean().optional(),
});

const share = z.number().min(0).max(1);

export const converseRequest = z.strictObject({
  messages: z.array(
    z.strictObject({ role: z.enum(['user', 'assistant']), content: z.array(block).min(1) }),
  ),
  system: z.array(leaf).optional(),
  inferenceConfig: z
    .strictObject({
      maxTokens: z.int().min(1),
      temperature: share,
      topP: share,
      stopSequences: z.array(text),
    })
    .partial()
    .optional(),
  toolConfig: z
    .strictObject({
      tools: z.array(z.strictObject({ toolSpec })).min(1),
      toolChoice: z
        .strictObject({ auto: jsonObject, any: jsonObject, tool: z.strictObject({ name }) })
        .partial()
        .optional(),
    })
    .optional(),
  outputConfig: z
    .object({
      textFormat: z.object({
        structure: z.object({ jsonSchema: z.object({ schema: z.string() }) }),
      }),
    })
    .optional(),
  additionalModelRequestFields: jsonObject.optional(),
});

type ConverseRequest = z.infer<typeof converseRequest>;
type Message = ConverseRequest['messages'][number];

export function conversePrompt(model: string, request: ConverseRequest): Prompt {
  const { system, messages, toolConfig, inferenceConfig, outputConfig } = request;
  const { any, tool } = toolConfig?.toolChoice ?? {};
  const offered = toolConfig?.tools.map(({ toolSpec: spec }) => ({
    name: spec.name,
    schema: spec.inputSchema.json,
  }));
  const opening: Turn[] = system ? [{ role: 'system', text: textOf(system) }] : [];
  return {
    model,
    turns: mergeAssistantTurns([...opening, ...messages.flatMap(turnsOf)]),
    forcedTool: (any ?? tool) && forcedTool(offered ?? [], tool?.name),
    forbidsTools: !toolConfig,
    json: outputConfig && {
      schema: JSON.parse(outputConfig.textFormat.structure.jsonSchema.schema),
    },
    wantsReasoning: /reasoning/.test(
      Object.keys(request.additionalModelRequestFields ?? {}).join(),
    ),
    maxTokens: inferenceConfig?.maxTokens,
    stops: inferenceConfig?.stopSequences,
  };
}

function turnsOf({ role, content }: Message): Turn[] {
  return content.flatMap(({ text = '', toolUse, toolResult, reasoningContent }): Turn[] => {
    if (toolResult) {
      return [{ role: 'tool', text: textOf(toolResult.content), resultOf: toolResult.toolUseId }];
    }
    return reasoningContent ? [] : [{ role, text, callIds: toolUse && [toolUse.toolUseId] }];
  });
}

export function checkConverse(
  { messages, toolConfig }: ConverseRequest,
  { model, turns }: Prompt,
): void {
  refuseIf(messages[0]?.role !== 'user', 'A conversation must start with a user message.');
  const blocks = messages.flatMap(({ content }) => content);
  refuseIf(
    !toolConfig && blocks.some(({ toolUse, toolResult }) => toolUse ?? toolResult),
    'The toolConfig field must be defined when using toolUse and toolResult content blocks.',
  );
  const names = blocks.flatMap(({ document }) => document?.name ?? []);
  refuseIf(new Set(names).size < names.length, "Messages can't contain duplicate document names.");
  for (const { reasoningContent } of blocks) {
    const thought = reasoningContent?.reasoningText;
    refuseIf(
      thought && thought.signature !== sign(model, thought.text),
      'Invalid `signature` in `thinking` block',
    );
  }
  for (const [index, { role, content }] of messages.entries()) {
    const has = (member: string) => content.some((one) => member in one);
    refuseIf(
      role === messages[index - 1]?.role,
      'A conversation must alternate between user and assistant roles.',
    );
    refuseIf(
      has('document') && !has('text'),
      'A text block must be included when using documents.',
    );
    refuseIf(
      /meta\.|mistral\./.test(model) && has('toolResult') && has('text'),
      'Conversation blocks and tool result blocks cannot be provided in the same turn.',
    );
  }
  checkToolResults(turns);
}
