// The neutral form of a request: what it means, in no provider's spelling.
import type { JsonBody, JsonObject, Upload } from './body/json-body.js';
import type { Text } from './body/long-text.js';
import type { CacheMark, Message, ToolIdentity } from './message.js';
import type { ModelRequest } from './operation.js';

export interface Tool extends ToolIdentity {
  readonly description?: Text;
  readonly parameters?: JsonObject;
  readonly strict?: boolean;
  readonly cache?: CacheMark;
  /** It is declared but not on offer: no search has found it yet, or a later turn withdrew it. */
  readonly withheld?: boolean;
}

export type ToolChoice = 'auto' | 'none' | 'required' | ToolIdentity;

export type Format =
  | { readonly type: 'json' }
  | {
      readonly type: 'schema';
      readonly schema: JsonObject;
      readonly name?: string;
      readonly description?: string;
      readonly strict?: boolean;
    };

export interface Reasoning {
  /** False when the caller turns reasoning off. */
  readonly enabled: boolean;
  readonly effort?: string;
  readonly budgetTokens?: number;
}

export interface Sampling {
  readonly temperature?: number;
  readonly topP?: number;
  readonly topK?: number;
  readonly seed?: number;
  readonly frequencyPenalty?: number;
  readonly presencePenalty?: number;
}

/** The ids of earlier answers that a request relies on, for an API that stores its answers. */
export interface StoredReferences {
  /** The caller asks for this answer to be stored too. */
  readonly stores: boolean;
  /** The answer that it carries on from, with all that led up to that. */
  readonly previous?: string;
  /** Items that it gives by id alone. */
  readonly referenced: readonly string[];
  /** Those of them that it cannot do without. */
  readonly needed: readonly string[];
  /** Items that it gives whole, and that only their issuer can read. */
  readonly issued: readonly { readonly id: string; readonly isEncrypted: boolean }[];
}

export interface ChatRequest extends ModelRequest {
  readonly messages: readonly Message[];
  readonly tools: readonly Tool[];
  /** The names of tools that have no neutral form, and that the request cannot do without. */
  readonly nativeTools: readonly string[];
  /** The names of tools that a provider runs itself, such as web search, and that are only on offer. */
  readonly hostedTools?: readonly string[];
  readonly toolChoice?: ToolChoice;
  readonly parallelToolCalls?: boolean;
  readonly format?: Format;
  readonly reasoning?: Reasoning;
  /** The caller's name for that, where it is not `reasoning_effort`. */
  readonly reasoningName?: string;
  /** The largest cap that the body names, for each choice. */
  readonly maxTokens?: number;
  readonly choices: number;
  readonly sampling: Sampling;
  readonly stop: readonly string[];
  /** The caller's name for those, where it is not `stop`. */
  readonly stopName?: string;
  /** Features that only the caller's own dialect can honour, by the caller's name for them. */
  readonly nativeFeatures: readonly string[];
  /** The field, if any, that refers to state held at one provider. */
  readonly providerState?: string;
  readonly references?: StoredReferences;
  /** What a translation lacks of the caller's body, to be named among the dropped settings. */
  readonly leftOut?: readonly string[];
  /** Names more of that. It is asked only for a translation, so pass-through pays nothing for it. */
  readonly listUntranslated?: (body: JsonObject) => readonly string[];
  /** A translation would lose a hosted tool or a summary, so models of its own dialect go first. */
  readonly prefersOwnDialect?: boolean;
  /** Its closing assistant message is history, and not the start of the answer. */
  readonly carriesOn?: boolean;
  /** It asks for a summary that will stand in for the conversation. */
  readonly compacts?: boolean;
  /** The client's own name for the conversation. */
  readonly conversationKey?: string;
  /** Go with `headers`, but say only who is asking, so the cache ignores them. */
  readonly sessionHeaders?: Readonly<Record<string, string>>;
}

export interface EmbeddingRequest extends ModelRequest {
  readonly body: JsonBody;
  /** Texts, or lists of token ids. */
  readonly inputs: readonly (Text | readonly number[])[];
  readonly dimensions?: number;
  readonly encoding: 'float' | 'base64';
}

export interface PassThroughRequest extends ModelRequest {
  readonly body: JsonBody;
  readonly upload?: Upload;
}

export function isConversation(request: ModelRequest): request is ChatRequest {
  return request.operation.converses;
}

/** What the gateway adds to a request for one attempt. The request itself never changes. */
export interface Additions {
  /** Goes ahead of every other system message. */
  readonly system?: string;
  /** Goes between the request's leading system messages and the rest. */
  readonly history?: readonly Message[];
  /** Goes after the request's messages. */
  readonly followUp?: readonly Message[];
  /** These two replace the request's own. */
  readonly maxTokens?: number;
  readonly temperature?: number;
  /** The request's format is left out, since a model that is held to it cannot carry on a half-written answer. */
  readonly withoutFormat?: boolean;
  readonly affordable?: Affordable;
}

/** What the limits have set aside for a call. Each is set only where it is less than the call could use. */
export interface Affordable {
  readonly tokens?: number;
  /** For hosted tools whose uses the request does not cap. */
  readonly toolUses?: number;
}
