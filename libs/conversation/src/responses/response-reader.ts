import { unavailable, type BufferShare, type Caller, type GatewayError } from '#core';
import type { IssuedItem } from '#protocol';
import { shortDigestOf } from '#redis';
import { outputOf, recordName, type StoredRecord } from './records.js';
import type { ResponseStore } from './response.store.js';

export const ownerOf = ({ id }: Caller) => shortDigestOf(id);

export function unreachable(): GatewayError {
  const message = 'Stored responses cannot be reached while Redis is down.';
  return unavailable(message);
}

/** Reads stored responses for one caller, within its share of the replica's memory. */
export class ResponseReader {
  /** The store did not answer, so what was not found may still be there. */
  failed = false;
  /** The ids that were found to be another caller's. */
  readonly foreign = new Set<string>();

  constructor(
    private readonly store: ResponseStore,
    private readonly caller: Caller,
    private readonly bufferShare: BufferShare,
  ) {}

  /** The caller's own, by id. */
  async records(ids: readonly string[]): Promise<Map<string, StoredRecord>> {
    const unique = [...new Set(ids)];
    const texts = await this.read(unique.map(recordName));
    const owner = ownerOf(this.caller);
    const found = new Map<string, StoredRecord>();
    unique.forEach((id, index) => {
      const text = texts[index];
      const record = text === undefined ? undefined : (JSON.parse(text) as StoredRecord);
      if (record?.owner === owner) found.set(id, record);
      else if (record) this.foreign.add(id);
    });
    return found;
  }

  /** The response's input and output. Undefined unless all of that is there. */
  async conversationOf({
    input,
    response,
    issuer,
  }: StoredRecord): Promise<IssuedItem[] | undefined> {
    if (!input || !response) return undefined;
    const runs = (await this.read(input.runs)).filter((text) => text !== undefined);
    if (runs.length < input.runs.length) return undefined;
    return [
      ...runs.flatMap((text) => JSON.parse(text) as IssuedItem[]),
      ...input.rest,
      ...outputOf(response).map((item) => ({ item, issuer })),
    ];
  }

  private async read(names: readonly string[]): Promise<(string | undefined)[]> {
    if (names.length === 0) return [];
    const texts = await this.store.read(names, this.caller, (bytes) => {
      // As text, parsed, and in the body that is made of it.
      this.bufferShare.takeOrThrow(3 * bytes);
    });
    this.failed ||= !texts;
    return texts ?? [];
  }
}
