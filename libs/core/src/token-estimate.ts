// Token counts without a tokenizer, which would cost more CPU than the rest of a request.
import { bytesOf } from './long-text.js';
import type { Message, OutputPart, PromptSize } from './request.js';

const TOKENS_A_MESSAGE = 4;
const TYPICAL_ATTACHMENT_TOKENS = 1000;
const LARGE_ATTACHMENT_TOKENS = 5000;

export const NO_SIZE: PromptSize = { units: 0, bytes: 0, messages: 0, attachments: 0 };

export function addSizes(a: PromptSize, b: PromptSize): PromptSize {
  return {
    units: a.units + b.units,
    bytes: a.bytes + b.bytes,
    messages: a.messages + b.messages,
    attachments: a.attachments + b.attachments,
  };
}

export function sizeOfText(text: string): PromptSize {
  return { units: text.length, bytes: Buffer.byteLength(text), messages: 0, attachments: 0 };
}

export function sizeOfMessages(messages: readonly Message[]): PromptSize {
  const size = { units: 0, bytes: 0, messages: messages.length, attachments: 0 };
  for (const { parts } of messages) {
    for (const part of parts) {
      if (part.type === 'image') {
        size.attachments++;
        continue;
      }
      const text = part.type === 'tool_call' ? part.name + part.arguments : part.text;
      size.units += text.length;
      size.bytes += bytesOf(text);
    }
  }
  return size;
}

function count(size: PromptSize, perNarrow: number, perWide: number, perAttachment: number) {
  // A Chinese character is one unit and three bytes, so the surplus bytes tell how many there are.
  const wide = (size.bytes - size.units) / 2;
  const text = (size.units - wide) * perNarrow + wide * perWide;
  return Math.ceil(text) + size.messages * TOKENS_A_MESSAGE + size.attachments * perAttachment;
}

/** The best guess: for rate limits, and for calls whose provider reported no usage. */
export function likelyTokens(size: PromptSize): number {
  return count(size, 1 / 4, 1, TYPICAL_ATTACHMENT_TOKENS);
}

/** Above what real tokenizers give for prose, code and Chinese: for fitting a context window. */
export function safeTokens(size: PromptSize): number {
  return count(size, 1 / 2.5, 2, LARGE_ATTACHMENT_TOKENS);
}

/** No token is shorter than a byte, so text never exceeds this: for reserving money. */
export function mostTokens(size: PromptSize): number {
  return count(size, 1, 3, LARGE_ATTACHMENT_TOKENS);
}

export function likelyOutputTokens(parts: readonly OutputPart[]): number {
  return likelyTokens({ ...sizeOfMessages([{ role: 'assistant', parts }]), messages: 0 });
}
