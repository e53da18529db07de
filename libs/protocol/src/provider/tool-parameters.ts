// Tools, above all those of MCP servers, have schemas that one vendor takes and the next refuses.
import type { JsonObject } from '#core';
import { asList, asObject, asText, isObject, reviseMember, without } from '../json/json-values.js';
import { mapSchema } from './schemas.js';

/** https://github.com/anthropics/claude-code/issues/5973. OpenAI refuses the last two as well. */
const REFUSED_AT_TOP = ['anyOf', 'oneOf', 'allOf', 'not', 'enum'];
/** OpenAI compiles each pattern with Python, and Claude Code has one of these: https://github.com/bman654/clodex/pull/195 */
const NOT_IN_PYTHON = /\\[pPu]\{|\(\?<[^=!]/;
const LOCAL_REFERENCE = /^#\/(\$defs|definitions)\/([^/]+)$/;

/** A plain object at the top, with the properties of its variants. The description keeps the exact rule. */
export function withPlainTop(schema: JsonObject): JsonObject & { type: 'object' } {
  if (!REFUSED_AT_TOP.some((keyword) => keyword in schema)) return { ...schema, type: 'object' };
  const { refused = [], kept = [] } = Object.groupBy(Object.entries(schema), ([keyword]) =>
    REFUSED_AT_TOP.includes(keyword) ? 'refused' : 'kept',
  );
  const parts = [schema, ...resolved(asList(schema.allOf), schema)];
  const variants = resolved([...asList(schema.anyOf), ...asList(schema.oneOf)], schema);
  const rule = `The arguments must match ${JSON.stringify(Object.fromEntries(refused))}`;
  return {
    ...Object.fromEntries(kept),
    type: 'object',
    description: described(schema, rule),
    properties: { ...propertiesOf([...variants, ...parts]), ...asObject(schema.properties) },
    required: [
      ...new Set(parts.flatMap(({ required }) => asList(required))).union(requiredByAll(variants)),
    ],
  };
}

/** The same, with the items of each array, and no pattern that OpenAI refuses: https://github.com/mark3labs/mcphost/issues/35 */
export function fitParameters(schema: JsonObject): JsonObject {
  return mapSchema(withPlainTop(schema), (inner) => {
    const { type, items, pattern } = inner;
    if (typeof pattern === 'string' && NOT_IN_PYTHON.test(pattern)) {
      return {
        ...without(inner, 'pattern'),
        description: described(inner, `It must match ${pattern}`),
      };
    }
    const isArray = type === 'array' || asList(type).includes('array');
    return isArray && items === undefined ? { ...inner, items: {} } : inner;
  });
}

/**
 * For a tool that was refused, in the form of Chat Completions, Responses or Messages. Some models
 * also want `properties`: https://github.com/microsoft/playwright-mcp/issues/1191
 */
export function fitTool(tool: JsonObject): JsonObject {
  if (isObject(tool.function)) return { ...tool, function: fitTool(tool.function) };
  const key = 'input_schema' in tool ? 'input_schema' : 'parameters';
  const schema = tool[key];
  return isObject(schema)
    ? { ...tool, [key]: { properties: {}, ...fitParameters(schema) } }
    : reviseMember(tool, 'tools', fitTool);
}

function described({ description }: JsonObject, rule: string): string {
  return `${asText(description) ?? ''} ${rule}`.trim();
}

/** Each once, however often it is referred to. */
function resolved(schemas: readonly unknown[], top: JsonObject): JsonObject[] {
  const targets = schemas.map(asObject).map((schema) => {
    const [, group, name = ''] = LOCAL_REFERENCE.exec(asText(schema.$ref) ?? '') ?? [];
    return group ? asObject(asObject(top[group])[name]) : schema;
  });
  return [...new Set(targets)];
}

/** A property that they describe differently, such as the one that tells them apart, may be as any has it. */
function propertiesOf(schemas: readonly JsonObject[]): JsonObject {
  const all = schemas.flatMap(({ properties }) => Object.entries(asObject(properties)));
  const merged = Map.groupBy(all, ([name]) => name)
    .entries()
    .map(([name, entries]) => {
      const byText = new Map(entries.map(([, schema]) => [JSON.stringify(schema), schema]));
      const distinct = [...byText.values()];
      return [name, distinct.length > 1 ? { anyOf: distinct } : distinct[0]] as const;
    });
  return Object.fromEntries(merged);
}

function requiredByAll(variants: readonly JsonObject[]): Set<unknown> {
  const [first = new Set(), ...rest] = variants.map(({ required }) => new Set(asList(required)));
  return rest.reduce((common, names) => common.intersection(names), first);
}
