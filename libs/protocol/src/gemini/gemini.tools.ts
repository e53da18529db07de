// A caller's tools and schemas in their neutral form.
import { googleSearchFee } from '#catalog';
import type { ExtraWork, JsonObject, ToolChoice } from '#core';
import type { Fields } from '../caller/fields.js';
import type { RequestDraft } from '../caller/request-draft.js';
import { without } from '../json/json-values.js';
import { checkSchemaCount, mapSchema, MAX_SCHEMAS } from '../provider/schemas.js';
import { objectIn, objectsIn, spelling } from './gemini.fields.js';

const HOSTED_TOOLS: readonly (readonly [RegExp, string])[] = [
  [/^google_?search/i, 'web_search'],
  [/^url_?context$/i, 'web_fetch'],
  [/^code_?execution$/i, 'code_execution'],
];
/** No request can cap them, so this is an allowance. Their results are not billed as input. */
const SEARCHES: ExtraWork = { times: 8, fee: googleSearchFee(1) };
/** Protobuf's JSON writes a 64-bit number as a string. */
const COUNTS = ['minItems', 'maxItems', 'minLength', 'maxLength', 'minProperties', 'maxProperties'];

export function decodeTools(body: Fields, draft: RequestDraft): ToolChoice | undefined {
  const toolConfig = objectIn(body, 'toolConfig');
  const config = toolConfig && objectIn(toolConfig, 'functionCallingConfig');
  const allowed = new Set(config?.optionalStrings(spelling(config.value, 'allowedFunctionNames')));
  for (const tool of objectsIn(body, 'tools')) {
    for (const declared of objectsIn(tool, 'functionDeclarations')) {
      const name = declared.name('name');
      const description = declared.optionalText('description');
      const parameters = schemaIn(declared, 'parametersJsonSchema', 'parameters', draft);
      draft.tools.declare({ name, description, parameters }, allowed.size < 2 || allowed.has(name));
    }
    const functions = spelling(tool.value, 'functionDeclarations');
    for (const name of Object.keys(without(tool.value, functions))) {
      const family = HOSTED_TOOLS.find(([names]) => names.test(name))?.[1];
      if (family === 'web_search') draft.addWork(SEARCHES);
      if (family) draft.addHostedTool(family, name);
      else if (tool.has(name)) draft.nativeTools.push(name);
    }
  }
  const mode = config?.optionalString('mode')?.toUpperCase();
  if (mode !== 'ANY') return mode === 'NONE' ? 'none' : undefined;
  const [name] = allowed;
  return name !== undefined && allowed.size === 1 ? { name } : 'required';
}

/** As JSON Schema. Clients write Google's own form, with its types in capitals, under either name. */
export function schemaIn(
  owner: Fields,
  name: string,
  olderName: string,
  { body }: RequestDraft,
): JsonObject | undefined {
  const given = (objectIn(owner, name) ?? objectIn(owner, olderName))?.value;
  if (body.values > MAX_SCHEMAS) checkSchemaCount([given]);
  return given && mapSchema(given, toJsonSchema);
}

function toJsonSchema(schema: JsonObject): JsonObject {
  const { type, nullable } = schema;
  const lowered = typeof type === 'string' ? type.toLowerCase() : type;
  const counts = COUNTS.filter((name) => typeof schema[name] === 'string');
  const plain = without(without(schema, 'nullable'), 'propertyOrdering');
  if (lowered === type && plain === schema && counts.length === 0) return schema;
  return {
    ...plain,
    ...Object.fromEntries(counts.map((name) => [name, Number(schema[name])])),
    type: nullable === true && typeof lowered === 'string' ? [lowered, 'null'] : lowered,
  };
}
