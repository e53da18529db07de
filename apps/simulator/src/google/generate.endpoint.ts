import type { Answer, Finish } from '../answer.js';
import type { Part } from '../behaviour.js';
import { Frames } from '../frames.js';
import { readShape } from '../rules.js';
import type { Endpoint } from '../vendor.js';
import { errorBody } from './error-body.js';
import { generatePrompt, generateRequest } from './generate.request.js';
import { checkGenerate, signCall } from './generate.rules.js';

export type Platform = 'studio' | 'vertex';

const FINISH_REASONS: Record<Finish, string> = {
  stop: 'STOP',
  tool_calls: 'STOP',
  length: 'MAX_TOKENS',
  content_filter: 'SAFETY',
};

const dataEvent = (data: object) => `data: ${JSON.stringify(data)}\r\n\r\n`;

export const countEndpoint =
  (model: string): Endpoint =>
  ({ body }) => ({
    prompt: generatePrompt(model, readShape(generateRequest, body)),
    whole: ({ usage }) => ({ totalTokens: usage.input }),
  });

export const generateEndpoint =
  (platform: Platform, model: string, isStream: boolean): Endpoint =>
  ({ body, behaviour }) => {
    const request = readShape(generateRequest, body);
    const offersSearch = request.tools?.some(({ googleSearch }) => googleSearch);
    const served = { tier: request.serviceTier, searches: offersSearch ? behaviour.searches : 0 };
    const replyTo = (answer: Answer) => new GeminiReply(platform, model, answer, served);
    return {
      prompt: generatePrompt(model, request),
      check: () => checkGenerate(behaviour.deploymentOf ?? model, request, platform),
      whole: (answer) => replyTo(answer).whole(),
      stream: isStream ? (answer) => replyTo(answer).stream() : undefined,
    };
  };

class GeminiReply {
  constructor(
    private readonly platform: Platform,
    private readonly model: string,
    private readonly answer: Answer,
    private readonly served: { readonly tier?: string; readonly searches?: number },
  ) {}

  whole(): object {
    const [thought, text] = [this.answer.reasoning.join(''), this.answer.text.join('')];
    return this.ending([
      ...(thought ? [{ text: thought, thought: true }] : []),
      ...(text ? [{ text }] : []),
      ...this.calls(),
    ]);
  }

  stream(): Frames {
    // An error after the 200 is bare JSON, and no event.
    const frames = new Frames('sse', (failure) => JSON.stringify(errorBody(failure), null, 2));
    // The counts of all chunks but the last are wrong.
    const say = (said: object, part: Part) =>
      frames.output(
        dataEvent(this.chunk([said], { promptTokenCount: 1, totalTokenCount: 1 })),
        part,
      );
    for (const text of this.answer.reasoning) say({ text, thought: true }, 'reasoning');
    for (const text of this.answer.text) say({ text }, 'text');
    for (const call of this.calls()) say(call, 'tool_call');
    frames.event(dataEvent(this.ending([{ text: '' }])));
    return frames;
  }

  /** Only the first of parallel calls is signed, and Vertex gives them no ids. */
  private calls(): object[] {
    const { platform } = this;
    return this.answer.toolCalls.map(({ id, name, arguments: args }, index) => ({
      functionCall: { id: platform === 'studio' ? id('fc') : undefined, name, args },
      thoughtSignature: index === 0 ? signCall(platform, name) : undefined,
    }));
  }

  private ending(parts: object[]): object {
    const { input, cached, output, reasoning } = this.answer.usage;
    const usage = {
      promptTokenCount: input,
      cachedContentTokenCount: cached || undefined,
      candidatesTokenCount: output - reasoning || undefined,
      thoughtsTokenCount: reasoning || undefined,
      totalTokenCount: input + output,
      serviceTier: this.platform === 'studio' ? this.served.tier : undefined,
    };
    return this.chunk(parts, usage, FINISH_REASONS[this.answer.finish]);
  }

  private chunk(parts: object[], usageMetadata: object, finishReason?: string): object {
    const content = { role: 'model', parts: parts.length > 0 ? parts : undefined };
    const { searches: length = 0 } = this.served;
    const webSearchQueries = Array.from({ length }, (_, index) => `query ${index}`);
    const groundingMetadata = finishReason && length > 0 ? { webSearchQueries } : undefined;
    return {
      candidates: [{ content, finishReason, groundingMetadata, index: 0 }],
      usageMetadata,
      modelVersion: this.model,
      responseId: this.answer.serial,
    };
  }
}
