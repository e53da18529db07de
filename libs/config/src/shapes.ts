// The mappings, lists and names that the config's sections are made of.
import { z } from 'zod';
import { closest } from './closest.js';
import { headerValue } from './secrets.js';
import * as value from './values.js';

export const NOT_EMPTY = 'The list is empty. Add at least one entry.';

/** A mapping that refuses unknown keys, and says which key was probably meant. */
export function section<Shape extends z.ZodRawShape>(shape: Shape) {
  const known = Object.keys(shape);
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? `Unknown key. ${closest(issue.keys[0] ?? '', known)}`
        : `${issue.input === undefined ? 'It is missing' : 'It takes keys and values'}. Write some of: ${known.join(', ')}.`,
  });
}

export function named<Entry extends z.ZodType>(entry: Entry, name = plainName) {
  return z.record(name, entry, {
    error: (issue) =>
      issue.code === 'invalid_key'
        ? undefined
        : `${issue.input === undefined ? 'It is missing' : 'It is not a list of names'}. Write each entry as "name: …" on a line below it.`,
  });
}

export function list<Item extends z.ZodType>(item: Item) {
  return z.array(item, {
    error: (issue) =>
      `${issue.input === undefined ? 'It is missing' : 'It takes a list'}. Write it as [first, second].`,
  });
}

/** These names go into headers and metric labels. */
const plainName = z
  .string()
  .regex(/^[A-Za-z0-9][\w.:/@+-]{0,127}$/, 'Use letters, digits and . _ - : / @ + in this name.');
export const freeName = z
  .string()
  .regex(/^[^\p{Cc}]{1,256}$/u, 'Use one line of text for this name.');
export const toolName = z
  .string()
  .regex(/^[\w-]{1,64}$/, 'Use up to 64 letters, digits, _ and - here.');
export const headers = named(headerValue, z.string().regex(/^[\w-]+$/, 'Not a header name.'));
export const httpUrl = value.url('http', 'https');
