import {
  addSizes,
  invalidRequest,
  isText,
  NO_SIZE,
  sizeOfFile,
  sizeOfMessages,
  sizeOfText,
  type ChatRequest,
  type ExtraWork,
  type JsonBody,
  type Message,
  type PromptSize,
  type Sampling,
  type Text,
  type TextPart,
} from '#core';
import { isObject } from '../json/json-values.js';
import { StringScanner } from '../json/string-scanner.js';
import { checkArgumentLimits } from '../json/tool-arguments.js';
import { checkSchemaCount, MAX_SCHEMAS } from '../provider/schemas.js';
import { Fields } from './fields.js';
import { decodePriceOptions } from './price-options.js';
import { ToolSet } from './tool-set.js';

const MAX_FEATURE_LENGTH = 64;
/** Each is priced for every model of the route. */
const MOST_EXTRA_WORK = 100;

/** The parts of a request that each dialect spells in its own way. */
type Settings = Pick<
  ChatRequest,
  | 'operation'
  | 'dialect'
  | 'toolChoice'
  | 'parallelToolCalls'
  | 'format'
  | 'reasoning'
  | 'maxTokens'
> &
  Partial<
    Pick<
      ChatRequest,
      | 'headers'
      | 'sessionHeaders'
      | 'conversationKey'
      | 'choices'
      | 'stop'
      | 'stopName'
      | 'reasoningName'
      | 'listUntranslated'
      | 'references'
      | 'carriesOn'
      | 'compacts'
      | 'stream'
      | 'sampling'
    >
  >;

/** What a decoder collects on its way through a body. */
export class RequestDraft {
  readonly fields: Fields;
  readonly messages: Message[] = [];
  readonly nativeTools: string[] = [];
  providerState?: string;
  prefersOwnDialect?: boolean;
  private readonly route: string;
  private hostedTools?: string[];
  private extraWork?: ExtraWork[];
  private leftOut?: Set<string>;
  private toolSet?: ToolSet;
  private features?: Set<string>;
  private nativeSize = NO_SIZE;

  /** `route` is for an API whose path names it. */
  constructor(
    readonly body: JsonBody,
    route?: string,
  ) {
    this.fields = new Fields(body.value);
    this.route = route ?? this.fields.name('model');
  }

  get tools(): ToolSet {
    return (this.toolSet ??= new ToolSet());
  }

  addFeature(name: string): void {
    (this.features ??= new Set()).add(name.slice(0, MAX_FEATURE_LENGTH));
  }

  /** `name` goes into a header, so it must be our own word and never the caller's. */
  leaveOut(name: string): void {
    (this.leftOut ??= new Set()).add(name);
  }

  /** `family` is our word for it, and `name` the request's. */
  addHostedTool(family: string, name: string): void {
    (this.hostedTools ??= []).push(name);
    this.leaveOut(family);
    this.prefersOwnDialect = true;
  }

  addWork(work: ExtraWork | undefined): void {
    if (!work || (this.extraWork ??= []).push(work) <= MOST_EXTRA_WORK) return;
    throw invalidRequest(
      `The request has more than ${MOST_EXTRA_WORK} hosted tools and fallbacks.`,
    );
  }

  /** Content with no neutral form, which a translation cannot do without. */
  addNativeContent(name: string, content: Fields): void {
    this.addFeature(name);
    this.addSizeOf(content);
  }

  /** Content that only its issuer can read. `name` is as for `leaveOut`. */
  addEncrypted(name: string, content: Fields): void {
    this.leaveOut(name);
    this.prefersOwnDialect = true;
    this.addSizeOf(content);
  }

  /** For content that the model reads, and that is in no message. */
  addSizeOf(content: Fields): void {
    this.nativeSize = addSizes(this.nativeSize, sizeOfText(JSON.stringify(content.value)));
  }

  /** A file or a clip. */
  addAttachment(name: string, part: Fields): void {
    this.addFeature(name);
    this.nativeSize = addSizes(this.nativeSize, sizeOfFile(inlineLengthOf(part.value)));
  }

  /** Content in the form that all dialects share: a string, or a list of typed parts. */
  content<Part>(
    owner: Fields,
    key: string,
    decodePart: (part: Fields, draft: RequestDraft) => Part | undefined,
  ): (Part | TextPart)[] {
    const text = owner.get(key);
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
    const { operation, toolChoice } = settings;
    const tools = this.toolSet?.all ?? [];
    checkArgumentLimits(this.messages);
    if (this.body.values > MAX_SCHEMAS) {
      const format = settings.format?.type === 'schema' && settings.format.schema;
      checkSchemaCount([format, ...tools.map(({ parameters }) => parameters)]);
    }
    if (this.forcesHostedTool(toolChoice, tools.length)) this.addFeature('a forced hosted tool');
    const priceOptions = decodePriceOptions(this);
    return {
      operation,
      dialect: settings.dialect,
      route: this.route,
      body: this.body,
      headers: settings.headers,
      sessionHeaders: settings.sessionHeaders,
      conversationKey: settings.conversationKey,
      stream:
        settings.stream ??
        (operation.converses && (this.fields.optionalBoolean('stream') ?? false)),
      size: this.size(promptMembers),
      priceOptions,
      extraWork: this.extraWork,
      messages: this.messages,
      tools,
      nativeTools: this.nativeTools,
      hostedTools: this.hostedTools,
      toolChoice,
      parallelToolCalls: settings.parallelToolCalls,
      format: settings.format,
      reasoning: settings.reasoning,
      reasoningName: settings.reasoningName,
      listUntranslated: settings.listUntranslated,
      maxTokens: settings.maxTokens,
      choices: settings.choices ?? 1,
      sampling: settings.sampling ?? decodeSampling(this.fields),
      stop: settings.stop ?? [],
      stopName: settings.stopName,
      nativeFeatures: this.features ? [...this.features] : [],
      providerState: this.providerState,
      references: settings.references,
      leftOut: this.leftOut && [...this.leftOut],
      prefersOwnDialect: this.prefersOwnDialect,
      carriesOn: settings.carriesOn,
      compacts: settings.compacts,
    };
  }

  private forcesHostedTool(choice: Settings['toolChoice'], otherTools: number): boolean {
    if (!this.hostedTools) return false;
    if (typeof choice === 'object') return this.hostedTools.includes(choice.name);
    return choice === 'required' && otherTools === 0;
  }

  private size(members: readonly string[]): PromptSize {
    let size = addSizes(sizeOfMessages(this.messages), this.nativeSize);
    for (const key of members) {
      const span = this.fields.has(key) && this.body.members.get(key);
      if (!span) continue;
      const [start, end] = span;
      const units = new StringScanner(this.body.source.bytes).unitsIn(start, end);
      size = addSizes(size, { ...NO_SIZE, units, bytes: end - start });
    }
    return size;
  }
}

/** The length of a part's base64, under whichever name its dialect gives it. Undefined for a reference. */
function inlineLengthOf(part: unknown): number | undefined {
  if (!isObject(part)) return undefined;
  const { data, file_data: file, url } = part;
  const inline = data ?? file ?? (isText(url) && isDataUrl(url) ? url : undefined);
  if (isText(inline)) return inline.length;
  return inlineLengthOf(part.source ?? part.file ?? part.input_audio ?? part.video_url);
}

function isDataUrl(url: Text): boolean {
  return /^data:/i.test(typeof url === 'string' ? url : url.opening(5));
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
