import {
  citationsOf,
  type Answer,
  type AnswerEvent,
  type AnswerPart,
  type Citation,
  type FinishReason,
  type ReasoningSignature,
  type ToolIdentity,
} from '#core';
import { AnswerBuilder } from '../answer-builder.js';
import { takeCitations } from '../citations.js';
import { parseObject } from '../json/json-values.js';
import { GrowingText } from './growing-text.js';

/** A part while it is being written: once it closes, `text` is its text or a call's arguments. */
export interface Block {
  readonly type: AnswerPart['type'];
  text: string;
  readonly call?: ToolIdentity & { readonly index: number; readonly id: string };
  signature?: ReasoningSignature;
  /** These two are set as it closes. */
  citations?: readonly Citation[];
  isCut?: boolean;
}

/** Each method returns the text to send. */
export interface BlockSink {
  openBlock(block: Block): string;
  extendBlock(block: Block, delta: string): string;
  closeBlock(block: Block): string;
}

/** Turns events into blocks that follow one another, for the dialects that open and close each. */
export class BlockSequencer {
  private current?: Block;
  private text = new GrowingText();
  /** Chat may interleave its calls' arguments: what comes amid an unfinished call waits here. */
  private held?: AnswerBuilder;
  /** They may come ahead of their text, and wait here until it closes. */
  private citations?: Citation[];
  private closedTextLength = 0;

  constructor(private readonly sink: BlockSink) {}

  /** Carries on a block that relayed frames opened. */
  adopt(block: Block): void {
    this.current = block;
    this.text = new GrowingText(block.text);
  }

  write(event: AnswerEvent): string {
    const { current } = this;
    switch (event.type) {
      case 'text':
      case 'reasoning':
      case 'refusal':
        if (current?.type === event.type) return this.extend(event.text);
        if (this.holds(event)) return '';
        return this.open({ type: event.type, text: '' }) + this.extend(event.text);
      case 'signature':
        if (current?.type === 'reasoning' && !event.signature.redacted) {
          current.signature = event.signature;
          return this.close();
        }
        if (this.holds(event)) return '';
        return (
          this.open({ type: 'reasoning', text: '', signature: event.signature }) + this.close()
        );
      case 'tool_call':
        return this.holds(event) ? '' : this.open({ type: 'tool_call', text: '', call: event });
      case 'tool_arguments':
        if (current?.call?.index === event.index) return this.extend(event.json);
        this.held?.add(event);
        return '';
      case 'native':
        if (event.citation) (this.citations ??= []).push(event.citation);
        return '';
      default:
        return '';
    }
  }

  closeReasoning(): string {
    return this.current?.type === 'reasoning' ? this.close() : '';
  }

  /** Closes the open block, and writes whatever waited for it. */
  finish(reason: FinishReason): string {
    let text = '';
    for (const block of this.held?.parts.map(blockOf) ?? []) {
      text += this.open({ ...block, text: '' }) + this.extend(block.text);
    }
    this.held = undefined;
    return text + this.close(reason === 'length');
  }

  private holds(event: AnswerEvent): boolean {
    if (!this.held && this.current?.call && !parseObject(this.text.toString())) {
      this.held = new AnswerBuilder();
    }
    this.held?.add(event);
    return this.held !== undefined;
  }

  private open(block: Block): string {
    const closing = this.close();
    this.adopt(block);
    return closing + this.sink.openBlock(block);
  }

  private extend(delta: string): string {
    if (!this.current || delta === '') return '';
    this.text.add(delta);
    return this.sink.extendBlock(this.current, delta);
  }

  /** `isLast`: the token cap ended the answer in this block. */
  private close(isLast = false): string {
    const block = this.current;
    if (!block) return '';
    const lacksArguments = block.call && !isLast && this.text.toString() === '';
    const noArguments = lacksArguments ? this.extend('{}') : '';
    block.text = this.text.toString();
    block.isCut = isCut(block, isLast);
    if (block.type === 'text') {
      const { citations, closedTextLength: offset } = this;
      block.citations = citations && takeCitations(citations, offset, block.text.length);
      this.closedTextLength += block.text.length;
    }
    this.current = undefined;
    return noArguments + this.sink.closeBlock(block);
  }
}

export function blocksOf({ parts, native, finish }: Answer): Block[] {
  const pending = citationsOf(native);
  let offset = 0;
  return parts.map(blockOf).map((block, index) => {
    const { length } = block.text;
    const isText = block.type === 'text' && pending.length > 0;
    const citations = isText ? takeCitations(pending, offset, length) : undefined;
    if (isText) offset += length;
    return {
      ...block,
      citations,
      isCut: isCut(block, finish === 'length' && index === parts.length - 1),
    };
  });
}

function isCut({ call, text }: Block, isLast: boolean): boolean {
  return isLast && (!call || !parseObject(text));
}

function blockOf(part: AnswerPart): Block {
  if (part.type !== 'tool_call') return part;
  return {
    type: part.type,
    text: part.arguments,
    call: { ...part, index: -1 },
  };
}
