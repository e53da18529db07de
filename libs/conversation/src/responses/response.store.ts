import type { Config } from '#config';
import type { Holder } from '#core';

/** Stored responses come unasked, so they may never take the room that a key's sessions need. */
export const RESPONSES_PORTION = 1 / 2;

/** What a value takes beyond its text. */
const OVERHEAD_BYTES = 150;

export interface Value {
  readonly name: string;
  /** As bytes, since a conversation is hashed on every turn but seldom written. */
  readonly json: Buffer;
}

/** Texts by name, each kept for `memory.ttl` within its holder's share. */
export abstract class ResponseStore {
  /** Undefined when the store cannot be reached. `beforeReading` gets the size of all, and may throw. */
  abstract read(
    names: readonly string[],
    holder: Holder,
    beforeReading: (bytes: number) => void,
  ): Promise<(string | undefined)[] | undefined>;

  /** Keeps all or none. They count against the share as one, under the first one's name. */
  abstract write(
    values: readonly [Value, ...Value[]],
    holder: Holder,
    config: Config,
  ): Promise<boolean>;

  /** For a value that is named after its text, so that one which is there need only last longer. */
  abstract keep(value: Value, holder: Holder, config: Config): Promise<boolean>;

  /** For the names of one `write`. False when the store cannot be reached. */
  abstract delete(names: readonly [string, ...string[]], holder: Holder): Promise<boolean>;
}

export function bytesOfValues(values: readonly Value[]): number {
  return values.reduce((sum, { json }) => sum + json.length + OVERHEAD_BYTES, 0);
}
