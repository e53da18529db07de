import type { JsonObject } from '#core';
import { asList, asObject, isList, isObject } from '../json/json-values.js';

export const NO_PARAMETERS: JsonObject = { type: 'object', properties: {} };

const MAPS_OF_SCHEMAS = ['properties', '$defs', 'definitions'];
const HOLDERS_OF_SCHEMAS = ['items', 'prefixItems', 'anyOf', 'oneOf', 'allOf'];

/** Whether a schema, or any inside it, passes the test. A property's name is never a keyword. */
export function someSchema(schema: JsonObject, test: (schema: JsonObject) => boolean): boolean {
  const passes = (child: unknown) => isObject(child) && someSchema(child, test);
  return (
    test(schema) ||
    MAPS_OF_SCHEMAS.some((key) => Object.values(asObject(schema[key])).some(passes)) ||
    HOLDERS_OF_SCHEMAS.some((key) => passes(schema[key]) || asList(schema[key]).some(passes))
  );
}

/** A copy with `change` applied to the schema and to each inside it. */
export function mapSchema(
  schema: JsonObject,
  change: (schema: JsonObject) => JsonObject,
): JsonObject {
  const map = (child: unknown) => (isObject(child) ? mapSchema(child, change) : child);
  const copy = { ...change(schema) };
  for (const key of MAPS_OF_SCHEMAS) {
    const children = copy[key];
    if (!isObject(children)) continue;
    copy[key] = Object.fromEntries(
      Object.entries(children).map(([name, child]) => [name, map(child)]),
    );
  }
  for (const key of HOLDERS_OF_SCHEMAS) {
    const child = copy[key];
    if (child !== undefined) copy[key] = isList(child) ? child.map(map) : map(child);
  }
  return copy;
}

export function describesObject({ type, properties }: JsonObject): boolean {
  return type === 'object' || asList(type).includes('object') || isObject(properties);
}
