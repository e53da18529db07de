// Lenient readers, for JSON whose shape we do not control: a wrong type reads as nothing.
import { LongText, type JsonObject } from '#core';

const NO_MEMBERS: JsonObject = Object.freeze({});
const NO_ITEMS: readonly unknown[] = Object.freeze([]);

export function isObject(value: unknown): value is JsonObject {
  if (typeof value !== 'object' || value === null) return false;
  return !Array.isArray(value) && !(value instanceof LongText);
}

export function isList(value: unknown): value is readonly unknown[] {
  return Array.isArray(value);
}

export function isPresent(value: unknown): boolean {
  return value !== undefined && value !== null;
}

export function asObject(value: unknown): JsonObject {
  return isObject(value) ? value : NO_MEMBERS;
}

export function asList(value: unknown): readonly unknown[] {
  return isList(value) ? value : NO_ITEMS;
}

/** Undefined for the empty string too, which providers write where they mean nothing. */
export function asText(value: unknown): string | undefined {
  if (typeof value === 'string') return value === '' ? undefined : value;
  return value instanceof LongText ? value.toString() : undefined;
}

export function asCount(value: unknown): number {
  return typeof value === 'number' && Number.isSafeInteger(value) && value > 0 ? value : 0;
}

export function asAmount(value: unknown): number {
  return typeof value === 'number' && value > 0 ? value : 0;
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function parseObject(text: string): JsonObject | undefined {
  const value = parseJson(text);
  return isObject(value) ? value : undefined;
}

export function without(object: JsonObject, key: string): JsonObject {
  if (!(key in object)) return object;
  return Object.fromEntries(Object.entries(object).filter(([name]) => name !== key));
}

/** Maps a list's objects, leaving out those mapped to undefined. Unchanged, it is the same list. */
export function revise(
  list: readonly unknown[],
  change: (item: JsonObject) => JsonObject | undefined,
): readonly unknown[] {
  let revised: unknown[] | undefined;
  for (let index = 0; index < list.length; index++) {
    const item = list[index];
    const next = isObject(item) ? change(item) : item;
    if (next !== item) revised ??= list.slice(0, index);
    if (next !== undefined) revised?.push(next);
  }
  return revised ?? list;
}

/** `revise` for a list inside an object. Unchanged, it is the same object. */
export function reviseMember(
  object: JsonObject,
  key: string,
  change: (item: JsonObject) => JsonObject | undefined,
): JsonObject {
  const list = object[key];
  if (!isList(list)) return object;
  const revised = revise(list, change);
  return revised === list ? object : { ...object, [key]: revised };
}
