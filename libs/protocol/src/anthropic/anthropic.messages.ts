import {
  isBlank,
  type CacheMark,
  type InputPart,
  type JsonObject,
  type Message,
  type OutputPart,
  type TextPart,
} from '#core';
import { argumentsObject } from '../json/tool-arguments.js';
import { unsupported } from '../provider/call-draft.js';
import { CallIds } from '../provider/call-ids.js';
import { webUrl } from '../provider/content.js';
import { sealText } from '../seals.js';

const IMAGE_TYPES = new Set(['image/jpeg', 'image/png', 'image/gif', 'image/webp']);
const MAX_CACHE_MARKS = 4;

type WireBlock = Record<string, unknown>;

export interface Turn {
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
      const signature = part.seal ? sealText(part.seal, 'anthropic') : '';
      if (part.seal?.redacted) return { type: 'redacted_thinking', data: signature };
      return { type: 'thinking', thinking: part.text, signature };
    }
  }
}

/** Encodes one request's prompt: ids and cache marks have rules that span all of it. */
export class PromptEncoder {
  readonly ids = new CallIds(/^[\w-]+$/, true);
  private readonly marked: WireBlock[] = [];

  /** Anthropic has one place for system messages, wherever they stood. */
  system(messages: readonly Message[]): WireBlock[] {
    const parts: TextPart[] = [];
    for (const message of messages) {
      if (message.role === 'system') for (const part of message.parts) parts.push(part);
    }
    return this.inputBlocks(parts);
  }

  turns(messages: readonly Message[]): Turn[] {
    const turns: Turn[] = [];
    for (const message of messages) {
      const content = this.blocksOf(message);
      if (content.length === 0) continue;
      const role = message.role === 'assistant' ? 'assistant' : 'user';
      const last = turns.at(-1);
      if (last?.role === role) for (const block of content) last.content.push(block);
      else turns.push({ role, content });
    }
    for (const { role, content } of turns) {
      if (role === 'user' && content.length > 1) content.sort((a, b) => rank(a) - rank(b));
    }
    return turns;
  }

  /** Call it in the prompt's order. The last marks are kept, as they cover the most. */
  mark(block: WireBlock, cache: CacheMark | undefined): WireBlock {
    if (!cache) return block;
    block.cache_control = { type: 'ephemeral', ttl: cache.ttl };
    this.marked.push(block);
    const surplus = this.marked.length > MAX_CACHE_MARKS ? this.marked.shift() : undefined;
    if (surplus) surplus.cache_control = undefined;
    return block;
  }

  private blocksOf(message: Message): WireBlock[] {
    switch (message.role) {
      case 'system':
        return [];
      case 'user':
        return this.inputBlocks(message.parts);
      case 'assistant':
        return message.parts.filter(canBeReplayed).map((part) => {
          const block = encodeOutputBlock(part);
          if (part.type === 'tool_call') block.id = this.ids.ofCall(part.id);
          return this.mark(block, 'cache' in part ? part.cache : undefined);
        });
      case 'tool': {
        const content = this.inputBlocks(message.parts);
        const result = {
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
  private inputBlocks(parts: readonly InputPart[]): WireBlock[] {
    return parts
      .filter((part) => part.type !== 'text' || !isBlank(part.text))
      .map((part) => this.mark(encodeInputBlock(part), part.cache));
  }
}

/** Tool results go first in their turn. */
function rank(block: JsonObject): number {
  return block.type === 'tool_result' ? 0 : 1;
}

function canBeReplayed(part: OutputPart): boolean {
  if (part.type === 'reasoning') return part.seal?.dialect === 'anthropic';
  return part.type === 'tool_call' || !isBlank(part.text);
}

function encodeInputBlock(part: InputPart): WireBlock {
  if (part.type === 'text') return { type: 'text', text: part.text };
  const { source } = part;
  if (source.type === 'url') {
    return { type: 'image', source: { type: 'url', url: webUrl(source.url) } };
  }
  const mediaType = source.mediaType === 'image/jpg' ? 'image/jpeg' : source.mediaType;
  if (!IMAGE_TYPES.has(mediaType)) throw unsupported('images other than JPEG, PNG, GIF and WebP');
  return { type: 'image', source: { type: 'base64', media_type: mediaType, data: source.data } };
}
