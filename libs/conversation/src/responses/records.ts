// The stored form of a response. Released versions of it must keep opening: see docs/agents.md.
import { hash } from 'node:crypto';
import { BodyWriter, type JsonObject } from '#core';
import type { IssuedItem } from '#protocol';
import type { Value } from './response.store.js';

/** Fewer of a conversation's newest items than this are kept in the response's own record. */
const SHORTEST_RUN = 8;

/** Kept under the id of a response, or of one of its items. */
export interface StoredRecord {
  /** A digest of its caller's id. */
  readonly owner: string;
  /** A provider's id, or `NO_ISSUER`. */
  readonly issuer: string;
  /** An item's record has the item, unless its request said `store: false`. */
  readonly item?: JsonObject;
  readonly response?: JsonObject;
  /** All that led up to the response: the names of its runs, and the items after them. Unset if that is not known. */
  readonly input?: { readonly runs: readonly string[]; readonly rest: readonly IssuedItem[] };
}

const jsonOf = (value: unknown) => new BodyWriter().json(value).toBuffer();

export const recordName = (id: string) => `id ${id}`;

export function recordValue(id: string, record: StoredRecord): Value {
  return { name: recordName(id), json: jsonOf(record) };
}

export function outputOf({ output }: JsonObject): JsonObject[] {
  return Array.isArray(output) ? (output as JsonObject[]) : [];
}

/**
 * Cuts a conversation into runs whose lengths are powers of two, each named after its text. Later
 * turns cut the same runs, so they share them, and a long conversation is not stored once for each turn.
 */
export function cutIntoRuns(
  items: readonly IssuedItem[],
  owner: string,
): { runs: Value[]; rest: IssuedItem[] } {
  const runs: Value[] = [];
  let start = 0;
  while (items.length - start >= SHORTEST_RUN) {
    const end = start + 2 ** Math.floor(Math.log2(items.length - start));
    const json = jsonOf(items.slice(start, end));
    runs.push({ name: `run ${owner} ${hash('sha256', json, 'base64url')}`, json });
    start = end;
  }
  return { runs, rest: items.slice(start) };
}
