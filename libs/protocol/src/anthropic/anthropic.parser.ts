import type { AnswerEvent, FinishReason, JsonObject } from '#core';
import type { Frame } from '../codec.js';
import { asCount, asList, asObject, asText, isList, isObject } from '../json/json-values.js';
import { deltaPattern } from '../stream/delta-pattern.js';
import { argumentsEvent, ReplyParser, textEvent, toolName } from '../stream/reply-parser.js';
import { decodeAnthropicUsage, decodeStopReason, mergeUsage } from './anthropic.outcome.js';

// Anthropic pads its events with spaces.
const DELTA = deltaPattern(
  String.raw`\{"type":"content_block_delta","index":PLACE,"delta":\{"type":`,
  `(?:"text_delta","text":TEXT|"thinking_delta","thinking":TEXT|"input_json_delta","partial_json":TEXT)`,
  String.raw`\} *\} *`,
);

export class AnthropicParser extends ReplyParser {
  protected override readonly delta = DELTA;
  /** Each tool call's place among the calls, by its block's index. */
  private readonly calls = new Map<number, number>();
  private callCount = 0;
  private usage?: JsonObject;

  protected override readMatch([, block, text, thinking, json]: RegExpExecArray):
    AnswerEvent | undefined {
    if (json !== undefined) return argumentsEvent(this.calls.get(Number(block)), json);
    return textEvent('text', text) ?? textEvent('reasoning', thinking);
  }

  protected readEvent(event: JsonObject): Frame['end'] {
    switch (event.type) {
      case 'message_start':
        this.readContent(asObject(event.message));
        this.readUsage(asObject(event.message).usage);
        return undefined;
      case 'content_block_start':
        this.readBlock(asObject(event.content_block), asCount(event.index));
        return undefined;
      case 'content_block_delta':
        return this.readDelta(asObject(event.delta), asCount(event.index));
      case 'message_delta':
        this.readUsage(event.usage);
        return this.readStop(asObject(event.delta));
      case 'message_stop':
        return 'marker';
      case 'error':
        return 'error';
      default:
        if (typeof event.type === 'string') return undefined;
        return event.error === undefined ? 'unreadable' : 'error';
    }
  }

  protected readWhole(message: JsonObject): Frame['end'] {
    if (message.type === 'error' || !isList(message.content)) return 'unreadable';
    this.readContent(message);
    this.readUsage(message.usage);
    return this.readStop(message);
  }

  private readContent(message: JsonObject): void {
    this.emitStart(message);
    asList(message.content).forEach((block, index) => this.readBlock(asObject(block), index));
    // These calls came as objects, so there is no cut to look for.
    this.followArguments(undefined);
  }

  private readBlock(block: JsonObject, blockIndex: number): void {
    switch (block.type) {
      case 'text':
        this.emitText('text', block.text);
        if (asList(block.citations).length > 0) this.emit({ type: 'native' });
        return;
      case 'thinking':
        this.emitText('reasoning', block.thinking);
        this.emitSignature(block.signature);
        return;
      case 'redacted_thinking':
        this.emitSignature(block.data, true);
        return;
      case 'tool_use':
        this.readCall(block, blockIndex);
        return;
      default: {
        const isCall = asText(block.type)?.endsWith('tool_use');
        this.emit({ type: 'native', tool: isCall ? toolName(block.name) : undefined });
      }
    }
  }

  private readCall({ id, name, input }: JsonObject, blockIndex: number): void {
    const index = this.callCount++;
    this.calls.set(blockIndex, index);
    this.emitCall(index, id, { name: toolName(name) });
    this.followArguments(index);
    // A stream opens the block with an empty object, and the real one follows in deltas.
    const json = JSON.stringify(asObject(input));
    if (json !== '{}') this.emitArguments(index, json);
  }

  private readDelta(delta: JsonObject, blockIndex: number): Frame['end'] {
    const index = this.calls.get(blockIndex);
    if (delta.type === 'text_delta') {
      if (typeof delta.text !== 'string') return 'unreadable';
      this.emitText('text', delta.text);
    } else if (delta.type === 'thinking_delta') {
      this.emitText('reasoning', delta.thinking);
    } else if (delta.type === 'signature_delta') {
      this.emitSignature(delta.signature);
    } else if (delta.type === 'input_json_delta' && index !== undefined) {
      this.emitArguments(index, delta.partial_json);
    } else {
      this.emit({ type: 'native' });
    }
    return undefined;
  }

  private readStop(stop: JsonObject): Frame['end'] {
    const reason = asText(stop.stop_reason);
    if (reason === undefined) return undefined;
    if (reason === 'schema_enforcement_failed') return 'error';
    const stopSequence = asText(stop.stop_sequence);
    this.emit({ type: 'finish', reason: this.neutralReason(stop, reason), stopSequence });
    return undefined;
  }

  /** Servers that copy this API are less exact than Anthropic about an answer with calls. */
  private neutralReason(stop: JsonObject, reason: string): FinishReason {
    if (reason !== 'end_turn' && reason !== 'tool_use') return decodeStopReason(reason);
    if (!this.isCallCut) return this.callCount > 0 ? 'tool_calls' : decodeStopReason(reason);
    this.repair(stop, 'stop_reason', 'max_tokens');
    return 'length';
  }

  private readUsage(usage: unknown): void {
    if (!isObject(usage)) return;
    this.usage = this.usage ? mergeUsage(this.usage, usage) : usage;
    this.emit({ type: 'usage', usage: decodeAnthropicUsage(this.usage) });
  }

  private emitSignature(text: unknown, redacted?: true): void {
    const data = asText(text);
    if (data) this.emit({ type: 'signature', signature: { dialect: 'anthropic', data, redacted } });
  }
}
