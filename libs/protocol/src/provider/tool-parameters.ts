// Tools, above all those of MCP servers, have schemas that one vendor takes and the next refuses.
import type { JsonObject } from '#core';
import { asList, asObject, asText, isObject, reviseMember, without } from '../json/json-values.js';
import { mapSchema } from './schemas.js';

/** https://github.com/anthropics/claude-code/issues/5973. OpenAI refuses the last two as well. */
const REFUSED_AT_TOP = ['anyOf', 'oneOf', 'allOf', 'not', 'enum'];
/** OpenAI compiles each pattern with Python, and Claude Code has one of these: https://github.com/bman654/clodex/pull/195 */
const NOT_IN_PYTHON = /\\[pPu]\{|\(\?<[^=!]/;
/** Claude takes no other at the top: https://github.com/anthropics/claude-code/issues/34771 */
const PLAIN_NAME = /^[\w.-]{1,64}$/;
const LOCAL_REFERENCE = /^#\/(\$defs|definitions)\/([^/]+)$/;

/** A plain object at the top, with the properties of its variants. The description keeps the exact rule. */
export function withPlainTop(schema: JsonObject): JsonObject & { type: 'object' } {
  if (!REFUSED_AT_TOP.some((keyword) => keyword in schema)) return { ...schema, type: 'object' };
  const [kept, refused] = split(schema, (keyword) => !REFUSED_AT_TOP.includes(keyword));
  const parts = [schema, ...resolved(asList(schema.allOf), schema)];
  const variants = resolved([...asList(schema.anyOf), ...asList(schema.oneOf)], schema);
  const rule = `The arguments must match ${JSON.stringify(refused)}`;
  return {
    ...kept,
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
  const { type = 'function', parameters, input_schema: input } = tool;
  if (isObject(input)) return { ...tool, input_schema: withPlainNames(withPlainTop(input)) };
  if (!isObject(parameters) || type !== 'function') return reviseMember(tool, 'tools', fitTool);
  return { ...tool, parameters: { properties: {}, ...fitParameters(parameters) } };
}

/** The model reads of the others in the description, and so still writes their own names. */
function withPlainNames(schema: JsonObject): JsonObject {
  const [plain, others] = split(asObject(schema.properties), (name) => PLAIN_NAME.test(name));
  if (Object.keys(others).length === 0) return schema;
  return {
    ...without(schema, 'additionalProperties'),
    properties: plain,
    description: described(schema, `It also has these properties: ${JSON.stringify(others)}`),
  };
}

function split(object: JsonObject, isKept: (name: string) => boolean): [JsonObject, JsonObject] {
  const groups = Map.groupBy(Object.entries(object), ([name]) => isKept(name));
  return [Object.fromEntries(groups.get(true) ?? []), Object.fromEntries(groups.get(false) ?? [])];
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
