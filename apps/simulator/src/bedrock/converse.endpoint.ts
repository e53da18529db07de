import type { Answer, Finish, Usage } from '../answer.js';
import type { Part } from '../behaviour.js';
import { Frames, fragments } from '../frames.js';
import { readShape } from '../rules.js';
import { sign } from '../signature.js';
import type { Endpoint } from '../vendor.js';
import { checkConverse, conversePrompt, converseRequest } from './converse.request.js';
import { event, sendAsEventStream } from './event-stream.js';

const STOP_REASONS: Record<Finish, string> = {
  stop: 'end_turn',
  length: 'max_tokens',
  tool_calls: 'tool_use',
  content_filter: 'content_filtered',
};

interface OutputBlock {
  readonly part: Part;
  readonly whole: object;
  /** Only a tool call has one. */
  readonly start?: object;
  readonly deltas: readonly object[];
  readonly lastDelta?: object;
}

export const converseEndpoint =
  (model: string, isStream: boolean): Endpoint =>
  ({ body }) => {
    const request = readShape(converseRequest, body);
    const prompt = conversePrompt(model, request);
    return {
      prompt,
      check: () => checkConverse(request, prompt),
      whole: (answer) => ({
        output: {
          message: {
            role: 'assistant',
            content: outputBlocks(model, answer).map(({ whole }) => whole),
          },
        },
        ...stopOf(answer),
        ...metadataOf(answer.usage),
      }),
      stream: isStream ? (answer) => converseStream(model, answer) : undefined,
    };
  };

const stopOf = ({ finish, stopSequence }: Answer) => ({
  stopReason: stopSequence ? 'stop_sequence' : STOP_REASONS[finish],
});

const metadataOf = ({ input, cached, cacheWrite, output }: Usage) => ({
  usage: {
    inputTokens: input - cached - cacheWrite,
    cacheReadInputTokens: cached,
    cacheWriteInputTokens: cacheWrite,
    outputTokens: output,
    totalTokens: input + output,
  },
  metrics: { latencyMs: 1 },
});

function outputBlocks(model: string, { reasoning, text, toolCalls }: Answer): OutputBlock[] {
  const signature = sign(model, reasoning.join(''));
  const blocks: OutputBlock[] = [
    {
      part: 'reasoning',
      whole: { reasoningContent: { reasoningText: { text: reasoning.join(''), signature } } },
      deltas: reasoning.map((piece) => ({ reasoningContent: { text: piece } })),
      lastDelta: { reasoningContent: { signature } },
    },
    {
      part: 'text',
      whole: { text: text.join('') },
      deltas: text.map((piece) => ({ text: piece })),
    },
    ...toolCalls.map(({ id, name, arguments: input }): OutputBlock => {
      const toolUse = { toolUseId: id('tooluse'), name };
      return {
        part: 'tool_call',
        whole: { toolUse: { ...toolUse, input } },
        start: { toolUse },
        deltas: fragments(JSON.stringify(input)).map((piece) => ({ toolUse: { input: piece } })),
      };
    }),
  ];
  return blocks.filter(({ deltas }) => deltas.length > 0);
}

function converseStream(model: string, answer: Answer): Frames {
  const frames = new Frames('sse', () => '');
  sendAsEventStream(frames, false);
  frames.opening = event('messageStart', { role: 'assistant', p: 'abcd' });
  for (const [contentBlockIndex, block] of outputBlocks(model, answer).entries()) {
    const { start, lastDelta } = block;
    const deltaEvent = (delta: object) => event('contentBlockDelta', { contentBlockIndex, delta });
    if (start) frames.event(event('contentBlockStart', { contentBlockIndex, start }));
    for (const delta of block.deltas) frames.output(deltaEvent(delta), block.part);
    if (lastDelta) frames.event(deltaEvent(lastDelta));
    frames.event(event('contentBlockStop', { contentBlockIndex }));
  }
  frames.event(event('messageStop', stopOf(answer)));
  frames.endMarker = event('metadata', metadataOf(answer.usage));
  return frames;
}
