import { priceOf, type Model } from '#config';
import {
  isConversation,
  likelyOutputTokens,
  likelyTokens,
  NO_USAGE,
  withAskedOptions,
  withMedia,
  type Answer,
  type AttemptRecord,
  type Exchange,
  type OutputPart,
  type PriceOptions,
  type Usage,
} from '#core';
import type { Failure } from '#providers';
import type { StreamIntake } from './stream-intake.js';

/** For a call whose provider gave no final report: the input, plus the output seen. What a cut stream had reported of its output is too low. */
function estimateUsage(
  { demand, request }: Exchange,
  model: Model,
  seen: readonly OutputPart[],
  reported?: Usage,
): Usage {
  const outputTokens = Math.max(likelyOutputTokens(seen), reported?.outputTokens ?? 0);
  if (reported) return { ...reported, outputTokens };
  const text = { ...NO_USAGE, inputTokens: likelyTokens(demand.prompt), outputTokens };
  return withMedia(text, request.media, priceOf(model));
}

/** Some servers report nothing, and some report zeros, which would make every call free. */
export function withUsage(
  answer: Answer,
  exchange: Exchange,
  model: Model,
): Answer & { usage: Usage } {
  const { usage, parts } = answer;
  const { request } = exchange;
  // Vectors are in no part, and are not free.
  const mayBeFree = parts.length === 0 && (isConversation(request) || !request.operation.isBilled);
  const isReported = usage && (usage.inputTokens + usage.outputTokens > 0 || mayBeFree);
  if (isReported && !request.media) return answer as Answer & { usage: Usage };
  const tokens = isReported ? usage : { ...usage, ...estimateUsage(exchange, model, parts) };
  const units = usage?.units ?? request.media?.units;
  return { ...answer, usage: { ...tokens, units }, isEstimated: !isReported };
}

/** A provider bills for a call that it had begun, whoever ended it, and not for one that it refused. */
export function usageOfFailure(
  { result, own }: Failure,
  { exchange, model }: { exchange: Exchange; model: Model },
  wasSent = false,
  intake?: StreamIntake,
): Usage {
  const abandoned =
    wasSent && (result === 'cancelled' || result === 'timeout' || own !== undefined);
  const parts = intake?.parts ?? [];
  if (!abandoned && parts.length === 0) return NO_USAGE;
  return estimateUsage(exchange, model, parts, intake?.passed.usage);
}

export function chargeFor(
  used: Usage,
  asked: PriceOptions | undefined,
  model: Model,
  { request: { operation } }: Exchange,
): Pick<AttemptRecord, 'usage' | 'costNanos'> {
  const usage = operation.isBilled ? used : NO_USAGE;
  const priced = usage === NO_USAGE ? usage : withAskedOptions(usage, asked);
  return { usage, costNanos: operation.costOf(priced, priceOf(model), model) };
}
