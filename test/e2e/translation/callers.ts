// Asks through each API's own SDK, and puts what the SDK made of the reply into one shape.
import Anthropic from '@anthropic-ai/sdk';
import OpenAI from 'openai';

export const CALLERS = ['chat', 'responses', 'anthropic'] as const;
export type Caller = (typeof CALLERS)[number];

export const PATHS = {
  chat: '/v1/chat/completions',
  responses: '/v1/responses',
  anthropic: '/v1/messages',
};

export const PROVIDERS = {
  gpt: { type: 'openai', name: 'gpt-5.4-mini', api: 'chat' },
  gptResponses: { type: 'openai', api: 'responses' },
  claude: { type: 'anthropic', name: 'claude-opus-5' },
  qwen: 'qwen',
  local: 'ollama',
} as const;

const HI = [{ role: 'user', content: 'hi' }];
export const SMALLEST = {
  chat: { messages: HI },
  responses: { input: 'hi' },
  anthropic: { max_tokens: 2048, messages: HI },
};

export const PARAMETERS = { type: 'object', properties: { x: { type: 'integer' } } };
export const TOOLS = {
  chat: [{ type: 'function', function: { name: 'f', parameters: PARAMETERS } }],
  responses: [{ type: 'function', name: 'f', parameters: PARAMETERS }],
  anthropic: [{ name: 'f', input_schema: PARAMETERS }],
};

export const openAiAt = (url: string, apiKey = 'unused') =>
  new OpenAI({ baseURL: `${url}/v1`, apiKey, maxRetries: 0 });
export const anthropicAt = (url: string, apiKey = 'unused') =>
  new Anthropic({ baseURL: url, apiKey, maxRetries: 0 });

const joined = (items, pick) => items.map((item) => pick(item) ?? '').join('');

async function askChat(url, { stream, ...body }) {
  const { completions } = openAiAt(url).chat;
  let reasoning = '';
  const reply = stream
    ? await completions
        .stream({ ...body, stream_options: { include_usage: true } })
        .on('chunk', (chunk) => (reasoning += chunk.choices[0]?.delta.reasoning_content ?? ''))
        .finalChatCompletion()
    : await completions.create(body);
  const [{ message, finish_reason: finish }] = reply.choices;
  const { usage } = reply;
  return {
    reply,
    text: message.content ?? '',
    reasoning: stream ? reasoning : (message.reasoning_content ?? ''),
    calls: (message.tool_calls ?? []).map(({ id, function: called }) => ({
      id,
      name: called.name,
      input: JSON.parse(called.arguments),
    })),
    finish,
    usage: usage && {
      input: usage.prompt_tokens,
      cached: usage.prompt_tokens_details?.cached_tokens,
      output: usage.completion_tokens,
      reasoning: usage.completion_tokens_details?.reasoning_tokens,
    },
  };
}

async function askResponses(url, { stream, ...body }) {
  const { responses } = openAiAt(url);
  const reply = await (stream ? responses.stream(body).finalResponse() : responses.create(body));
  const items = (type) => reply.output.filter((item) => item.type === type);
  const thoughts = items('reasoning').flatMap((item) => [...item.summary, ...(item.content ?? [])]);
  const { usage } = reply;
  return {
    reply,
    text: joined(
      items('message').flatMap((item) => item.content),
      (part) => part.text,
    ),
    reasoning: joined(thoughts, (part) => part.text),
    calls: items('function_call').map((call) => ({
      id: call.call_id,
      name: call.name,
      input: JSON.parse(call.arguments),
    })),
    finish: reply.incomplete_details?.reason ?? reply.status,
    usage: {
      input: usage.input_tokens,
      cached: usage.input_tokens_details.cached_tokens,
      output: usage.output_tokens,
      reasoning: usage.output_tokens_details.reasoning_tokens,
    },
  };
}

async function askAnthropic(url, { stream, ...body }) {
  const { messages } = anthropicAt(url);
  const reply = await (stream ? messages.stream(body).finalMessage() : messages.create(body));
  const { content, usage } = reply;
  return {
    reply,
    text: joined(content, (block) => block.text),
    reasoning: joined(content, (block) => block.thinking),
    calls: content
      .filter((block) => block.type === 'tool_use')
      .map(({ id, name, input }) => ({ id, name, input })),
    finish: reply.stop_reason,
    usage: {
      input:
        usage.input_tokens +
        (usage.cache_read_input_tokens ?? 0) +
        (usage.cache_creation_input_tokens ?? 0),
      cached: usage.cache_read_input_tokens,
      output: usage.output_tokens,
      reasoning: usage.output_tokens_details?.thinking_tokens,
    },
  };
}

const ASKERS = { chat: askChat, responses: askResponses, anthropic: askAnthropic };

/** `fields` are added to the API's smallest request. */
export const ask = (url: string, caller: Caller, fields: object) =>
  ASKERS[caller](url, { ...SMALLEST[caller], ...fields });
