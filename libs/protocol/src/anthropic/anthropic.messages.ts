// Blocks: https://www.npmjs.com/package/@anthropic-ai/sdk. Marks: https://platform.claude.com/docs/en/build-with-claude/prompt-caching
import type { Anthropic } from '@anthropic-ai/sdk';
import {
  isBlank,
  type CacheMark,
  type Citation,
  type InputPart,
  type JsonObject,
  type Message,
  type OutputPart,
  type TextPart,
} from '#core';
import { argumentsObject } from '../json/tool-arguments.js';
import type { Wire } from '../json/wire.js';
import { unsupported } from '../provider/unsupported.js';
import { CallIds } from '../provider/call-ids.js';
import { imageTypeOf, PDF, webUrl } from '../provider/content.js';
import { signatureText } from '../reasoning-signatures.js';

const MAX_CACHE_MARKS = 4;

type WireBlock = Wire<Anthropic.ContentBlockParam>;
type InputBlock = Wire<
  Anthropic.TextBlockParam | Anthropic.ImageBlockParam | Anthropic.DocumentBlockParam
>;
/** The time to live is the caller's, which Anthropic checks. */
type Markable = object & { cache_control?: { type: 'ephemeral'; ttl?: string } | null };

export interface WireMessage {
  readonly role: 'user' | 'assistant';
  readonly content: WireBlock[];
}

export function encodeOutputBlock(part: OutputPart): WireBlock {
  switch (part.type) {
    case 'text':
    case 'refusal':
      return { type: 'text', text: part.text };
    case 'tool_call': {
      const input = argumentsObject(part.arguments);
      return { type: 'tool_use', id: part.id, name: part.name, input };
    }
    case 'reasoning': {
      const text = part.signature ? signatureText(part.signature, 'anthropic') : '';
      if (part.signature?.redacted) return { type: 'redacted_thinking', data: text };
      return { type: 'thinking', thinking: part.text, signature: text };
    }
  }
}

/** Other vendors do not say which words of the page they cite. */
export function encodeCitation({
  url,
  title,
}: Citation): Anthropic.CitationsWebSearchResultLocation {
  return { type: 'web_search_result_location', url, title, cited_text: '', encrypted_index: '' };
}

/** Encodes one request's prompt: ids and cache marks have rules that span all of it. */
export class PromptEncoder {
  readonly ids = new CallIds(/^[\w-]+$/, true);
  private readonly marked: Markable[] = [];

  constructor(private readonly keepsThinking: boolean) {}

  /** Anthropic has one place for system messages, wherever they stood. */
  system(messages: readonly Message[]): WireBlock[] {
    const parts: TextPart[] = [];
    for (const message of messages) {
      if (message.role === 'system') for (const part of message.parts) parts.push(part);
    }
    return this.inputBlocks(parts);
  }

  messages(messages: readonly Message[]): WireMessage[] {
    const encoded: WireMessage[] = [];
    for (const message of messages) {
      const content = this.blocksOf(message);
      if (content.length === 0) continue;
      const role = message.role === 'assistant' ? 'assistant' : 'user';
      const last = encoded.at(-1);
      if (last?.role === role) for (const block of content) last.content.push(block);
      else encoded.push({ role, content });
    }
    for (const { role, content } of encoded) {
      if (role === 'user' && content.length > 1) content.sort((a, b) => rank(a) - rank(b));
    }
    return encoded;
  }

  /** Call it in the prompt's order. The last marks are kept, as they cover the most. */
  mark<Block extends object>(block: Block & Markable, cache: CacheMark | undefined): Block {
    if (!cache) return block;
    block.cache_control = { type: 'ephemeral', ttl: cache.ttl };
    this.marked.push(block);
    const surplus = this.marked.length > MAX_CACHE_MARKS ? this.marked.shift() : undefined;
    if (surplus) surplus.cache_control = undefined;
    return block;
  }

  /**
   * Other vendors cache a prompt unasked, and without marks each turn here would pay for all the
   * earlier ones again. Anthropic looks only 20 blocks back from a mark, so the last turn's end has one too.
   */
  markForCaching(system: WireBlock[], messages: WireMessage[]): void {
    if (this.marked.length > 0) return;
    const lastTurns = messages.filter(({ role }) => role === 'user').slice(-2);
    for (const blocks of [system, ...lastTurns.map(({ content }) => content)]) {
      const last = blocks.at(-1);
      if (last) this.mark(last, {});
    }
  }

  private blocksOf(message: Message): WireBlock[] {
    switch (message.role) {
      case 'system':
        return [];
      case 'user':
        return this.inputBlocks(message.parts);
      case 'assistant':
        return message.parts
          .filter((part) => canBeReplayed(part, this.keepsThinking))
          .map((part) => {
            const block = encodeOutputBlock(part);
            if (part.type === 'tool_call' && block.type === 'tool_use') {
              block.id = this.ids.ofCall(part.id);
            }
            return this.mark(block, 'cache' in part ? part.cache : undefined);
          });
      case 'tool': {
        const content = this.inputBlocks(message.parts);
        // An error must say something: https://github.com/jlevy/markform/issues/153
        if (message.isError && content.length === 0) content.push({ type: 'text', text: 'Error' });
        const result: WireBlock = {
          type: 'tool_result',
          tool_use_id: this.ids.ofResult(message.callId),
          content: content.length > 0 ? content : undefined,
          is_error: message.isError,
        };
        return [this.mark(result, message.cache)];
      }
    }
  }

  /** Anthropic refuses a text block that holds only white space. */
  private inputBlocks(parts: readonly InputPart[]): InputBlock[] {
    return parts
      .filter((part) => part.type !== 'text' || !isBlank(part.text))
      .map((part) => this.mark(encodeInputBlock(part), part.cache));
  }
}

/** Tool results go first in their message. */
function rank(block: JsonObject): number {
  return block.type === 'tool_result' ? 0 : 1;
}

function canBeReplayed(part: OutputPart, keepsThinking: boolean): boolean {
  if (part.type === 'reasoning') return keepsThinking && part.signature?.dialect === 'anthropic';
  return part.type === 'tool_call' || !isBlank(part.text);
}

function encodeInputBlock(part: InputPart): InputBlock {
  if (part.type === 'text') return { type: 'text', text: part.text };
  const { source } = part;
  const title = part.type === 'document' ? part.name : undefined;
  if (source.type === 'url') {
    const byUrl = { type: 'url' as const, url: webUrl(source.url) };
    return part.type === 'image'
      ? { type: 'image', source: byUrl }
      : { type: 'document', source: byUrl, title };
  }
  if (part.type === 'document') {
    if (source.mediaType !== PDF) throw unsupported('documents other than PDF and text');
    return {
      type: 'document',
      source: { type: 'base64', media_type: PDF, data: source.data },
      title,
    };
  }
  const mediaType = imageTypeOf(source.mediaType, source.data);
  return { type: 'image', source: { type: 'base64', media_type: mediaType, data: source.data } };
}
