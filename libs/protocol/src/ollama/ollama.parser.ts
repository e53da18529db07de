import { NO_USAGE, type AnswerEvent, type JsonObject } from '#core';
import type { Frame } from '../codec.js';
import { asCount, asList, asObject, asText, isObject, isPresent } from '../json/json-values.js';
import { deltaPattern } from '../stream/delta-pattern.js';
import { ReplyParser, textEvent, toolName } from '../stream/reply-parser.js';

const DELTA = deltaPattern(
  String.raw`\{"model":STRING,"created_at":STRING,`,
  String.raw`"message":\{"role":"assistant","content":(?:TEXT|"","thinking":TEXT)\},"done":false\}`,
);

export class OllamaParser extends ReplyParser {
  protected override readonly delta = DELTA;
  private callCount = 0;

  protected override readMatch([, text, thinking]: RegExpExecArray): AnswerEvent | undefined {
    return textEvent('text', text) ?? textEvent('reasoning', thinking);
  }

  protected readWhole(reply: JsonObject): Frame['end'] {
    return this.readEvent(reply);
  }

  protected readEvent(line: JsonObject): Frame['end'] {
    if (isPresent(line.error)) return 'error';
    if (!isObject(line.message) && line.done !== true) return 'unreadable';
    const message = asObject(line.message);
    this.emitStart(line);
    this.emitText('reasoning', message.thinking);
    this.emitText('text', message.content);
    for (const call of asList(message.tool_calls)) this.readCall(asObject(call));
    return line.done === true ? this.readEnd(line) : undefined;
  }

  private readCall(call: JsonObject): void {
    const { name, arguments: given } = asObject(call.function);
    const index = this.callCount++;
    this.emitCall(index, call.id, { name: toolName(name) });
    this.emitArguments(index, asText(given) ?? JSON.stringify(asObject(given)));
  }

  private readEnd(line: JsonObject): Frame['end'] {
    // Ollama only loaded or unloaded the model, and answered nothing.
    if (line.done_reason === 'load' || line.done_reason === 'unload') return 'unreadable';
    // It says `stop` after tool calls too.
    const ending = this.callCount > 0 ? 'tool_calls' : 'stop';
    this.emit({ type: 'finish', reason: line.done_reason === 'length' ? 'length' : ending });
    const inputTokens = asCount(line.prompt_eval_count);
    const outputTokens = asCount(line.eval_count);
    if (inputTokens + outputTokens > 0) {
      this.emit({ type: 'usage', usage: { ...NO_USAGE, inputTokens, outputTokens } });
    }
    return 'marker';
  }
}
