// Shapes: https://www.npmjs.com/package/@google/genai
import { z } from 'zod';
import { type Prompt, textOf, type Turn } from '../prompt.js';
import { forcedTool, jsonObject } from '../rules.js';

const name = z.string().regex(/^[a-z_][\w.:-]{0,127}$/i, 'Invalid function name.');

const inlineData = z.strictObject({ mimeType: z.string(), data: z.base64() });

const part = z
  .strictObject({
    text: z.string(),
    thought: z.boolean(),
    // Protobuf takes either alphabet, and Gemini CLI sends a placeholder that is valid only in the second.
    thoughtSignature: z.union([z.base64(), z.base64url()]),
    inlineData,
    functionCall: z.strictObject({ id: z.string().optional(), name, args: jsonObject.optional() }),
    functionResponse: z.strictObject({
      id: z.string().optional(),
      name,
      response: jsonObject,
      parts: z.array(z.strictObject({ inlineData })).optional(),
    }),
  })
  .partial()
  // A stream may end in an empty text that carries its signature: https://ai.google.dev/gemini-api/docs/thought-signatures
  .refine(({ text, thoughtSignature }) => text !== '' || thoughtSignature, {
    path: ['text'],
    error: 'It must have a text parameter.',
  });

const content = z.strictObject({
  role: z.enum(['user', 'model', 'function']).default('user'),
  parts: z.array(part).min(1),
});

const declaration = z.strictObject({
  name,
  description: z.string().optional(),
  parametersJsonSchema: jsonObject.optional(),
  parameters: jsonObject.optional(),
});

const generationConfig = z
  .strictObject({
    maxOutputTokens: z.int().min(1),
    temperature: z.number().min(0).max(2),
    topP: z.number().min(0).max(1),
    topK: z.number(),
    seed: z.int32(),
    stopSequences: z.array(z.string()).max(5),
    responseMimeType: z.enum(['text/plain', 'application/json']),
    responseJsonSchema: jsonObject,
    responseSchema: jsonObject,
    mediaResolution: z.string(),
    thinkingConfig: z
      .strictObject({
        includeThoughts: z.boolean(),
        thinkingBudget: z.int().min(-1).max(32_768),
        // https://www.npmjs.com/package/@ai-sdk/google sends it in lower case.
        thinkingLevel: z
          .string()
          .toUpperCase()
          .pipe(z.enum(['MINIMAL', 'LOW', 'MEDIUM', 'HIGH', 'XHIGH'])),
      })
      .partial(),
  })
  .partial();

export const generateRequest = z.strictObject({
  model: z.string().optional(),
  contents: z.array(content).min(1),
  systemInstruction: content.extend({ role: z.string().optional() }).optional(),
  tools: z
    .array(
      z
        .strictObject({
          functionDeclarations: z.array(declaration).min(1),
          googleSearch: jsonObject,
        })
        .partial(),
    )
    .optional(),
  serviceTier: z.enum(['unspecified', 'flex', 'standard', 'priority']).optional(),
  safetySettings: z.array(jsonObject).optional(),
  toolConfig: z
    .strictObject({
      functionCallingConfig: z.strictObject({
        mode: z.enum(['AUTO', 'ANY', 'NONE', 'VALIDATED']),
        allowedFunctionNames: z.array(name).optional(),
      }),
    })
    .optional(),
  generationConfig: generationConfig.default({}),
});

export type GenerateRequest = z.infer<typeof generateRequest>;
export type Content = z.infer<typeof content>;

export function generatePrompt(model: string, request: GenerateRequest): Prompt {
  const { systemInstruction: system, contents, tools = [], generationConfig: config } = request;
  const { mode, allowedFunctionNames } = request.toolConfig?.functionCallingConfig ?? {};
  const offered = tools
    .flatMap(({ functionDeclarations = [] }) => functionDeclarations)
    .map((tool) => ({ name: tool.name, schema: tool.parametersJsonSchema ?? tool.parameters }));
  const opening: Turn[] = system ? [{ role: 'system', text: textOf(system.parts) }] : [];
  return {
    model,
    turns: [...opening, ...contents.flatMap(turnsOf)],
    forcedTool: mode === 'ANY' ? forcedTool(offered, allowedFunctionNames?.[0]) : undefined,
    forbidsTools: mode === 'NONE',
    json:
      config.responseMimeType === 'application/json'
        ? { schema: config.responseJsonSchema ?? inLowerCase(config.responseSchema) }
        : undefined,
    wantsReasoning: config.thinkingConfig?.includeThoughts,
    maxTokens: config.maxOutputTokens,
    capsReasoning: true,
    stops: config.stopSequences,
  };
}

/** Google's own form of a schema has its types in capitals. */
function inLowerCase(schema: unknown = null): unknown {
  return JSON.parse(JSON.stringify(schema), (name, value: unknown) =>
    name === 'type' && typeof value === 'string' ? value.toLowerCase() : value,
  );
}

export const callsIn = ({ parts }: Content): string[] =>
  parts.flatMap(({ functionCall }) => functionCall?.name ?? []);

function turnsOf(turn: Content): Turn[] {
  if (turn.role === 'model') {
    return [{ role: 'assistant', text: textOf(turn.parts), callIds: callsIn(turn) }];
  }
  return turn.parts.map(({ text = '', functionResponse: result }) =>
    result ? { role: 'tool', text: Object.values(result.response).join() } : { role: 'user', text },
  );
}
