// Reads that may be large, in pages, so that Redis serves admissions in between.
import { primariesOf } from './connection.js';
import type { Fleet, RedisClient } from './fleet.js';

const PAGE = 1000;

type Page = [cursor: string, items: string[]];

/** A hash's fields. Like `scanKeys`, it gives undefined if Redis did not answer. */
export async function scanHash(
  fleet: Fleet,
  key: string,
): Promise<Map<string, string> | undefined> {
  const items = await readPages(fleet, (redis, cursor) => redis.hscan(key, cursor, 'COUNT', PAGE));
  if (!items) return undefined;
  const fields = new Map<string, string>();
  for (let at = 0; at < items.length; at += 2) fields.set(items[at] ?? '', items[at + 1] ?? '');
  return fields;
}

export async function scanKeys(fleet: Fleet, pattern: string): Promise<string[] | undefined> {
  const nodes = await fleet.callInBulk((redis) => Promise.resolve(primariesOf(redis)));
  const found = await Promise.all(
    (nodes ?? []).map((node) =>
      readPages(fleet, (_, cursor) => node.scan(cursor, 'MATCH', pattern, 'COUNT', PAGE)),
    ),
  );
  return nodes && found.every((keys) => keys !== undefined) ? found.flat() : undefined;
}

async function readPages(
  fleet: Fleet,
  read: (redis: RedisClient, cursor: string) => Promise<Page>,
): Promise<string[] | undefined> {
  const items: string[] = [];
  let cursor = '0';
  do {
    const page = await fleet.callInBulk((redis) => read(redis, cursor));
    if (!page) return undefined;
    cursor = page[0];
    items.push(...page[1]);
  } while (cursor !== '0');
  return items;
}
