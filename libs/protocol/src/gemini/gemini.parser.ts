import { googleSearchFee, type ServiceTier } from '#catalog';
import { NO_USAGE, type FinishReason, type JsonObject } from '#core';
import { decodeServiceTier } from '../caller/price-options.js';
import type { Frame } from '../codec.js';
import { makeId } from '../ids.js';
import {
  asCount,
  asList,
  asObject,
  asText,
  isList,
  isObject,
  isPresent,
} from '../json/json-values.js';
import { ReplyParser, toolName } from '../stream/reply-parser.js';
import { DIALECT } from './gemini.contents.js';

// The values of `FinishReason` in https://www.npmjs.com/package/@google/genai
const CUT = /^(?:MAX_TOKENS|CONTINUATION)$/;
const FILTERED = /SAFETY|RECITATION|BLOCKLIST|PROHIBITED_CONTENT|SPII|MODEL_ARMOR|LANGUAGE/;

/** Vertex's names for the tier that served a call: `TrafficType` in the same package. */
const TIER_BY_TRAFFIC = new Map<unknown, ServiceTier>([
  ['ON_DEMAND', 'standard'],
  ['ON_DEMAND_PRIORITY', 'fast'],
  ['ON_DEMAND_FLEX', 'flex'],
]);

/** A whole reply has the shape of one chunk. A stream has no end marker but its finish reason. */
export class GeminiParser extends ReplyParser {
  private callCount = 0;
  private finished = false;
  private queries?: Set<unknown>;

  protected readWhole(reply: JsonObject): Frame['end'] {
    return this.readEvent(reply);
  }

  protected readEvent(chunk: JsonObject): Frame['end'] {
    const { candidates, usageMetadata, promptFeedback } = chunk;
    if (isPresent(chunk.error)) return 'error';
    if (!isList(candidates) && !isObject(usageMetadata ?? promptFeedback)) return 'unreadable';
    const { content, finishReason, groundingMetadata } = asObject(asList(candidates)[0]);
    this.emitStart({ id: chunk.responseId, model: chunk.modelVersion });
    for (const part of asList(asObject(content).parts)) this.readPart(asObject(part));
    // Google bills for those that differ and are not empty.
    for (const query of asList(asObject(groundingMetadata).webSearchQueries)) {
      if (query) (this.queries ??= new Set()).add(query);
    }

    const given = finishReason === 'FINISH_REASON_UNSPECIFIED' ? undefined : asText(finishReason);
    const isBlocked = isPresent(asObject(promptFeedback).blockReason);
    const reason = isBlocked ? 'content_filter' : given && this.neutralReason(given);
    if (given && !reason) return 'error';
    if (reason && !this.finished) this.emit({ type: 'finish', reason });
    this.finished ||= Boolean(reason);
    // The counts of earlier chunks are wrong or empty.
    if (this.finished && isObject(usageMetadata)) this.readUsage(usageMetadata);
    return undefined;
  }

  private readPart({
    text,
    thought,
    functionCall,
    thoughtSignature,
    inlineData,
  }: JsonObject): void {
    this.emitText(thought === true ? 'reasoning' : 'text', text);
    if (isPresent(inlineData)) this.emit({ type: 'native' });
    if (!isObject(functionCall)) return;
    const id = asText(functionCall.id) ?? makeId('call_');
    const data = asText(thoughtSignature);
    // One on a text is not needed back.
    if (data) {
      const issuer = this.context.model.provider.id;
      this.emit({
        type: 'signature',
        signature: { dialect: DIALECT, data, id, issuer, redacted: true },
      });
    }
    const index = this.callCount++;
    this.emitCall(index, id, { name: toolName(functionCall.name) });
    this.emitArguments(index, JSON.stringify(asObject(functionCall.args)));
  }

  /** Undefined where the answer failed, as with a malformed call. */
  private neutralReason(reason: string): FinishReason | undefined {
    if (reason === 'STOP') return this.callCount > 0 ? 'tool_calls' : 'stop';
    if (CUT.test(reason)) return 'length';
    return FILTERED.test(reason) ? 'content_filter' : undefined;
  }

  private readUsage(usage: JsonObject): void {
    const inputTokens = asCount(usage.promptTokenCount) + asCount(usage.toolUsePromptTokenCount);
    const reasoningTokens = asCount(usage.thoughtsTokenCount);
    const listed = asCount(usage.candidatesTokenCount) + reasoningTokens;
    const outputTokens = Math.max(listed, asCount(usage.totalTokenCount) - inputTokens);
    const cachedTokens = asCount(usage.cachedContentTokenCount);
    const [audioTokens, pictureTokens] = ['AUDIO', 'IMAGE'].map((modality) => {
      const input = tokensOf(modality, usage.promptTokensDetails);
      const output = tokensOf(modality, usage.candidatesTokensDetails);
      return input + output > 0 ? { input, output } : undefined;
    });
    const tokens = { inputTokens, cachedTokens, outputTokens, reasoningTokens };
    const serviceTier =
      decodeServiceTier(usage.serviceTier) ?? TIER_BY_TRAFFIC.get(usage.trafficType);
    const toolFees = this.queries && googleSearchFee(this.queries.size, this.context.model.traits);
    this.emit({
      type: 'usage',
      usage: { ...NO_USAGE, ...tokens, audioTokens, pictureTokens, serviceTier, toolFees },
    });
  }
}

function tokensOf(modality: string, details: unknown): number {
  const detail = asList(details).find((item) => asObject(item).modality === modality);
  return asCount(asObject(detail).tokenCount);
}
