import type { AnswerEvent, ChatRequest, GatewayError, Usage } from '#core';
import type { Frame, StreamWriter } from '../codec.js';
import { makeId } from '../ids.js';
import { asCount, asObject, asText, parseObject } from '../json/json-values.js';
import { signatureText } from '../reasoning-signatures.js';
import { BlockSequencer, type Block, type BlockSink } from '../stream/block-sequencer.js';
import { sseEvent, typedEvent } from '../stream/sse.js';
import { anthropicError } from './anthropic.error.js';
import { encodeCitation, encodeOutputBlock } from './anthropic.messages.js';
import { encodeAnthropicUsage, encodeStop } from './anthropic.outcome.js';

const PING = typedEvent({ type: 'ping' });
const MESSAGE_STOP = typedEvent({ type: 'message_stop' });

const DELTA_OPENINGS: Record<Block['type'], string> = {
  text: '"text_delta","text"',
  refusal: '"text_delta","text"',
  reasoning: '"thinking_delta","thinking"',
  tool_call: '"input_json_delta","partial_json"',
};

export class AnthropicWriter implements StreamWriter, BlockSink {
  private readonly blocks = new BlockSequencer(this);
  private index = -1;
  private deltaHead = '';
  /** The type of the block that relayed frames have left open. */
  private relayedBlock?: unknown;
  private opened = false;
  private finish?: Extract<AnswerEvent, { type: 'finish' }>;
  private relayedFinish = false;
  private usage?: Usage;
  private ended = false;

  constructor(private readonly request: ChatRequest) {}

  relay({ events, name, data, end }: Frame): string {
    if (events[0]?.type === 'text' && name === 'content_block_delta') return sseEvent(data, name);
    // A marker with no finish before it would pass a cut answer off as whole.
    if (end === 'marker' && !this.relayedFinish) return '';
    for (const event of events) {
      if (event.type === 'usage') this.usage = event.usage;
      else if (event.type === 'finish') {
        // With no usage so far, `end` writes this event with the estimate.
        this.finish = event;
        if (!this.usage) return '';
        this.relayedFinish = true;
      }
    }
    const event = name === 'content_block_delta' ? undefined : parseObject(data);
    const type = asText(event?.type) ?? name;
    if (type === 'message_start') {
      if (this.opened) return '';
      this.opened = true;
    } else if (type === 'content_block_start') {
      // The SDK raises without it: https://github.com/router-for-me/CLIProxyAPI/issues/530
      if (!this.opened) return this.open() + this.relay({ events: [], name, data });
      this.index = asCount(event?.index);
      this.relayedBlock = asObject(event?.content_block).type;
    } else if (type === 'content_block_stop') {
      this.relayedBlock = undefined;
    }
    if (end === 'marker') this.ended = true;
    return sseEvent(data, name ?? type);
  }

  write(event: AnswerEvent): string {
    if (!this.opened) return this.open(event) + this.write(event);
    if (this.relayedBlock !== undefined) return this.takeOver() + this.write(event);
    if (event.type === 'usage') this.usage = event.usage;
    if (event.type !== 'finish') return this.blocks.write(event);
    this.finish = event;
    return this.blocks.finish(event.reason);
  }

  closeReasoning(): string {
    return this.blocks.closeReasoning();
  }

  /** The stop reason waits until here, as it shares its event with usage that may follow it. */
  end(): string {
    if (this.ended) return '';
    this.ended = true;
    if (this.relayedFinish) return MESSAGE_STOP;
    const { reason = 'stop', stopSequence } = this.finish ?? {};
    const delta = encodeStop(reason, stopSequence);
    const usage = encodeAnthropicUsage(this.usage);
    // A server may have sent more after its finish reason.
    const closing = this.blocks.finish(reason);
    return closing + typedEvent({ type: 'message_delta', delta, usage }) + MESSAGE_STOP;
  }

  fail(error: GatewayError): string {
    return typedEvent(anthropicError(error));
  }

  heartbeat(): string {
    return PING;
  }

  openBlock({ type, call, signature }: Block): string {
    this.index++;
    this.setDeltaHead(type);
    const block = encodeOutputBlock(
      call
        ? { type: 'tool_call', id: call.id, name: call.name, arguments: '' }
        : type === 'reasoning'
          ? { type, text: '', signature: signature?.redacted ? signature : undefined }
          : { type: 'text', text: '' },
    );
    return typedEvent({ type: 'content_block_start', index: this.index, content_block: block });
  }

  extendBlock(_block: Block, delta: string): string {
    return `${this.deltaHead}${JSON.stringify(delta)}}}\n\n`;
  }

  closeBlock({ signature, citations = [] }: Partial<Block>): string {
    const { index } = this;
    const cited = citations.map((citation) => {
      const delta = { type: 'citations_delta', citation: encodeCitation(citation) };
      return typedEvent({ type: 'content_block_delta', index, delta });
    });
    const stop = cited.join('') + typedEvent({ type: 'content_block_stop', index });
    if (!signature || signature.redacted) return stop;
    const delta = { type: 'signature_delta', signature: signatureText(signature, 'anthropic') };
    return typedEvent({ type: 'content_block_delta', index, delta }) + stop;
  }

  private open(event?: AnswerEvent): string {
    this.opened = true;
    const start = event?.type === 'start' ? event : undefined;
    const message = {
      id: start?.id ?? makeId('msg_'),
      type: 'message',
      role: 'assistant',
      model: start?.model ?? this.request.route,
      content: [],
      stop_reason: null,
      stop_sequence: null,
      usage: encodeAnthropicUsage(),
    };
    return typedEvent({ type: 'message_start', message });
  }

  /** Text carries on in the block that broke off; a block of any other type is closed. */
  private takeOver(): string {
    const isText = this.relayedBlock === 'text';
    this.relayedBlock = undefined;
    if (!isText) return this.closeBlock({});
    this.setDeltaHead('text');
    this.blocks.adopt({ type: 'text', text: '' });
    return '';
  }

  private setDeltaHead(type: Block['type']): void {
    this.deltaHead = [
      'event: content_block_delta\ndata: {"type":"content_block_delta",',
      `"index":${this.index},"delta":{"type":${DELTA_OPENINGS[type]}:`,
    ].join('');
  }
}
