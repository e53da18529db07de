// A body is parsed with a mark in the place of each long string, and the marks are then replaced.
import { LONG_TEXT_MARK } from '#core';
import type { FoundText } from './json-scanner.js';

/** The members that hold a prompt's bulk. Their readers take a `LongText`; all others get a string. */
const BULKY = new Set([
  ...['content', 'text', 'message', 'input', 'output', 'system', 'instructions', 'description'],
  ...['data', 'url', 'image_url', 'file_data', 'prompt', 'documents'],
]);
/** Those that may be a list of texts. */
const BULKY_LISTS = new Set(['input', 'prompt', 'documents']);

export function withMarks(bytes: Buffer, found: readonly FoundText[]): string {
  let [json, at] = ['', 0];
  found.forEach(({ span: [start, end] }, index) => {
    json += `${bytes.toString('utf8', at, start)}"${LONG_TEXT_MARK}${index}"`;
    at = end;
  });
  return json + bytes.toString('utf8', at);
}

/** `value` is a member of that name, or an item of a list. It is changed in place, unless it is a mark. */
export function withoutMarks(value: unknown, found: readonly FoundText[], name = ''): unknown {
  if (typeof value === 'string' && value.startsWith(LONG_TEXT_MARK)) {
    const text = found[Number(value.slice(LONG_TEXT_MARK.length))]?.text;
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
