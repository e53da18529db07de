// Reads what the admin API is sent. Nothing that it does not know is ignored.
import type { z } from 'zod';
import { closest } from '#config';
import { invalidRequest, type JsonObject } from '#core';
import { isObject } from '#protocol';

export function objectBody(body: unknown): JsonObject {
  if (isObject(body)) return body;
  throw invalidRequest('The body must be a JSON object.');
}

export function parseBody<Body>(schema: z.ZodType<Body>, body: unknown): Body {
  const { success, data, error } = schema.safeParse(body);
  if (success) return data;
  const [issue] = error.issues;
  throw invalidRequest(`${issue?.path.join('.') || 'body'}: ${issue?.message ?? 'Invalid'}.`);
}

/** An empty parameter counts as absent, as a form sends it. */
export function parseQuery<const Name extends string>(
  query: JsonObject,
  known: readonly Name[],
): Partial<Record<Name, string>> {
  const given = Object.entries(query).map(([name, value]) => {
    if (!known.includes(name as Name)) {
      const fix = known.length > 0 ? closest(name, known) : 'This path takes none.';
      throw invalidRequest(`There is no parameter "${name}". ${fix}`);
    }
    if (typeof value !== 'string') throw invalidRequest(`"${name}" is given more than once.`);
    return [name, value] as const;
  });
  return Object.fromEntries(given.filter(([, value]) => value !== '')) as Record<Name, string>;
}

export function wholeNumber(name: string, text: string, most: number): number {
  const value = Number(text);
  if (Number.isInteger(value) && value >= 1 && value <= most) return value;
  throw invalidRequest(`"${name}" takes a whole number from 1 to ${most}.`);
}

/** Words with commas between, in any letter case. */
export function someOf<Word extends string>(
  name: string,
  text: string,
  words: readonly Word[],
): Word[] {
  const typed = text.split(',').map((word) => word.trim().toLowerCase());
  return [...new Set(typed)].map((word) => {
    if (words.includes(word as Word)) return word as Word;
    throw invalidRequest(`"${name}" cannot be "${word}". ${closest(word, words)}`);
  });
}

/** A page of a list that is sorted by name. */
export function pageOf(names: readonly string[], query: JsonObject) {
  const {
    after = '',
    limit = '1000',
    search = '',
  } = parseQuery(query, ['after', 'limit', 'search']);
  const size = wholeNumber('limit', limit, 1000);
  const wanted = search.toLowerCase();
  const found = [...new Set(names)].filter((name) => name.toLowerCase().includes(wanted));
  const rest = found.filter((name) => name > after).sort();
  const page = rest.slice(0, size);
  return { page, total: found.length, next: rest.length > size ? (page.at(-1) ?? null) : null };
}
