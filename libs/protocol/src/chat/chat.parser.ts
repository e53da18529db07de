import type { AnswerEvent, FinishReason, JsonObject } from '#core';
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
import { breaksOff } from '../json/tool-arguments.js';
import { deltaPattern } from '../stream/delta-pattern.js';
import {
  argumentsEvent,
  ReplyParser,
  textEvent,
  toolName,
  UnreadableReply,
} from '../stream/reply-parser.js';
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

/** Arguments that come ahead of their call's name are kept up to this length. */
const MOST_UNNAMED_LENGTH = 2 ** 20;

interface Call {
  readonly id?: string;
  readonly name: string;
  /** Unset for a call that has no neutral form. */
  readonly index?: number;
  readonly isCustom: boolean;
}

export class ChatParser extends ReplyParser {
  protected override readonly delta = DELTA;
  /** By choice, and by the provider's index within it. */
  private calls?: Map<string, Call>;
  /** What has come of the calls that have no name yet, by the same key. */
  private unnamed?: Map<string, { readonly id?: string; readonly json: string }>;
  private handedOut?: HandedOut;
  private callCount = 0;
  /** Those of the newest call. */
  private lastArguments = '';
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
    const event = argumentsEvent(this.calls?.get(`0:${slot}`)?.index, json);
    if (event?.type !== 'tool_arguments' || this.isSurplus(event.index, event.json)) {
      return undefined;
    }
    this.noteArguments(event.index, event.json);
    return event;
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
      this.readMessage(this.withPlainContent(asObject(choice[key])), index, key === 'message');
      // Some servers send the string "null".
      if (reason !== undefined && reason !== 'null') this.finishChoice(choice, index, reason);
    }
    const tier = reply.service_tier;
    if (isObject(usage)) this.emitUsage(decodeChatUsage(usage, tier), usage);
    return undefined;
  }

  /** A list that holds more than text, such as an image, is relayed as it came. */
  private withPlainContent(message: JsonObject): JsonObject {
    if (!isList(message.content)) return message;
    const flat = flattenContent(message.content);
    const isText = (part: unknown) => TEXT_PARTS.includes(asObject(part).type);
    if (!message.content.every(isText)) return { ...message, ...flat };
    this.isRepaired = true;
    return Object.assign(message, flat);
  }

  private readMessage(message: JsonObject, choice: number, isWhole: boolean): void {
    const { content, refusal, audio, annotations } = message;
    const reasoning = message.reasoning_content ?? message.reasoning;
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
    for (const [position, item] of asList(message.tool_calls).entries()) {
      const call = asObject(item);
      const slot = isWhole || typeof call.index !== 'number' ? position : call.index;
      this.readCall(`${choice}:${slot}`, call, choice === 0);
    }
    if (isObject(message.function_call)) {
      this.readCall(`${choice}:legacy`, { function: message.function_call }, false);
    }
  }

  private readCall(slot: string, wire: JsonObject, isNeutral: boolean): void {
    const called = asObject(wire.custom ?? wire.function);
    const early = this.unnamed?.get(slot);
    const id = asText(wire.id) ?? early?.id;
    const name = asText(called.name);
    const given = called.arguments;
    const json =
      (early?.json ?? '') + (isObject(given) ? JSON.stringify(given) : (asText(given) ?? ''));
    let call = this.calls?.get(slot);
    // The name may come in a later delta: https://github.com/vercel/ai/issues/16507
    if (!call && (called.name ?? '') === '') {
      if (json.length > MOST_UNNAMED_LENGTH) throw new UnreadableReply();
      (this.unnamed ??= new Map()).set(slot, { id, json });
      this.opensCall = true;
      return;
    }
    this.unnamed?.delete(slot);
    // Some servers put every call at index 0, and only a new id and name tell them apart.
    if (!call || (name !== undefined && id !== undefined && id !== call.id)) {
      this.closeCustom(call);
      const index = isNeutral ? this.callCount++ : undefined;
      call = { id, name: toolName(name), index, isCustom: isObject(wire.custom) };
      (this.calls ??= new Map()).set(slot, call);
      if (index === undefined) this.emit({ type: 'native', tool: call.name });
      else this.openCall(index, call, wire.extra_content);
    } else if (isPresent(called.name) && called.name !== '' && name !== call.name) {
      throw new UnreadableReply();
    } else if (call.index === undefined) {
      this.emit({ type: 'native' });
    }
    if (call.index === undefined) return;
    if (call.isCustom) this.emitCustomInput(call.index, called.input);
    else if (!this.isSurplus(call.index, json)) {
      this.emitArguments(call.index, json);
      this.noteArguments(call.index, json);
    }
  }

  private openCall(
    index: number,
    { id = makeId('call_'), name, isCustom }: Call,
    extra: unknown,
  ): void {
    if (isObject(extra)) (this.handedOut ??= { details: [], extras: [] }).extras.push([id, extra]);
    this.emitHandedOut();
    this.lastArguments = '';
    this.emitCall(index, id, { name, kind: isCustom ? 'custom' : undefined });
  }

  /**
   * Some servers open a call with `{}`, or end it with all its arguments again. Neither could be joined to the rest.
   * https://github.com/microsoft/autogen/pull/7549, https://github.com/anomalyco/opencode/pull/17339
   */
  private isSurplus(index: number, json: string): boolean {
    const { lastArguments } = this;
    if (!this.context.isTranslated || index !== this.callCount - 1) return false;
    if (lastArguments === '') return json === '{}';
    return json === lastArguments && json.startsWith('{') && !breaksOff(json);
  }

  private noteArguments(index: number, json: string): void {
    if (index === this.callCount - 1) this.lastArguments += json;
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
      if (isEarly && reason !== this.reason) {
        this.isRepaired = true;
        Object.assign(choice, { finish_reason: this.reason });
      }
    }
    this.finishedChoices.add(index);
    if (this.finished || !this.reason || this.finishedChoices.size < this.choices) return;
    if (this.unnamed?.size) throw new UnreadableReply();
    this.finished = true;
    for (const call of this.calls?.values() ?? []) this.closeCustom(call);
    // Only a tool loop needs it back.
    if (this.reason === 'tool_calls') this.emitHandedOut();
    this.emit({ type: 'finish', reason: this.reason });
  }

  private neutralReason(reason: string): FinishReason {
    const early = decodeEarlyFinish(reason);
    if (early) return early;
    // Some servers report a call that the cap cut as a whole one.
    if (breaksOff(this.lastArguments)) return 'length';
    // OpenAI says `stop` after a call that the request forced.
    const called = this.callCount > 0 || reason === 'tool_calls' || reason === 'function_call';
    return called ? 'tool_calls' : 'stop';
  }
}
