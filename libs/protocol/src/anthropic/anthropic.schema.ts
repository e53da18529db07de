// https://platform.claude.com/docs/en/build-with-claude/structured-outputs
// Anthropic enforces only a part of JSON Schema.
import type { JsonObject } from '#core';
import { asCount, asObject, asText, isObject } from '../json/json-values.js';
import { describesObject, mapSchema, someSchema } from '../provider/schemas.js';

const BOUNDS = new Set([
  ...['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf'],
  ...['minLength', 'maxLength', 'maxItems', 'uniqueItems', 'minProperties', 'maxProperties'],
]);

/** What in the schema Anthropic cannot enforce. Unless `strict`, a bound may become a hint. */
export function unenforceablePart(schema: JsonObject, strict: boolean): string | undefined {
  let found: string | undefined;
  someSchema(schema, (inner) => {
    if (isOpenObject(inner)) found = 'open objects';
    else if (strict && boundsOf(inner).length > 0) found = 'bounds';
    else if (inner.$ref === '#') found = 'recursion';
    return found !== undefined;
  });
  return found ?? (hasCycle(schema) ? 'recursion' : undefined);
}

/** Closes each object, which only narrows what is valid, and moves bounds into descriptions. */
export function fitSchema(schema: JsonObject): JsonObject {
  return mapSchema(schema, (inner) => {
    const bounds = boundsOf(inner);
    if (bounds.length === 0 && !describesObject(inner)) return inner;
    const fitted: Record<string, unknown> = { ...inner };
    if (describesObject(inner)) fitted.additionalProperties = false;
    const hints = bounds.map((key) => {
      fitted[key] = undefined;
      return `${key}: ${JSON.stringify(inner[key])}`;
    });
    if (hints.length > 0) {
      fitted.description = `${asText(inner.description) ?? ''} (${hints.join(', ')})`.trim();
    }
    return fitted;
  });
}

function boundsOf(schema: JsonObject): string[] {
  return Object.keys(schema).filter(
    (key) => BOUNDS.has(key) || (key === 'minItems' && asCount(schema[key]) > 1),
  );
}

function isOpenObject(schema: JsonObject): boolean {
  if (!describesObject(schema) || schema.additionalProperties === false) return false;
  return schema.additionalProperties !== undefined || !isObject(schema.properties);
}

/** Strikes out definitions that nothing left refers to; any that remain lie on a cycle. */
function hasCycle(root: JsonObject): boolean {
  const references = new Map<string, string[]>();
  const referrers = new Map<string, number>();
  for (const key of ['$defs', 'definitions']) {
    for (const [name, definition] of Object.entries(asObject(root[key]))) {
      const targets = referencesIn(asObject(definition));
      references.set(`#/${key}/${name}`, targets);
      for (const target of targets) referrers.set(target, (referrers.get(target) ?? 0) + 1);
    }
  }
  const struck = [...references.keys()].filter((name) => !referrers.has(name));
  for (const name of struck) {
    for (const target of references.get(name) ?? []) {
      const left = (referrers.get(target) ?? 0) - 1;
      referrers.set(target, left);
      if (left === 0 && references.has(target)) struck.push(target);
    }
  }
  return struck.length < references.size;
}

function referencesIn(schema: JsonObject): string[] {
  const targets: string[] = [];
  someSchema(schema, ({ $ref }) => {
    if (typeof $ref === 'string') targets.push($ref);
    return false;
  });
  return targets;
}
