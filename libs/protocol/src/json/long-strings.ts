// A body is parsed with a mark in the place of each long string, and the marks are then replaced.
import { randomBytes } from 'node:crypto';
import { BodyWriter, type BodyText, type Text } from '#core';

/** No caller can know it, so no caller's text is taken for one. */
const MARK = randomBytes(9).toString('base64url');

/** The members that hold a prompt's bulk. Their readers take a `LongText`; all others get a string. */
const BULKY = new Set([
  ...['content', 'text', 'message', 'input', 'output', 'system', 'instructions', 'description'],
  ...['data', 'url', 'image_url', 'file_data', 'prompt', 'documents'],
]);
/** Those that may be a list of texts. */
const BULKY_LISTS = new Set(['input', 'prompt', 'documents']);

export function withMarks(bytes: Buffer, found: readonly BodyText[]): string {
  if (found.length === 0) return bytes.toString();
  const writer = new BodyWriter();
  let at = 0;
  found.forEach(({ start, end }, index) => {
    writer.copy(bytes, at, start);
    writer.escape(`${MARK}${index}`);
    at = end;
  });
  writer.copy(bytes, at);
  return writer.toString();
}

/**
 * Replaces the marks in what was parsed, in place. Gives the count of its members at any depth, which
 * is less than the text has only if a name was repeated. `name` is of the member that holds `parsed`.
 */
export function replaceMarks(parsed: object, found: readonly BodyText[], name = ''): number {
  let count = 0;
  if (Array.isArray(parsed)) {
    const itemName = BULKY_LISTS.has(name) ? name : '';
    for (let index = 0; index < parsed.length; index++) {
      const item: unknown = parsed[index];
      if (isMark(item)) parsed[index] = textOf(item, found, itemName);
      else if (typeof item === 'object' && item) count += replaceMarks(item, found, itemName);
    }
    return count;
  }
  const members = parsed as Record<string, unknown>;
  for (const key in members) {
    const member = members[key];
    count++;
    if (isMark(member)) members[key] = textOf(member, found, key);
    else if (typeof member === 'object' && member) count += replaceMarks(member, found, key);
  }
  return count;
}

function isMark(value: unknown): value is string {
  return typeof value === 'string' && value.startsWith(MARK);
}

function textOf(mark: string, found: readonly BodyText[], name: string): Text | undefined {
  const text = found[Number(mark.slice(MARK.length))];
  return BULKY.has(name) ? text : String(text);
}
