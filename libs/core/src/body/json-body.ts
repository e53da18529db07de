import type { RequestBytes } from './request-bytes.js';

export type JsonObject = Readonly<Record<string, unknown>>;

/** A parsed JSON object with the bytes it came from, so that it can be sent on without re-serializing. */
export interface JsonBody {
  /** A long string in it may be a `LongText`. */
  readonly value: JsonObject;
  readonly source: RequestBytes;
  /** How many values it holds, at any depth. */
  readonly values: number;
  /** About how much memory it takes beyond its bytes, once parsed, decoded and translated. */
  readonly parsedBytes: number;
  /** Each top-level member's span in the bytes, from its key's opening quote to its value's end. */
  readonly members: ReadonlyMap<string, readonly [start: number, end: number]>;
}

/** The files of a form. Its other fields are a `JsonBody`, which names each file by its place here. */
export interface Upload {
  readonly source: RequestBytes;
  readonly files: readonly Buffer[];
}
