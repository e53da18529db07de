import type { AnswerEvent, FinishReason, JsonObject, ToolIdentity } from '#core';
import { decodeServiceTier } from '../caller/price-options.js';
import { UNPLACED_ITEMS } from '../chat/chat.refusals.js';
import type { Frame } from '../codec.js';
import { asCount, asList, asObject, asText, isObject, isPresent } from '../json/json-values.js';
import { breaksOff } from '../json/tool-arguments.js';
import { deltaPattern } from '../stream/delta-pattern.js';
import {
  argumentsEvent,
  ReplyParser,
  textEvent,
  toolName,
  UnreadableReply,
} from '../stream/reply-parser.js';
import { ToolFees } from './responses.fees.js';
import { decodeUsage, reasoningText } from './responses.output.js';
import { namespaceOf, SEARCH_TOOL } from './responses.tools.js';

const METADATA = String.raw`"(?:(?:item_id|obfuscation)":STRING|(?:sequence_number|output_index|content_index|summary_index)":COUNT|logprobs":\[\])`;
/** Members come in any order, so these two are looked for ahead. As in JSON, the last counts. */
const INDEXES = `(?=[^]*"output_index":PLACE)(?:(?=[^]*"summary_index":PLACE)|(?![^]*"summary_index"))`;
const ITEM_DELTA = String.raw`"(response\.(?:reasoning_(?:summary_)?text|function_call_arguments)\.delta)"${INDEXES}`;
const DELTA = deltaPattern(
  String.raw`\{"type":(?:"response\.output_text\.delta"|${ITEM_DELTA}),`,
  String.raw`(?:${METADATA},)*"delta":TEXT(?:,${METADATA})*\}`,
);

const UNPLACED: Frame = {
  events: [],
  data: JSON.stringify({ error: { type: 'invalid_request_error', message: UNPLACED_ITEMS } }),
  end: 'error',
};

interface Item {
  readonly tool?: string;
  /** Its place among the calls that the caller runs. */
  readonly callIndex?: number;
  readonly kind?: ToolIdentity['kind'];
  readonly callId?: unknown;
  isClosed?: boolean;
  /** The type of the deltas that have carried its content. */
  toldBy?: unknown;
  summaryIndex?: number;
}

export class ResponsesParser extends ReplyParser {
  protected override readonly delta = DELTA;
  /** By output index. */
  private readonly items = new Map<number, Item>();
  /** Those of every item, since some servers use an index again. */
  private readonly tools = new Set<string | undefined>([undefined]);
  private callCount = 0;
  private fees?: ToolFees;
  /** The length of the messages' text ahead of the open item. */
  private textLength = 0;
  /** Text has come in deltas since the last item opened. */
  private streamedText = false;
  private hasText = false;
  private needsChat = false;
  private endsInCutCall = false;

  override frame(data: string, name?: string): Frame {
    if (data === '[DONE]') return { events: [], data, end: 'marker' };
    const frame = super.frame(data, name);
    return this.needsChat ? UNPLACED : frame;
  }

  protected override readMatch([, type, index, summary, delta]: RegExpExecArray):
    AnswerEvent | undefined {
    if (type === undefined) {
      this.streamedText = this.hasText = true;
      return textEvent('text', delta);
    }
    // Only a delta that carries on from the one before it.
    const item = this.items.get(Number(index));
    if (item?.toldBy !== type) return undefined;
    if (type.endsWith('arguments.delta')) return argumentsEvent(item.callIndex, delta);
    return item.summaryIndex === Number(summary ?? 0) ? textEvent('reasoning', delta) : undefined;
  }

  protected readEvent(event: JsonObject): Frame['end'] {
    if (event.type === 'error' || isPresent(event.error)) return 'error';
    const index = asCount(event.output_index);
    switch (event.type) {
      case 'response.created':
      case 'response.in_progress':
        this.emitStart(asObject(event.response));
        return undefined;
      case 'response.output_item.added':
        // Unless the config chose this API, the call can be made again on Chat Completions.
        this.needsChat =
          event.output_index === undefined && this.items.size === 0 && !this.context.model.api;
        this.streamedText = false;
        this.openItem(asObject(event.item), index);
        return undefined;
      case 'response.output_item.done':
        this.closeItem(asObject(event.item), index);
        return undefined;
      case 'response.completed':
      case 'response.incomplete':
        return this.readEnd(asObject(event.response), event.type === 'response.incomplete');
      case 'response.failed':
        this.readUsage(asObject(event.response));
        return 'error';
      default:
        if (typeof event.type !== 'string') return 'unreadable';
        this.readDelta(event, this.items.get(index));
        return undefined;
    }
  }

  protected readWhole(response: JsonObject): Frame['end'] {
    if (response.object === 'response.compaction') {
      this.emit({ type: 'native' });
      return this.readEnd({ ...response, output: [] });
    }
    const { status } = response;
    if (status !== 'completed' && status !== 'incomplete') return 'unreadable';
    return this.readEnd(response);
  }

  private readDelta(event: JsonObject, item: Item | undefined): void {
    const { type, delta } = event;
    switch (type) {
      case 'response.output_text.delta':
      case 'response.refusal.delta':
        this.streamedText = this.hasText = true;
        this.emitText(type === 'response.refusal.delta' ? 'refusal' : 'text', delta);
        return;
      case 'response.reasoning_text.delta':
      case 'response.reasoning_summary_text.delta':
        this.readReasoning(event, item ?? {});
        return;
      case 'response.function_call_arguments.delta':
      case 'response.custom_tool_call_input.delta':
        if (item?.callIndex === undefined) throw new UnreadableReply();
        if (asText(delta)) item.toldBy = type;
        if (item.kind === 'custom') this.emitCustomInput(item.callIndex, delta);
        else this.emitArguments(item.callIndex, delta);
        return;
      case 'response.function_call_arguments.done':
        if (isPresent(event.name) && event.name !== item?.tool) throw new UnreadableReply();
        return;
      default:
        if (isPresent(delta)) this.emit({ type: 'native' });
    }
  }

  /** Where a server sends both the raw text and its summary, the first to come is kept. */
  private readReasoning(event: JsonObject, item: Item): void {
    if (!asText(event.delta) || (item.toldBy ??= event.type) !== event.type) return;
    const summaryIndex = asCount(event.summary_index);
    if ((item.summaryIndex ?? summaryIndex) !== summaryIndex) this.emitText('reasoning', '\n\n');
    item.summaryIndex = summaryIndex;
    this.emitText('reasoning', event.delta);
  }

  private openItem(wire: JsonObject, index: number): Item {
    const tool = toolOf(wire);
    const called = identityOf(wire);
    const callIndex = called && this.callCount++;
    if (called && callIndex !== undefined) {
      this.emitCall(callIndex, wire.call_id, called);
    } else if (wire.type !== 'message' && wire.type !== 'reasoning') {
      this.emit({ type: 'native', tool });
    }
    const item = { tool, callIndex, kind: called?.kind, callId: wire.call_id };
    this.items.set(index, item);
    this.tools.add(tool);
    return item;
  }

  /** Emits the content that the item's deltas did not carry. */
  private closeItem(wire: JsonObject, index: number): void {
    const known = this.items.get(index);
    const isAnother = known?.isClosed && known.callId !== wire.call_id;
    const item = known && !isAnother ? known : this.openItem(wire, index);
    if (toolOf(wire) !== item.tool) throw new UnreadableReply();
    if (item.isClosed && item.callIndex !== undefined) return;
    item.isClosed = true;
    if (item.tool !== undefined && item.callIndex === undefined) {
      (this.fees ??= new ToolFees()).add(wire);
    }
    if (item.callIndex !== undefined && item.kind === 'custom') {
      if (!item.toldBy) this.emitCustomInput(item.callIndex, wire.input);
      this.endCustomInput(item.callIndex);
    } else if (item.callIndex !== undefined) {
      const json = item.kind ? JSON.stringify(wire.arguments) : wire.arguments;
      if (!item.toldBy) this.emitArguments(item.callIndex, json);
      this.endsInCutCall = breaksOff(asText(json) ?? '');
      if (this.endsInCutCall) this.markIncomplete(wire);
    } else if (wire.type === 'reasoning') {
      if (!item.toldBy) this.emitText('reasoning', reasoningText(wire));
      const data = asText(wire.encrypted_content);
      const signed = {
        dialect: 'responses',
        id: asText(wire.id),
        issuer: this.context.model.provider.id,
      };
      if (data) this.emit({ type: 'signature', signature: { ...signed, data } });
    } else if (wire.type === 'message') {
      this.closeMessage(wire.content);
    }
  }

  private closeMessage(content: unknown): void {
    for (const part of asList(content)) this.closePart(asObject(part));
  }

  private closePart({ text, refusal, annotations }: JsonObject): void {
    this.hasText = true;
    if (!this.streamedText) {
      this.emitText('text', text);
      this.emitText('refusal', refusal);
    }
    for (const annotation of asList(annotations)) this.emitAnnotation(annotation, this.textLength);
    this.textLength += asText(text)?.length ?? 0;
  }

  private readEnd(response: JsonObject, saysIncomplete = false): Frame['end'] {
    if (isPresent(response.error) || response.status === 'failed') return 'error';
    // vLLM ends a cut stream in `response.completed` too: https://github.com/vllm-project/vllm/pull/45386
    const isIncomplete = saysIncomplete || response.status === 'incomplete';
    this.emitStart(response);
    const output = asList(response.output).map(asObject);
    if (this.items.size === 0) {
      output.forEach((item, index) => this.closeItem(item, index));
    } else {
      // Clients take their tool calls from this last event too, so it may hold no new one.
      if (!output.every((item) => this.tools.has(toolOf(item)))) return 'unreadable';
      this.closeRest(output);
    }
    // Some servers report a call that the cap cut as a whole one.
    if (this.endsInCutCall && !isIncomplete) {
      this.markIncomplete(output.at(-1) ?? {});
      this.markIncomplete(response, { reason: 'max_output_tokens' });
    }
    this.emit({
      type: 'finish',
      reason: this.finishReason(response, isIncomplete || this.endsInCutCall),
    });
    this.readUsage(response);
    return 'marker';
  }

  /** What the stream left out of an open call, or of the text as a whole, may be in its last event. */
  private closeRest(output: readonly JsonObject[]): void {
    const byCallId = new Map(output.map((wire) => [wire.call_id, wire]));
    for (const [index, { callIndex, callId, isClosed }] of this.items) {
      const wire = callId === undefined ? undefined : byCallId.get(callId);
      if (wire && callIndex !== undefined && !isClosed) this.closeItem(wire, index);
    }
    if (this.hasText) return;
    for (const { type, content } of output) if (type === 'message') this.closeMessage(content);
  }

  private markIncomplete(wire: JsonObject, details?: JsonObject): void {
    if (wire.status !== 'completed') return;
    this.repair(wire, 'status', 'incomplete');
    if (details) this.repair(wire, 'incomplete_details', details);
  }

  private finishReason(response: JsonObject, isIncomplete: boolean): FinishReason {
    if (!isIncomplete) return this.callCount > 0 ? 'tool_calls' : 'stop';
    const { reason } = asObject(response.incomplete_details);
    return reason === 'content_filter' ? reason : 'length';
  }

  private readUsage({ usage, service_tier: tier }: JsonObject): void {
    if (!isObject(usage)) return;
    const serviceTier = decodeServiceTier(tier);
    this.emitUsage({ ...decodeUsage(usage), serviceTier, toolFees: this.fees?.total }, usage);
  }
}

/** Undefined for an item that is no call of one of the caller's own tools. */
function identityOf({ type, name, namespace, execution }: JsonObject): ToolIdentity | undefined {
  if (type === 'tool_search_call') return execution === 'client' ? SEARCH_TOOL : undefined;
  if (type !== 'function_call' && type !== 'custom_tool_call') return undefined;
  const kind = type === 'custom_tool_call' ? 'custom' : undefined;
  return { name: toolName(name), namespace: namespaceOf(namespace), kind };
}

/** A built-in tool has no name: its calls are items of type `<tool>_call`. */
function toolOf({ type, name }: JsonObject): string | undefined {
  if (type === 'function_call' || type === 'custom_tool_call') return toolName(name);
  if (typeof type !== 'string' || !type.endsWith('_call')) return undefined;
  return type.slice(0, -'_call'.length);
}
