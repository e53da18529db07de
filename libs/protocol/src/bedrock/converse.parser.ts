import { NO_USAGE, type FinishReason, type JsonObject } from '#core';
import type { Frame } from '../codec.js';
import { asCount, asObject, asText, isList, isObject } from '../json/json-values.js';
import { ReplyParser, toolName } from '../stream/reply-parser.js';
import { DIALECT } from './converse.messages.js';

const FINISH_REASONS = new Map<unknown, FinishReason>([
  ['max_tokens', 'length'],
  ['model_context_window_exceeded', 'length'],
  ['guardrail_intervened', 'content_filter'],
  ['content_filtered', 'content_filter'],
]);

/** An event's name is in its frame's header, but its members tell it as well. */
export class ConverseParser extends ReplyParser {
  /** Each tool call's place among the calls, by its block's index. */
  private readonly calls = new Map<number, number>();

  protected readEvent(event: JsonObject): Frame['end'] {
    const { start, delta, stopReason, usage } = event;
    const block = asCount(event.contentBlockIndex);
    this.emitStart({});
    if (isObject(start)) this.readBlock(start, block);
    if (isObject(delta)) this.readDelta(delta, block);
    if (stopReason !== undefined) return this.readStop(stopReason);
    if (!isObject(usage)) return undefined;
    this.readUsage(usage);
    // The usage is the last event.
    return 'marker';
  }

  protected readWhole({ output, stopReason, usage }: JsonObject): Frame['end'] {
    const { content } = asObject(asObject(output).message);
    if (!isList(content) || stopReason === undefined) return 'unreadable';
    this.emitStart({});
    content.forEach((block, index) => this.readBlock(asObject(block), index));
    if (isObject(usage)) this.readUsage(usage);
    return this.readStop(stopReason);
  }

  private readBlock({ text, reasoningContent, toolUse }: JsonObject, block: number): void {
    const reasoning = asObject(reasoningContent);
    this.readDelta({ text, reasoningContent: reasoning.reasoningText ?? reasoning }, block);
    if (!isObject(toolUse)) return;
    const index = this.calls.size;
    this.calls.set(block, index);
    this.emitCall(index, toolUse.toolUseId, { name: toolName(toolUse.name) });
    if (isObject(toolUse.input)) this.emitArguments(index, JSON.stringify(toolUse.input));
    else this.followArguments(index);
  }

  private readDelta({ text, reasoningContent, toolUse }: JsonObject, block: number): void {
    const { text: thought, signature, redactedContent } = asObject(reasoningContent);
    this.emitText('reasoning', thought);
    const data = asText(signature ?? redactedContent);
    if (data) {
      const redacted = signature === undefined || undefined;
      this.emit({ type: 'signature', signature: { dialect: DIALECT, data, redacted } });
    }
    this.emitText('text', text);
    const index = this.calls.get(block);
    if (index !== undefined) this.emitArguments(index, asObject(toolUse).input);
  }

  private readStop(stopReason: unknown): Frame['end'] {
    if (asText(stopReason)?.startsWith('malformed_')) return 'error';
    const usual = this.calls.size > 0 ? 'tool_calls' : 'stop';
    const reason = FINISH_REASONS.get(stopReason) ?? (this.isCallCut ? 'length' : usual);
    this.emit({ type: 'finish', reason });
    return undefined;
  }

  private readUsage(usage: JsonObject): void {
    const cachedTokens = asCount(usage.cacheReadInputTokens);
    const cacheWriteTokens = asCount(usage.cacheWriteInputTokens);
    const inputTokens = asCount(usage.inputTokens) + cachedTokens + cacheWriteTokens;
    const outputTokens = asCount(usage.outputTokens);
    this.emit({
      type: 'usage',
      usage: { ...NO_USAGE, inputTokens, cachedTokens, cacheWriteTokens, outputTokens },
    });
  }
}
