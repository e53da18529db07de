// A body is parsed with a mark in the place of each long string, and the marks are then replaced.
import { randomBytes } from 'node:crypto';
import { BodyWriter, type BodyText } from '#core';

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

/** `value` is a member of that name, or an item of a list. It is changed in place, unless it is a mark. */
export function withoutMarks(value: unknown, found: readonly BodyText[], name = ''): unknown {
  if (typeof value === 'string' && value.startsWith(MARK)) {
    const text = found[Number(value.slice(MARK.length))];
    return BULKY.has(name) ? text : String(text);
  }
  if (Array.isArray(value)) {
    const itemName = BULKY_LISTS.has(name) ? name : '';
    for (let index = 0; index < value.length; index++) {
      value[index] = withoutMarks(value[index], found, itemName);
    }
  } else if (typeof value === 'object' && value !== null) {
    const members = value as Record<string, unknown>;
    for (const key in members) {
      const member = withoutMarks(members[key], found, key);
      if (member !== members[key]) members[key] = member;
    }
  }
  return value;
}
