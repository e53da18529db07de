import type { AnswerEvent, FinishReason, JsonObject } from '#core';
import type { Frame } from '../codec.js';
import {
  asCount,
  asList,
  asObject,
  asText,
  isList,
  isObject,
  isPresent,
} from '../json/json-values.js';
import { deltaPattern } from '../stream/delta-pattern.js';
import { argumentsEvent, ReplyParser, textEvent, UnreadableReply } from '../stream/reply-parser.js';
import { ChatCalls, type Call } from './chat.calls.js';
import { flattenContent } from './chat.content.js';
import { decodeEarlyFinish, failedReasonOf } from './chat.finish.js';
import { addDetail, signatureOf, type HandedOut } from './chat.signatures.js';
import { decodeChatUsage } from './chat.usage.js';

const METADATA = `"(?:(?:id|model|service_tier|system_fingerprint|obfuscation)":(?:STRING|null)|object":"chat[.]completion[.]chunk"|created":COUNT|usage":null)`;
const CHOICE_METADATA = `"(?:index":0|logprobs":null|finish_reason":null)`;
const REASONING = `"reasoning(?:_content)?":TEXT`;
const ARGUMENTS = String.raw`"tool_calls":\[\{"index":PLACE,(?:"id":"",)?(?:"type":"function",)?"function":\{"arguments":TEXT\}\}\]`;
const DELTA = deltaPattern(
  String.raw`\{(?:${METADATA},)*"choices":\[\{(?:${CHOICE_METADATA},)*`,
  String.raw`"delta":\{(?:"role":"assistant",)?(?:"content":TEXT(?:,"reasoning_content":null)?`,
  String.raw`|(?:"content":(?:null|""),)?(?:${REASONING}|${ARGUMENTS}))\}`,
  String.raw`(?:,${CHOICE_METADATA})*\}\](?:,${METADATA})*\}`,
);

const TEXT_PARTS: readonly unknown[] = ['text', 'thinking'];

/** A caller's client may know only OpenAI's own replies, so another server's are repaired where it would misread them. */
export class ChatParser extends ReplyParser {
  protected override readonly delta = DELTA;
  private calls?: ChatCalls;
  private handedOut?: HandedOut;
  private hasRole = false;
  private readonly finishedChoices = new Set<number>();
  private reason?: FinishReason;
  private finished = false;
  private choices = this.context.choices;

  override frame(data: string, name?: string): Frame {
    if (data.startsWith('[DONE]')) return { events: [], data, end: 'marker' };
    return name === 'error' ? { events: [], name, data, end: 'error' } : super.frame(data, name);
  }

  protected override readMatch([, text, reasoning, slot, json]: RegExpExecArray):
    AnswerEvent | undefined {
    if (slot === undefined) return textEvent('text', text) ?? textEvent('reasoning', reasoning);
    const index = this.calls?.bySlot.get(`0:${slot}`)?.index;
    return index === Number(slot) ? argumentsEvent(index, json) : undefined;
  }

  protected readEvent(chunk: JsonObject): Frame['end'] {
    return this.read(chunk, 'delta');
  }

  protected readWhole(reply: JsonObject): Frame['end'] {
    const hasMessages = asList(reply.choices).every((choice) => isObject(asObject(choice).message));
    // A server that ignores `n` still gives a whole answer.
    this.choices = asList(reply.choices).length;
    return hasMessages ? this.read(reply, 'message') : 'unreadable';
  }

  private read(reply: JsonObject, key: 'delta' | 'message'): Frame['end'] {
    // Groq reports a stream's usage, and that it broke off, here: https://www.npmjs.com/package/groq-sdk
    const aside = asObject(reply.x_groq);
    if (isPresent(reply.error ?? aside.error) || reply.object === 'error') return 'error';
    const { choices } = reply;
    // Moonshot puts it in the choice: https://github.com/earendil-works/pi/issues/2017
    const usage =
      reply.usage ??
      (key === 'delta' ? (aside.usage ?? asObject(asList(choices)[0]).usage) : undefined);
    if (!isList(choices) && !isObject(usage)) {
      // A vendor's own event is relayed; anything else is not this dialect.
      return asText(reply.object ?? reply.type) === undefined ? 'unreadable' : undefined;
    }
    for (const choice of asList(choices)) {
      if (!isObject(choice)) return 'unreadable';
      const reason = asText(choice.finish_reason);
      if (reason !== undefined && failedReasonOf(choice)) return 'error';
      const index = asCount(choice.index);
      this.emitStart(reply);
      if (index === 0) this.repairOpening(choice, key);
      this.readMessage(this.withPlainContent(asObject(choice[key])), index, key === 'message');
      // Some servers send the string "null".
      if (reason !== undefined && reason !== 'null') this.finishChoice(choice, index, reason);
    }
    if (choices === null) this.repair(reply, 'choices', []);
    const tier = reply.service_tier;
    if (isObject(usage)) this.emitUsage(decodeChatUsage(usage, tier), usage);
    return undefined;
  }

  /** OpenAI's SDK fails on an answer that names no role. */
  private repairOpening(choice: JsonObject, key: 'delta' | 'message'): void {
    if (!isObject(choice[key])) this.repair(choice, key, {});
    const message = asObject(choice[key]);
    if (!this.hasRole && !asText(message.role)) this.repair(message, 'role', 'assistant');
    this.hasRole = true;
  }

  /** A list that holds more than text, such as an image, is relayed as it came. */
  private withPlainContent(message: JsonObject): JsonObject {
    if (!isList(message.content)) return message;
    const flat = flattenContent(message.content);
    const isText = (part: unknown) => TEXT_PARTS.includes(asObject(part).type);
    if (!message.content.every(isText)) return { ...message, ...flat };
    for (const [name, value] of Object.entries(flat)) this.repair(message, name, value);
    return message;
  }

  private readMessage(message: JsonObject, choice: number, isWhole: boolean): void {
    const { content, refusal, audio, annotations } = message;
    const reasoning = asText(message.reasoning_content) ?? message.reasoning;
    if (choice === 0) {
      this.emitText('reasoning', reasoning);
      this.emitText('text', content);
      this.emitText('refusal', refusal);
      for (const detail of asList(message.reasoning_details)) {
        addDetail((this.handedOut ??= { details: [], extras: [] }), asObject(detail));
      }
    }
    const isFurtherOutput = choice > 0 && asText(content ?? reasoning ?? refusal) !== undefined;
    if (isFurtherOutput || isPresent(audio)) this.emit({ type: 'native' });
    for (const annotation of asList(annotations)) this.emitAnnotation(annotation);
    if (isList(message.tool_calls)) this.readCalls(message, choice, isWhole);
    const legacy = message.function_call;
    if (isObject(legacy) && !this.readCall(`${choice}:legacy`, { function: legacy }, false)) {
      this.repair(message, 'function_call', undefined);
    }
  }

  private readCalls(message: JsonObject, choice: number, isWhole: boolean): void {
    const wires = asList(message.tool_calls).filter(isObject);
    const named: JsonObject[] = [];
    for (const [position, wire] of wires.entries()) {
      const slot = isWhole || typeof wire.index !== 'number' ? position : wire.index;
      const call = this.readCall(`${choice}:${slot}`, wire, choice === 0);
      if (call) named.push(wire);
      if (call?.index !== undefined && !isWhole) this.repair(wire, 'index', call.index);
    }
    if (named.length < wires.length) this.repair(message, 'tool_calls', named);
  }

  private readCall(slot: string, wire: JsonObject, isNeutral: boolean): Call | undefined {
    const piece = (this.calls ??= new ChatCalls()).take(slot, wire, isNeutral);
    if (!piece) {
      this.opensCall ||= this.calls.awaitsName;
      return undefined;
    }
    const { call, called, json } = piece;
    const { index } = call;
    this.closeCustom(piece.replaces);
    if (piece.opens) this.openCall(call, wire);
    else this.continueCall(call, wire, called);
    if (call.isCustom) {
      if (index !== undefined) this.emitCustomInput(index, called.input);
    } else if (json !== '') {
      const isTaken = index === undefined || this.emitArguments(index, json);
      this.repair(called, 'arguments', isTaken ? json : '');
    }
    return call;
  }

  private openCall({ id, name, index, isCustom }: Call, wire: JsonObject): void {
    if (index === undefined) {
      this.emit({ type: 'native', tool: name });
      return;
    }
    this.repair(wire, 'id', id);
    this.repair(wire, 'type', isCustom ? 'custom' : 'function');
    const extra = wire.extra_content;
    if (isObject(extra)) (this.handedOut ??= { details: [], extras: [] }).extras.push([id, extra]);
    this.emitHandedOut();
    this.followArguments(isCustom ? undefined : index);
    this.emitCall(index, id, { name, kind: isCustom ? 'custom' : undefined });
  }

  /** Some clients join every id and name that a call's deltas have, and others take each for a new call. */
  private continueCall({ index }: Call, wire: JsonObject, called: JsonObject): void {
    if (asText(called.name)) this.repair(called, 'name', undefined);
    if (asText(wire.id)) this.repair(wire, 'id', undefined);
    if (index === undefined) this.emit({ type: 'native' });
  }

  private emitHandedOut(): void {
    if (!this.handedOut) return;
    const signature = signatureOf(this.handedOut, this.context.model.provider.id);
    this.handedOut = undefined;
    this.emit({ type: 'signature', signature });
  }

  private closeCustom(call: Call | undefined): void {
    if (call?.isCustom && call.index !== undefined) this.endCustomInput(call.index);
  }

  private finishChoice(choice: JsonObject, index: number, reason: string): void {
    if (index === 0) {
      this.reason = this.neutralReason(reason);
      const isEarly = this.reason === 'length' || this.reason === 'content_filter';
      if (isEarly) this.repair(choice, 'finish_reason', this.reason);
    }
    this.finishedChoices.add(index);
    if (this.finished || !this.reason || this.finishedChoices.size < this.choices) return;
    if (this.calls?.awaitsName) throw new UnreadableReply();
    this.finished = true;
    for (const call of this.calls?.bySlot.values() ?? []) this.closeCustom(call);
    // Only a tool loop needs it back.
    if (this.reason === 'tool_calls') this.emitHandedOut();
    this.emit({ type: 'finish', reason: this.reason });
  }

  private neutralReason(reason: string): FinishReason {
    const early = decodeEarlyFinish(reason);
    if (early) return early;
    if (this.isCallCut) return 'length';
    // OpenAI says `stop` after a call that the request forced.
    const called =
      Boolean(this.calls?.count) || reason === 'tool_calls' || reason === 'function_call';
    return called ? 'tool_calls' : 'stop';
  }
}
