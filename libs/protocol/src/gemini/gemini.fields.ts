// Google reads JSON as protobuf does: a name in either case, and one object for a list of one.
import { invalidRequest, type JsonObject } from '#core';
import type { Fields } from '../caller/fields.js';
import { isObject } from '../json/json-values.js';

const snakeCases = new Map<string, string>();

export function snakeCaseOf(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

/** One of our names, as this object spells it. With both spellings, we might check one and the provider obey the other. */
export function spelling(object: JsonObject, name: string): string {
  const other = snakeCases.getOrInsertComputed(name, snakeCaseOf);
  if (other === name || object[other] === undefined) return name;
  if (object[name] === undefined) return other;
  throw invalidRequest(
    `An object in the request body has both \`${name}\` and \`${other}\`.`,
    name,
  );
}

export function memberOf(object: JsonObject, name: string): unknown {
  return object[spelling(object, name)];
}

export function objectIn(fields: Fields, name: string): Fields | undefined {
  return fields.optionalObject(spelling(fields.value, name));
}

export function objectsIn(fields: Fields, name: string): Fields[] {
  const key = spelling(fields.value, name);
  return isObject(fields.get(key)) ? [fields.object(key)] : fields.optionalObjects(key);
}
