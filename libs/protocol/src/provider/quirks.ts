import type { JsonObject } from '#core';

/** Where a vendor departs from the dialect that it speaks. An unset one means that it does not. */
export interface Quirks {
  /** The model's name goes in the URL, and not in the body. */
  readonly omitsModel?: boolean;
  /** Members that it refuses or ignores, and the rules of refusable.ts that hold for it. */
  readonly refuses?: ReadonlySet<string>;
  /** Its own names for members. */
  readonly renames?: Readonly<Record<string, string>>;
  /** The dollars that a call was billed, going by its usage. */
  readonly billed?: (usage: JsonObject) => number;

  // On Chat Completions.
  /** A request that needs one of these skips it. */
  readonly lacks?: readonly Feature[];
  /** It knows `max_tokens`, and not `max_completion_tokens`. */
  readonly lacksNewerCapName?: boolean;
  readonly takesTopK?: boolean;
  readonly temperatureBelow?: number;
  readonly maxStopSequences?: number;
  /** It refuses a message with any other member, and a tool call with any but the usual ones. */
  readonly messageMembers?: ReadonlySet<string>;
  readonly needsParameters?: boolean;
  /** A top-level `cache_control` has it mark the prompt, for a model that takes marks. */
  readonly takesCacheControl?: boolean;
  /** The members that turn thinking on and off, and the name of its budget. */
  readonly thinking?: {
    readonly on: JsonObject;
    readonly off: JsonObject;
    readonly budget?: string;
  };
  /** The levels of `reasoning_effort` that it takes for every model, in rising order. */
  readonly efforts?: readonly string[];
  readonly refusesForcedToolWhileThinking?: boolean;
  /** Where an assistant's message holds its reasoning. `content` means a part of type `thinking`. */
  readonly reasoningMembers?: readonly ('reasoning_content' | 'reasoning' | 'content')[];

  // On Messages, at a cloud.
  readonly cloud?: CloudQuirks;

  // On embeddings.
  /** On Gemini's API: as Vertex has it, with the model in the path alone. */
  readonly predictsEmbeddings?: boolean;
  readonly refusesTokenIds?: boolean;
  readonly lacksBase64Vectors?: boolean;

  // On transcriptions.
  /** Only its `verbose_json` says how long the audio was. */
  readonly hidesDuration?: boolean;
}

export interface CloudQuirks {
  /** It goes in the body, in place of the header. */
  readonly version: string;
  /** The betas that it knows. Any other is a 400. */
  readonly betas: RegExp;
  /** The betas go in the body too, `stream` does not, and a stream comes in AWS's binary frames. */
  readonly isInvoked?: boolean;
  /** The models that it holds to no schema, for an answer or for a tool. */
  readonly refusesSchemas?: RegExp;
}

export type Feature =
  | 'documents'
  | 'JSON schemas'
  | 'a JSON format beside tools'
  | 'custom tools'
  | 'more than 128 tools'
  | 'n'
  | 'logprobs'
  | 'logit_bias';
