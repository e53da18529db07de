// The types and their notes in resources/completions of https://www.npmjs.com/package/openai
import { z } from 'zod';
import type { Answer } from '../answer.js';
import { dataFrames } from '../frames.js';
import { promptOfInputs } from '../prompt.js';
import { readShape, refuseIf, strings } from '../rules.js';
import type { Endpoint } from '../vendor.js';

const completionRequest = z.object({
  model: z.string().min(1),
  prompt: z.union([strings, z.array(z.int()).transform((ids) => [String(ids)])]),
  max_tokens: z.int().min(0).nullish(),
  stream: z.boolean().nullish(),
  stream_options: z.object({ include_usage: z.boolean().optional() }).nullish(),
});

export const completionsEndpoint: Endpoint = ({ body }) => {
  const { model, prompt, max_tokens, stream, stream_options } = readShape(completionRequest, body);
  const reply = ({ serial }: Answer, choices: object[]) => ({
    id: `cmpl-${serial}`,
    object: 'text_completion',
    model,
    choices,
  });
  const each = (text: string, finish_reason: string | null) =>
    prompt.map((_, index) => ({ index, text, finish_reason, logprobs: null }));
  const usageOf = ({ usage: { input, output } }: Answer) => ({
    prompt_tokens: input,
    completion_tokens: output,
    total_tokens: input + output,
  });
  const frames = (answer: Answer) =>
    dataFrames(
      answer.text.flatMap((text) => each(text, null)).map((choice) => reply(answer, [choice])),
      [
        ...each('', answer.finish).map((choice) => reply(answer, [choice])),
        ...(stream_options?.include_usage
          ? [{ ...reply(answer, []), usage: usageOf(answer) }]
          : []),
      ],
    );
  return {
    prompt: { ...promptOfInputs(model, prompt), maxTokens: max_tokens ?? 16 },
    check: () =>
      refuseIf(stream_options && !stream, 'stream_options: needs stream', 'stream_options'),
    whole: (answer) => ({
      ...reply(answer, each(answer.text.join(''), answer.finish)),
      usage: usageOf(answer),
    }),
    stream: stream ? frames : undefined,
  };
};
