import {
  NO_USAGE,
  type AnswerEvent,
  type ChatRequest,
  type FinishReason,
  type GatewayError,
  type JsonObject,
} from '#core';
import { chatError } from '../chat/chat.error.js';
import type { Frame, StreamWriter } from '../codec.js';
import { asObject, asText, parseObject } from '../json/json-values.js';
import { customInput } from '../json/tool-arguments.js';
import { BlockSequencer, type Block, type BlockSink } from '../stream/block-sequencer.js';
import { SSE_COMMENT, sseEvent, typedEvent } from '../stream/sse.js';
import { compactionItem } from './compaction.js';
import { missingOpening, RelayedStream } from './relayed-stream.js';
import {
  encodeAnnotation,
  encodeItem,
  encodePart,
  encodeUsage,
  makeItemId,
} from './responses.output.js';
import { closeResponse, openResponse } from './responses.resource.js';

/** For each type of block: its events' stem, its parts' stem, and the key of its whole text. */
const WORDS = {
  text: { stem: 'output_text', part: 'content_part', key: 'text' },
  refusal: { stem: 'refusal', part: 'content_part', key: 'refusal' },
  reasoning: { stem: 'reasoning_summary_text', part: 'reasoning_summary_part', key: 'text' },
  tool_call: { stem: 'function_call_arguments', part: undefined, key: 'arguments' },
};

export class ResponsesWriter implements StreamWriter, BlockSink {
  private readonly blocks = new BlockSequencer(this);
  private relayed?: RelayedStream;
  private response?: JsonObject;
  private output: JsonObject[] = [];
  private sequenceNumber = 0;
  private itemId = '';
  /** The closed parts of an item that was taken over. */
  private earlierParts: readonly unknown[] = [];
  /** Where the open block's events belong. */
  private place: JsonObject = {};
  private deltaHead = '';
  private finish: FinishReason = 'stop';
  private usage = NO_USAGE;
  /** The text so far, where the request asks for a compaction. */
  private summary = '';
  /** A relayed last event that has no usage, and waits for the estimate. */
  private unmetered?: JsonObject;
  private ended = false;

  constructor(
    private readonly request: ChatRequest,
    private readonly isStored?: boolean,
  ) {}

  relay(frame: Frame): string {
    if (!this.relayed) {
      this.relayed = new RelayedStream();
      const opening = missingOpening(frame);
      if (opening) return this.relay(opening) + this.relay(frame);
    }
    const type = this.relayed.follow(frame);
    if (frame.end !== 'marker') return sseEvent(frame.data, asText(type));
    // `[DONE]` with no closing response before it would pass a cut answer off as whole.
    this.ended = frame.events.some((event) => event.type === 'finish');
    if (!this.ended) return '';
    if (frame.events.some((event) => event.type === 'usage')) {
      return sseEvent(frame.data, asText(type));
    }
    this.unmetered = parseObject(frame.data);
    return '';
  }

  write(event: AnswerEvent): string {
    if (event.type === 'usage') this.usage = event.usage;
    if (this.ended) return '';
    if (this.relayed) return this.takeOver(this.relayed) + this.write(event);
    if (!this.response) return this.open(event) + this.write(event);
    if (event.type === 'finish') this.finish = event.reason;
    if (this.request.compacts) return this.writeCompaction(event);
    return event.type === 'finish' ? this.blocks.finish(event.reason) : this.blocks.write(event);
  }

  closeReasoning(): string {
    return this.blocks.closeReasoning();
  }

  whole(): string {
    return JSON.stringify(this.relayed ? this.relayed.finalResponse : this.closed());
  }

  end(): string {
    const { unmetered } = this;
    this.unmetered = undefined;
    if (unmetered) {
      const response = { ...asObject(unmetered.response), usage: encodeUsage(this.usage) };
      return sseEvent(JSON.stringify({ ...unmetered, response }), asText(unmetered.type));
    }
    if (this.ended) return '';
    const closing = this.write({ type: 'finish', reason: this.finish });
    this.ended = true;
    const response = this.closed();
    return closing + this.event(response.status, { response });
  }

  /** The SDK raises an event with an `error` member; other clients wait for `response.failed`. */
  fail(cause: GatewayError): string {
    const { response, output } = this.relayed ?? { response: this.response, output: this.output };
    const next = this.relayed?.nextSequenceNumber ?? this.sequenceNumber;
    const error = chatError(cause);
    this.sequenceNumber = next + 1;
    const raised = typedEvent({ ...error, type: 'error', error, sequence_number: next });
    if (!response) return raised;
    const code = cause.status === 429 ? 'rate_limit_exceeded' : 'server_error';
    const failure = { status: 'failed', output, error: { code, message: cause.message } };
    return raised + this.event('failed', { response: { ...response, ...failure } });
  }

  heartbeat(): string {
    return SSE_COMMENT;
  }

  openBlock(block: Block): string {
    this.enter(block.type, makeItemId(block), []);
    const item = encodeItem({ ...block, signature: undefined }, this.itemId, 'in_progress');
    const added = this.event('output_item.added', { output_index: this.output.length, item });
    return added + this.partEvent('added', block);
  }

  /** The arguments of a custom tool or a search change their form, so they wait until they are whole. */
  extendBlock({ call }: Block, delta: string): string {
    if (call?.kind) return '';
    return `${this.deltaHead}${JSON.stringify(delta)},"sequence_number":${this.sequenceNumber++}}\n\n`;
  }

  closeBlock(block: Block): string {
    // Clients run a call on the event that says its arguments are done.
    if (block.call?.kind === 'search' || (block.call && block.isCut)) return this.closePart(block);
    if (block.call?.kind === 'custom') {
      const input = customInput(block.text);
      return (
        this.event('custom_tool_call_input.delta', { ...this.place, delta: input }) +
        this.event('custom_tool_call_input.done', { ...this.place, input }) +
        this.closePart(block)
      );
    }
    const { stem, key } = WORDS[block.type];
    const logprobs = block.type === 'text' ? [] : undefined;
    const whole = { ...this.place, name: block.call?.name, [key]: block.text, logprobs };
    const cited = (block.citations ?? []).map((citation, index) =>
      this.event('output_text.annotation.added', {
        ...this.place,
        annotation_index: index,
        annotation: encodeAnnotation(citation),
      }),
    );
    return cited.join('') + this.event(`${stem}.done`, whole) + this.closePart(block);
  }

  private closed() {
    return closeResponse(this.response ?? {}, this.output, this.finish, this.usage);
  }

  private writeCompaction(event: AnswerEvent): string {
    if (event.type === 'text') this.summary += event.text;
    if (event.type !== 'finish' || this.output.length > 0) return '';
    const item = compactionItem(this.summary);
    return this.event('output_item.added', { output_index: 0, item }) + this.closeItem(item);
  }

  private closePart(block: Block): string {
    const item: Record<string, unknown> = encodeItem(block, this.itemId, 'completed');
    if (this.earlierParts.length > 0) item.content = [...this.earlierParts, encodePart(block)];
    return this.partEvent('done', block) + this.closeItem(item);
  }

  private closeItem(item: JsonObject): string {
    return this.event('output_item.done', { output_index: this.output.push(item) - 1, item });
  }

  private open(event: AnswerEvent): string {
    const model = event.type === 'start' ? event.model : this.request.route;
    const response = (this.response = openResponse(this.request, model, this.isStored));
    return this.event('created', { response }) + this.event('in_progress', { response });
  }

  /** Text carries on in the part that broke off; whatever else is open is closed. */
  private takeOver(relayed: RelayedStream): string {
    const { item, content, part } = relayed;
    this.relayed = undefined;
    this.response = relayed.response;
    this.output = relayed.output;
    this.sequenceNumber = relayed.nextSequenceNumber;
    if (!item) return '';
    if (item.type === 'reasoning') return this.closeRelayedReasoning(item, relayed);
    if (part?.type !== 'output_text') {
      const isMessage = item.type === 'message';
      return this.closeItem(isMessage ? { ...item, status: 'completed', content } : item);
    }
    const text = part.text.toString();
    this.enter('text', asText(item.id) ?? '', content);
    if (part.isTextDone) return this.closePart({ type: 'text', text });
    this.blocks.adopt({ type: 'text', text });
    return '';
  }

  private closeRelayedReasoning(
    item: JsonObject,
    { part, content, summary }: RelayedStream,
  ): string {
    let events = '';
    if (part) {
      const isSummary = part.type === 'summary_text';
      const whole = { type: part.type, text: part.text.toString() };
      const [text, stem] = isSummary
        ? [WORDS.reasoning.stem, WORDS.reasoning.part]
        : ['reasoning_text', WORDS.text.part];
      if (!part.isTextDone) {
        events += this.event(`${text}.done`, { ...part.place, text: whole.text });
      }
      events += this.event(`${stem}.done`, { ...part.place, part: whole });
      (isSummary ? summary : content).push(whole);
    }
    // What the item was opened with is no proof of the reasoning that followed.
    const closed = {
      ...item,
      summary,
      content: content.length > 0 ? content : undefined,
      encrypted_content: undefined,
    };
    return events + this.closeItem(closed);
  }

  private enter(type: Block['type'], itemId: string, earlierParts: readonly unknown[]): void {
    this.itemId = itemId;
    this.earlierParts = earlierParts;
    this.place = {
      item_id: itemId,
      output_index: this.output.length,
      content_index: type === 'text' || type === 'refusal' ? earlierParts.length : undefined,
      summary_index: type === 'reasoning' ? 0 : undefined,
    };
    const name = `response.${WORDS[type].stem}.delta`;
    const logprobs = type === 'text' ? [] : undefined;
    const members = JSON.stringify({ type: name, ...this.place, logprobs }).slice(0, -1);
    this.deltaHead = ['event: ', name, '\ndata: ', members, ',"delta":'].join('');
  }

  private partEvent(stage: 'added' | 'done', block: Block): string {
    const { part } = WORDS[block.type];
    return part ? this.event(`${part}.${stage}`, { ...this.place, part: encodePart(block) }) : '';
  }

  private event(name: string, members: JsonObject): string {
    return typedEvent({
      type: `response.${name}`,
      ...members,
      sequence_number: this.sequenceNumber++,
    });
  }
}
