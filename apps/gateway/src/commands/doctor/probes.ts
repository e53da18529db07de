// The few small requests that tell whether a model works.
import { isMediaModel } from '#catalog';
import { priceOf, thinksUnasked, type Model } from '#config';
import { mostTokens, NO_USAGE, RequestBytes, type Answer, type ModelRequest } from '#core';
import { chatCodec, embeddingsCodec, parseJsonBody } from '#protocol';

export interface Probe {
  readonly name: 'plain' | 'streamed' | 'tool' | 'embeddings';
  readonly request: ModelRequest;
  /** What is wrong with an answer, if anything. */
  readonly objectionTo?: (answer: Answer) => string | undefined;
}

/** A model that thinks needs room for that ahead of its answer. */
const TOKEN_CAPS = { usual: 64, thinking: 1024 };
/** Some providers add a prompt of their own to a request with tools. */
const TOOL_PROMPT_TOKENS = 700;
const TOOL = {
  name: 'get_time',
  description: 'Gives the time.',
  parameters: { type: 'object', properties: {} },
};

export const TOOLS = [{ type: 'function', function: TOOL }];

export const bodyOf = (value: object) =>
  parseJsonBody(RequestBytes.of(Buffer.from(JSON.stringify(value))));

export function probesFor(model: Model): Probe[] {
  // It would refuse a chat, and a request of its own kind may cost real money.
  if (isMediaModel(model.base)) return [];
  if (/embed|\bbge-|\be5-/i.test(model.base)) {
    return [
      {
        name: 'embeddings',
        request: embeddingsCodec.decode(bodyOf({ model: model.id, input: 'Hello' }), {}),
      },
    ];
  }
  const max_tokens = thinksUnasked(model) ? TOKEN_CAPS.thinking : TOKEN_CAPS.usual;
  const asking = (content: string, more?: object) =>
    chatCodec.decode(
      bodyOf({ model: model.id, max_tokens, messages: [{ role: 'user', content }], ...more }),
      {},
    );
  return [
    { name: 'plain', request: asking('Say OK.') },
    { name: 'streamed', request: asking('Say OK.', { stream: true }) },
    {
      name: 'tool',
      // It is not forced, which some models refuse.
      request: asking('Call the tool get_time.', { tools: TOOLS }),
      objectionTo: ({ parts }) =>
        parts.some(({ type }) => type === 'tool_call') ? undefined : 'no call',
    },
  ];
}

/** In nano-dollars. Undefined where the model has no price. */
export function highestCostOf(model: Model): number | undefined {
  const price = priceOf(model);
  if (!price) return model.isFree ? 0 : undefined;
  return probesFor(model).reduce((sum, { request }) => {
    const { prompt, outputTokens = 0 } = request.operation.demandOf(request);
    const usage = {
      ...NO_USAGE,
      inputTokens: mostTokens(prompt) + TOOL_PROMPT_TOKENS,
      outputTokens,
    };
    return sum + request.operation.costOf(usage, price, model);
  }, 0);
}
