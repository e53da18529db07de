import type { Answer, Finish } from '../answer.js';
import type { Part } from '../behaviour.js';
import { Frames, fragments, namedEvent } from '../frames.js';
import { readShape, refuseIf } from '../rules.js';
import type { Endpoint } from '../vendor.js';
import { errorBody } from './error-body.js';
import { messagesPrompt, type MessagesRequest, messagesRequest } from './messages.request.js';
import { checkAccount, checkMessages, COUNT_FIELDS, MESSAGE_FIELDS } from './messages.rules.js';
import { finalUsage, tokenUsage } from './messages.usage.js';
import { signThinking } from './thinking.js';

const STOP_REASONS: Record<Finish, string> = {
  stop: 'end_turn',
  length: 'max_tokens',
  tool_calls: 'tool_use',
  content_filter: 'refusal',
};

/** One block of an answer, and how it is streamed. */
interface OutputBlock {
  readonly part: Part;
  readonly whole: object;
  readonly start: object;
  readonly deltas: readonly object[];
  readonly lastDelta?: object;
}

export const messagesEndpoint: Endpoint = ({ body, headers, behaviour }) => {
  const request = readShape(messagesRequest, body);
  const usageOf = ({ usage }: Answer) => finalUsage(usage, request, behaviour);
  const prompt = messagesPrompt(request);
  return {
    prompt,
    check() {
      checkAccount(behaviour, prompt, request.speed);
      refuseIf(request.max_tokens === undefined, 'max_tokens: Field required');
      checkMessages(request, prompt, headers, MESSAGE_FIELDS);
    },
    whole: (answer) => ({
      ...envelope(request, answer),
      content: outputBlocks(request, answer).map((block) => block.whole),
      ...ending(answer),
      usage: usageOf(answer),
    }),
    stream: request.stream
      ? (answer) => messageStream(request, answer, usageOf(answer))
      : undefined,
  };
};

export const countTokensEndpoint: Endpoint = ({ body, headers }) => {
  const request = readShape(messagesRequest, body);
  const prompt = messagesPrompt(request);
  return {
    prompt,
    check: () => checkMessages(request, prompt, headers, COUNT_FIELDS),
    whole: ({ usage }) => ({ input_tokens: usage.input }),
  };
};

const envelope = ({ model }: MessagesRequest, { serial }: Answer) => ({
  model,
  id: `msg_${serial}`,
  type: 'message',
  role: 'assistant',
});

const ending = ({ finish, stopSequence }: Answer) => ({
  stop_reason: stopSequence ? 'stop_sequence' : STOP_REASONS[finish],
  stop_sequence: stopSequence ?? null,
  stop_details: null,
});

function outputBlocks(request: MessagesRequest, answer: Answer): OutputBlock[] {
  const blocks: OutputBlock[] = [];
  if (answer.reasoning.length > 0) {
    const thinking = answer.reasoning.join('');
    const signature = signThinking(request, thinking);
    blocks.push({
      part: 'reasoning',
      whole: { type: 'thinking', thinking, signature },
      start: { type: 'thinking', thinking: '', signature: '' },
      deltas: answer.reasoning.map((piece) => ({ type: 'thinking_delta', thinking: piece })),
      lastDelta: { type: 'signature_delta', signature },
    });
  }
  if (answer.text.length > 0) {
    blocks.push({
      part: 'text',
      whole: { type: 'text', text: answer.text.join('') },
      start: { type: 'text', text: '' },
      deltas: answer.text.map((text) => ({ type: 'text_delta', text })),
    });
  }
  for (const { id, name, arguments: input } of answer.toolCalls) {
    const block = { type: 'tool_use', id: id('toolu'), name, caller: { type: 'direct' } };
    const json = JSON.stringify(input);
    // A call without arguments streams one empty string, and no braces.
    const pieces = json === '{}' ? [''] : fragments(json);
    blocks.push({
      part: 'tool_call',
      whole: { ...block, input },
      start: { ...block, input: {} },
      deltas: pieces.map((partial_json) => ({ type: 'input_json_delta', partial_json })),
    });
  }
  return blocks;
}

function messageStream(request: MessagesRequest, answer: Answer, usage: object): Frames {
  const frames = new Frames('sse', (failure) => namedEvent('error', errorBody(failure)));
  const message = {
    ...envelope(request, answer),
    content: [],
    stop_reason: null,
    stop_sequence: null,
    usage: tokenUsage({ ...answer.usage, output: 1, reasoning: 0 }),
  };
  frames.ping = namedEvent('ping');
  frames.opening = namedEvent('message_start', { message });
  for (const [index, block] of outputBlocks(request, answer).entries()) {
    const deltaEvent = (delta: object) => namedEvent('content_block_delta', { index, delta });
    frames.event(namedEvent('content_block_start', { index, content_block: block.start }));
    if (index === 0) frames.event(frames.ping);
    for (const delta of block.deltas) frames.output(deltaEvent(delta), block.part);
    if (block.lastDelta) frames.event(deltaEvent(block.lastDelta));
    frames.event(namedEvent('content_block_stop', { index }));
  }
  frames.event(namedEvent('message_delta', { delta: ending(answer), usage }));
  frames.endMarker = namedEvent('message_stop');
  return frames;
}
