import type { Model } from '#config';
import type {
  Additions,
  Answer,
  AnswerEvent,
  ChatRequest,
  Dialect,
  EmbeddingRequest,
  GatewayError,
  JsonBody,
  JsonObject,
  ModelRequest,
  Operation,
  OperationName,
  PassThroughName,
  PassThroughRequest,
  PriceOptions,
  Upload,
  Usage,
} from '#core';
import type { Quirks } from './provider/quirks.js';

export type RequestHeaders = Readonly<Record<string, string | string[] | undefined>>;

/** What came with a request, outside its JSON. */
export interface Envelope {
  /** The route that its path names, and that path's query. */
  readonly route?: string;
  readonly query?: string;
  readonly upload?: Upload;
}

/** The caller's side of one API. */
export interface CallerCodec<Request extends ModelRequest = ModelRequest> {
  readonly operation: Operation<Request>;
  /** Its body has no `model`. */
  readonly hasRouteInPath?: boolean;
  /** Throws a GatewayError that names the field at fault. */
  decode(body: JsonBody, headers: RequestHeaders, envelope?: Envelope): Request;
  /** For an answer that has no `body` yet. `isStored`: the gateway keeps it for later requests. */
  encodeAnswer(answer: Answer, request: Request, isStored?: boolean): string;
  encodeError(error: GatewayError, requestId: string): string;
  /** The `usage` member of a reply. */
  encodeUsage?(usage: Usage): object;
}

export interface StreamingCodec<Request extends ModelRequest> extends CallerCodec<Request> {
  createWriter(request: Request, isStored?: boolean): StreamWriter;
}

/** How one API lists models, which to a caller are its routes. */
export interface ModelListCodec {
  encodeOne(name: string): string;
  encodeAll(names: readonly string[]): string;
}

/** One event of a provider's stream. */
export interface Frame {
  /** Empty for a keep-alive, an end marker or an event that we do not know. */
  readonly events: readonly AnswerEvent[];
  /** It begins a tool call whose name is yet to come. */
  readonly opensCall?: boolean;
  /** The frame as the provider sent it, unless its own dialect's clients could not read that. */
  readonly name?: string;
  readonly data: string;
  /**
   * `marker`: the stream's last event. `error`: `data` is the provider's error.
   * `unreadable`: not an event of this dialect. Nothing is read after any of them.
   */
  readonly end?: 'marker' | 'error' | 'unreadable';
}

/** Turns a provider's bytes, split anywhere, into frames. It never throws, and keeps no bytes. */
export interface StreamReader {
  read(bytes: Buffer): Frame[];
  /** At the body's end: a last frame that lacked its line ending, if it is whole. */
  flush(): Frame[];
}

/** Writes one stream in the caller's dialect. Each method returns the text to send, maybe none. */
export interface StreamWriter {
  /** It shows only text, so a call that fails while it thinks or calls a tool has shown nothing. */
  readonly showsTextOnly?: boolean;
  /**
   * Set for a stream of bytes, and final once a frame has been relayed. Each character of its texts
   * is then one byte, and it has no way to report an error but to break off.
   */
  readonly binaryType?: string;
  /**
   * Passes on a frame of the caller's own dialect, and follows it closely enough that `write`,
   * `end` and `fail` can carry the same stream on, under the same ids.
   */
  relay(frame: Frame): string;
  /** A stream has one opening: a second `start` writes nothing. */
  write(event: AnswerEvent): string;
  /** Closes reasoning that broke off, so that another model's does not run on from it. */
  closeReasoning?(): string;
  /** After a `finish`: the reply as one JSON object, for an API that stores its answers. */
  whole?(): string;
  /** After a `finish`: whatever the stream still lacks, such as its usage and its end marker. */
  end(): string;
  /** Ends the stream in the error event that the dialect's SDK raises. Valid at any point. */
  fail(error: GatewayError): string;
  /** Valid at any point, even before the opening. */
  heartbeat(): string;
}

export type Endpoint = OperationName | 'responses';

/** Throws `unsupported` where the request cannot go to the target without changing its meaning. */
export type Preparer<Request> = (
  request: Request,
  additions: Additions,
  target: CallTarget,
) => ProviderCall;

export type PassThroughPreparers = Readonly<Record<PassThroughName, Preparer<PassThroughRequest>>>;

/** The provider's side of one API, with a preparer for each operation that it has. */
export interface ProviderDialect extends Partial<PassThroughPreparers> {
  readonly name: Dialect;
  readonly chat?: Preparer<ChatRequest>;
  readonly compaction?: Preparer<ChatRequest>;
  readonly count_tokens?: Preparer<ChatRequest>;
  readonly embeddings?: Preparer<EmbeddingRequest>;
}

export interface CallTarget {
  readonly model: Model;
  readonly dialect: ProviderDialect;
  readonly quirks: Quirks;
  /** Wire names of settings that this model has refused before, such as `temperature` or `max_tokens`. */
  readonly refusedSettings: ReadonlySet<string>;
  /** Only asks whether the model can take the request. The call then has no body. */
  readonly isDryRun?: boolean;
}

/** A request as one model takes it, and the way to read that model's reply. */
export interface ProviderCall {
  /** `chat` is the provider's main API: Chat Completions, Messages, or the like. */
  readonly endpoint: Endpoint;
  /**
   * A large body comes as pieces to send in order. Only these may be views of the caller's bytes, and
   * none that is large is from Node's shared pool.
   */
  readonly body: Buffer | Buffer[] | string;
  /** These go over the provider's usual headers. Names are in lower case. */
  readonly headers?: Readonly<Record<string, string>>;
  /** Caller and provider speak the same dialect, so frames may be relayed as they are. */
  readonly passThrough: boolean;
  /** On pass-through: the caller's body, whose fields a refusal may name. */
  readonly callersBody?: JsonObject;
  /** Models differ in what they take, so another may take what this one blames on the request. */
  readonly refusesAlone?: boolean;
  /** What was left out, by the caller's name for it. */
  readonly dropped: readonly string[];
  /** This API begins a stream at once, before any thinking. */
  readonly opensAtOnce?: boolean;
  /** The token cap, if it was sent only because a budget is low. */
  readonly affordableCap?: number;
  /** The token cap, if a limit made it lower than the answer could be. */
  readonly loweredCap?: number;
  readonly hasCallersStreamOptions?: boolean;
  /** What to leave out next, should the provider find something in the call that another account issued. */
  readonly issuedState?: string;
  /** Those of the request's that the provider is asked for. */
  readonly priceOptions?: PriceOptions;
  /** The setting or the rule that a refusal in these words is about, where another call could keep to it. */
  readonly ruleBehind?: (reason: string, param?: string) => string | undefined;
  /** For an API that takes few inputs a call: several bodies in place of `body`, and how to join their answers. */
  readonly fanOut?: {
    readonly bodies: readonly string[];
    join(answers: readonly Answer[]): Answer | undefined;
  };
  /** Undefined when the body is no whole answer: an error inside a 200, or not this dialect. */
  readAnswer(body: Buffer): Answer | undefined;
  createReader(contentType?: string): StreamReader;
}

/** The request cannot go to this model without changing its meaning. */
export interface Unsupported {
  /** The feature, in words for the caller, such as "forced tool choice". */
  readonly unsupported: string;
  /** For a log line or a metric, where `unsupported` holds the caller's own text. */
  readonly label?: string;
}
