import {
  addSizes,
  NO_SIZE,
  sizeOfMessages,
  sizeOfText,
  type JsonBody,
  type Message,
  type PromptSize,
  type TextPart,
  type Tool,
} from '#core';
import { Fields } from './fields.js';

const ONE_ATTACHMENT: PromptSize = { ...NO_SIZE, attachments: 1 };
const MAX_FEATURE_LENGTH = 64;

/** What a decoder collects on its way through a body. */
export class RequestDraft {
  readonly fields: Fields;
  readonly messages: Message[] = [];
  readonly tools: Tool[] = [];
  readonly nativeTools: string[] = [];
  providerState?: string;
  private features?: Set<string>;
  private nativeSize = NO_SIZE;

  constructor(readonly body: JsonBody) {
    this.fields = new Fields(body.value);
  }

  get nativeFeatures(): string[] {
    return this.features ? [...this.features] : [];
  }

  addFeature(name: string): void {
    (this.features ??= new Set()).add(name.slice(0, MAX_FEATURE_LENGTH));
  }

  /** Content with no neutral form. It still counts toward the prompt's size. */
  addNativeContent(name: string, content: Fields): void {
    this.addFeature(name);
    this.nativeSize = addSizes(this.nativeSize, sizeOfText(JSON.stringify(content.value)));
  }

  /** A file or a clip, whose bytes say little of its tokens. */
  addAttachment(name: string): void {
    this.addFeature(name);
    this.nativeSize = addSizes(this.nativeSize, ONE_ATTACHMENT);
  }

  /** Content in the form that all dialects share: a string, or a list of typed parts. */
  content<Part>(
    owner: Fields,
    key: string,
    decodePart: (part: Fields, draft: RequestDraft) => Part | undefined,
  ): (Part | TextPart)[] {
    const text = owner.value[key];
    if (typeof text === 'string') return [{ type: 'text', text }];
    const parts: Part[] = [];
    for (const fields of owner.objects(key, 'a string or a list of content parts')) {
      const part = decodePart(fields, this);
      if (part !== undefined) parts.push(part);
    }
    return parts;
  }

  /** `members` are the body's other members that the model reads, such as its tools. */
  size(members: readonly string[]): PromptSize {
    let size = addSizes(sizeOfMessages(this.messages), this.nativeSize);
    for (const key of members) {
      const span = this.body.members.get(key);
      if (span) size = addSizes(size, sizeOfText(this.body.bytes.toString('utf8', ...span)));
    }
    return size;
  }
}
