// https://github.com/ollama/ollama/blob/main/server/routes.go
import { z } from 'zod';
import type { Answer, ToolCall } from '../answer.js';
import type { Part } from '../behaviour.js';
import { Frames } from '../frames.js';
import type { Prompt } from '../prompt.js';
import { isBase64, jsonObject, readShape, refuseIf } from '../rules.js';
import type { Endpoint } from '../vendor.js';
import { baseRequest, contextOf } from './context.js';

const toolCall = z.object({
  id: z.string().optional(),
  function: z.object({ name: z.string(), arguments: jsonObject }),
});

const message = z.object({
  role: z.enum(['system', 'user', 'assistant', 'tool']),
  content: z.string().nullish(),
  images: z.array(z.string()).nullish(),
  tool_calls: z.array(toolCall).nullish(),
});

const chatRequest = baseRequest.extend({
  messages: z.array(message).default([]),
  stream: z.boolean().default(true),
  format: z.union([z.literal(['json', '']), jsonObject]).nullish(),
  think: z.union([z.boolean(), z.enum(['low', 'medium', 'high', 'max'])]).nullish(),
  tools: z.array(z.object({ function: z.object({ name: z.string() }) })).nullish(),
});

type ChatRequest = z.infer<typeof chatRequest>;

export const chatEndpoint: Endpoint = ({ body, behaviour }) => {
  const request = readShape(chatRequest, body);
  const reading = { prompt: chatPrompt(request), ...contextOf(request, behaviour) };
  if (request.messages.length === 0) {
    // Such a request only loads the model.
    return { ...reading, whole: () => ({ ...line(request), done: true, done_reason: 'load' }) };
  }
  const images = request.messages.flatMap((one) => one.images ?? []);
  return {
    ...reading,
    check: () => refuseIf(!images.every(isBase64), 'illegal base64 data at input byte 0'),
    whole: (answer) => wholeChat(request, answer),
    stream: request.stream ? (answer) => chatStream(request, answer) : undefined,
  };
};

function chatPrompt({ model, messages, format, think, options }: ChatRequest): Prompt {
  const cap = options?.num_predict;
  return {
    model,
    turns: messages.map(({ role, content, tool_calls }) => ({
      role,
      text: content ?? '',
      callIds: tool_calls?.map((call) => call.id ?? ''),
    })),
    json: format ? { schema: format === 'json' ? undefined : format } : undefined,
    wantsReasoning: Boolean(think),
    maxTokens: cap !== undefined && cap > 0 ? cap : undefined,
    stops: options?.stop,
  };
}

const line = ({ model }: ChatRequest, said?: object) => ({
  model,
  created_at: new Date().toISOString(),
  message: { role: 'assistant', content: '', ...said },
  done: false,
});

const callBody = (call: ToolCall, index: number) => ({
  id: call.id('call'),
  function: { index, name: call.name, arguments: call.arguments },
});

/** Ollama says `stop` after tool calls too, and leaves out counts of zero. */
const ending = ({ finish, usage }: Answer) => ({
  done: true,
  done_reason: finish === 'length' ? 'length' : 'stop',
  total_duration: 3_000_000,
  load_duration: 1_000_000,
  prompt_eval_count: usage.input || undefined,
  prompt_eval_duration: 1_000_000,
  eval_count: usage.output || undefined,
  eval_duration: 1_000_000,
});

const wholeChat = (request: ChatRequest, answer: Answer) => ({
  ...line(request, {
    content: answer.text.join(''),
    thinking: answer.reasoning.join('') || undefined,
    tool_calls: answer.toolCalls.length > 0 ? answer.toolCalls.map(callBody) : undefined,
  }),
  ...ending(answer),
});

function chatStream(request: ChatRequest, answer: Answer): Frames {
  const frames = new Frames(
    'ndjson',
    (failure) => `${JSON.stringify({ error: failure.message })}\n`,
  );
  const say = (said: object, part: Part) =>
    frames.output(`${JSON.stringify(line(request, said))}\n`, part);
  for (const thinking of answer.reasoning) say({ thinking }, 'reasoning');
  for (const content of answer.text) say({ content }, 'text');
  for (const call of answer.toolCalls.map(callBody)) say({ tool_calls: [call] }, 'tool_call');
  frames.event(JSON.stringify({ ...line(request), ...ending(answer) }));
  frames.endMarker = '\n';
  return frames;
}
