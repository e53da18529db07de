import {
  addSizes,
  isText,
  NO_SIZE,
  sizeOfMessages,
  sizeOfText,
  type ChatRequest,
  type JsonBody,
  type Message,
  type PromptSize,
  type Sampling,
  type TextPart,
  type Tool,
} from '#core';
import { unitsOf } from '../json/string-scanner.js';
import { Fields } from './fields.js';

const ONE_ATTACHMENT: PromptSize = { ...NO_SIZE, attachments: 1 };
const MAX_FEATURE_LENGTH = 64;

/** The parts of a request that each dialect spells in its own way. */
type Settings = Pick<
  ChatRequest,
  'dialect' | 'toolChoice' | 'parallelToolCalls' | 'format' | 'reasoning' | 'maxTokens'
> &
  Partial<Pick<ChatRequest, 'kind' | 'headers' | 'choices' | 'stop'>>;

/** What a decoder collects on its way through a body. */
export class RequestDraft {
  readonly fields: Fields;
  readonly messages: Message[] = [];
  readonly tools: Tool[] = [];
  readonly nativeTools: string[] = [];
  providerState?: string;
  leftOut?: string;
  private readonly route: string;
  private features?: Set<string>;
  private nativeSize = NO_SIZE;

  constructor(readonly body: JsonBody) {
    this.fields = new Fields(body.value);
    this.route = this.fields.name('model');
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
    if (isText(text)) return [{ type: 'text', text }];
    const parts: Part[] = [];
    for (const fields of owner.objects(key, 'a string or a list of content parts')) {
      const part = decodePart(fields, this);
      if (part !== undefined) parts.push(part);
    }
    return parts;
  }

  /** `promptMembers` are the body's other members that the model reads, such as its tools. */
  toRequest(settings: Settings, promptMembers: readonly string[]): ChatRequest {
    const { kind = 'chat' } = settings;
    return {
      kind,
      dialect: settings.dialect,
      route: this.route,
      body: this.body,
      headers: settings.headers,
      stream: kind === 'chat' && (this.fields.optionalBoolean('stream') ?? false),
      size: this.size(promptMembers),
      messages: this.messages,
      tools: this.tools,
      nativeTools: this.nativeTools,
      toolChoice: settings.toolChoice,
      parallelToolCalls: settings.parallelToolCalls,
      format: settings.format,
      reasoning: settings.reasoning,
      maxTokens: settings.maxTokens,
      choices: settings.choices ?? 1,
      sampling: decodeSampling(this.fields),
      stop: settings.stop ?? [],
      nativeFeatures: this.features ? [...this.features] : [],
      providerState: this.providerState,
      leftOut: this.leftOut,
    };
  }

  private size(members: readonly string[]): PromptSize {
    let size = addSizes(sizeOfMessages(this.messages), this.nativeSize);
    for (const key of members) {
      const span = this.body.members.get(key);
      if (!span) continue;
      const json = this.body.bytes.subarray(...span);
      size = addSizes(size, { ...NO_SIZE, units: unitsOf(json), bytes: json.length });
    }
    return size;
  }
}

function decodeSampling(body: Fields): Sampling {
  return {
    temperature: body.optionalNumber('temperature', 0, 2),
    topP: body.optionalNumber('top_p', 0, 1),
    topK: body.optionalNumber('top_k'),
    seed: body.optionalNumber('seed'),
    frequencyPenalty: body.optionalNumber('frequency_penalty', -2, 2),
    presencePenalty: body.optionalNumber('presence_penalty', -2, 2),
  };
}
