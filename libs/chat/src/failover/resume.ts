import {
  addUsage,
  likelyOutputTokens,
  textOf,
  type Additions,
  type ChatRequest,
  type Exchange,
  type Message,
  type Outcome,
} from '#core';
import type { CallerStream } from '../http/caller-stream.js';
import { SequelRelay } from './relay.js';
import { Seam, withoutHalfCharacter } from './seam.js';
import { Search, type Broken, type Services } from './search.js';

/** Has another call carry on a plain-text stream that broke. Undefined if it cannot be made whole. */
export async function resume(
  services: Services,
  exchange: Exchange,
  stream: CallerStream,
  broken: Broken,
): Promise<Outcome | undefined> {
  const { request, route, order } = exchange;
  const { parts, native } = broken.partial;
  const plainText = native.length === 0 && parts.every((part) => part.type === 'text');
  if (!route.resume || request.kind !== 'chat' || !isPlainText(request) || !plainText) {
    return undefined;
  }

  const partial = textOf(parts);
  const seam = new Seam(partial);
  const relay = new SequelRelay(stream, seam);
  const position = order.findIndex(({ model }) => model === broken.model);
  const sequel = await new Search(services, exchange, {
    plan: [...order.slice(position + 1), ...order.slice(position, position + 1)],
    additionsFor: (model) =>
      askToCarryOn(request, exchange.additionsFor(model), partial, seam.anchor),
    stream,
    createRelay: () => relay,
  }).run();
  if (!sequel?.answer) return undefined;

  const { finish, stopSequence } = sequel.answer;
  const usage = addUsage(broken.usage, sequel.usage);
  stream.holdBack(stream.writer.write({ type: 'usage', usage }));
  stream.holdBack(stream.writer.write({ type: 'finish', reason: finish, stopSequence }));
  return {
    source: 'model',
    model: sequel.model,
    resumed: true,
    answer: {
      ...sequel.answer,
      parts: [{ type: 'text', text: partial + relay.text }],
      native: [],
      usage,
    },
  };
}

function isPlainText(request: ChatRequest): boolean {
  const {
    tools,
    nativeTools,
    nativeFeatures,
    format,
    reasoning,
    choices,
    providerState,
    messages,
  } = request;
  const extras = tools.length + nativeTools.length + nativeFeatures.length;
  const prefilled = messages.at(-1)?.role === 'assistant';
  return (
    extras === 0 && choices === 1 && !format && !reasoning?.enabled && !providerState && !prefilled
  );
}

/** The request closes with a user turn, since current Claude models refuse an assistant prefill. */
function askToCarryOn(
  request: ChatRequest,
  additions: Additions,
  partial: string,
  anchor: string,
): Additions {
  if (anchor === '') return additions;
  const instruction =
    'Your reply was cut off. Start your next message by repeating, exactly and without the tags, ' +
    `this end of it: <repeat>${anchor}</repeat> Then carry straight on to the end of the reply. ` +
    'Write nothing before the repeated text, and do not mention the interruption.';
  const followUp: Message[] = [
    ...(additions.followUp ?? []),
    { role: 'assistant', parts: [{ type: 'text', text: withoutHalfCharacter(partial) }] },
    { role: 'user', parts: [{ type: 'text', text: instruction }] },
  ];
  const cap = additions.maxTokens ?? request.maxTokens;
  const tokensOf = (text: string) => likelyOutputTokens([{ type: 'text', text }]);
  // The repetition is dropped, so it must not eat into what is left of the cap.
  const maxTokens = cap && Math.min(cap, Math.max(1, cap - tokensOf(partial)) + tokensOf(anchor));
  return { ...additions, followUp, maxTokens };
}
