// Fields that several dialects spell alike.
import {
  joinTexts,
  type CacheMark,
  type FileSource,
  type Format,
  type InputPart,
  type Reasoning,
  type Text,
  type TextPart,
  type Tool,
  type ToolChoice,
} from '#core';
import { asList, asObject, asText } from '../json/json-values.js';
import { CUSTOM_PARAMETERS } from '../json/tool-arguments.js';
import type { Fields } from './fields.js';
import type { RequestDraft } from './request-draft.js';

/** Far above any model's output, and low enough that sums of tokens and money stay exact. */
export const MAX_TOKEN_CAP = 10_000_000;

const BASE64_URL = /^data:([\w.+-]+\/[\w.+-]+)(?:;[\w.+=-]+){0,4}?;base64,/i;
const LONGEST_URL_PREFIX = 512;
const PLAIN_TEXT = /^text\/|^application\/(json|xml|yaml)$/;
/** `%PDF` in base64. */
const PDF_OPENING = 'JVBER';

/** Anthropic's mark is read in every dialect, as clients of other gateways send it there too. */
export function decodeCacheMark(owner: Fields): CacheMark | undefined {
  const mark = owner.optionalObject('cache_control');
  if (mark) return { ttl: mark.optionalString('ttl') };
  return owner.has('prompt_cache_breakpoint') ? {} : undefined;
}

export function decodeText(part: Fields): TextPart {
  return { type: 'text', text: part.text('text'), cache: decodeCacheMark(part) };
}

/** For a place that the neutral form holds only text in. */
export function decodeTextOnly(part: Fields, draft: RequestDraft): TextPart | undefined {
  const type = part.name('type');
  if (type === 'text' || type === 'input_text') return decodeText(part);
  draft.addNativeContent(type, part);
  return undefined;
}

export function decodeFileUrl(url: Text): FileSource {
  const opening = typeof url === 'string' ? url : url.opening(LONGEST_URL_PREFIX);
  const [prefix, mediaType] = BASE64_URL.exec(opening) ?? [];
  if (prefix === undefined || mediaType === undefined) return { type: 'url', url: String(url) };
  return { type: 'base64', mediaType: mediaType.toLowerCase(), data: url.slice(prefix.length) };
}

/** A `file_data`, which is a data URL or bare base64. Undefined if its type is not known. */
export function decodeFileData(file: Fields, cache: CacheMark | undefined): InputPart | undefined {
  const data = file.nonEmptyText('file_data');
  const name = file.optionalString('filename');
  const opening = typeof data === 'string' ? data : data.opening(PDF_OPENING.length);
  const source: FileSource = opening.startsWith(PDF_OPENING)
    ? { type: 'base64', mediaType: 'application/pdf', data }
    : decodeFileUrl(data);
  if (source.type === 'url') return undefined;
  if (!PLAIN_TEXT.test(source.mediaType)) return { type: 'document', source, name, cache };
  return textDocument(name, Buffer.from(String(source.data), 'base64').toString(), cache);
}

/** As text it reaches every model, whether or not that takes documents. */
export function textDocument(
  name: string | undefined,
  text: Text,
  cache: CacheMark | undefined,
): TextPart {
  return { type: 'text', text: name ? joinTexts([name, text], '\n\n') : text, cache };
}

/** A function cannot be held to a grammar, so the model is told of it. */
export function decodeCustomTool(tool: Fields): Tool {
  const format = tool.optionalObject('format');
  const grammar = format?.optionalObject('grammar') ?? format;
  const definition = grammar?.optionalString('definition');
  const rule =
    definition &&
    `\`input\` must match this ${grammar?.optionalString('syntax') ?? ''} grammar:\n${definition}`;
  const description = [tool.optionalText('description'), rule].flatMap((text) => text ?? []);
  return {
    name: tool.name('name'),
    kind: 'custom',
    description: joinTexts(description, '\n\n'),
    parameters: CUSTOM_PARAMETERS,
  };
}

export function decodeTool(tool: Fields, schemaKey: string, cache: CacheMark | undefined): Tool {
  return {
    name: tool.name('name'),
    description: tool.optionalText('description'),
    parameters: tool.optionalObject(schemaKey)?.value,
    strict: tool.optionalBoolean('strict'),
    cache,
  };
}

/** Chat nests a tool's name under its type; Responses has it beside `type`. */
export function decodeToolChoice(draft: RequestDraft, isNested = false): ToolChoice | undefined {
  const { fields } = draft;
  if (!fields.has('tool_choice')) return undefined;
  if (typeof fields.value.tool_choice === 'string') {
    return fields.oneOf('tool_choice', ['auto', 'none', 'required']);
  }
  const choice = fields.object('tool_choice');
  const type = choice.name('type');
  if (type === 'function' || type === 'custom') {
    return { name: (isNested ? choice.object(type) : choice).name('name') };
  }
  const mode =
    type === 'allowed_tools' &&
    keepAllowedTools(draft, isNested ? choice.optionalObject(type) : choice);
  if (mode) return mode;
  draft.addFeature(`${type} tool choice`);
  return undefined;
}

/** Other dialects have no such list, so they are offered only the tools on it. Undefined if it names any but the caller's own. */
function keepAllowedTools(
  draft: RequestDraft,
  allowed: Fields | undefined,
): ToolChoice | undefined {
  const { mode, tools: listed } = allowed?.value ?? {};
  const tools = asList(listed).map((entry) => {
    const { function: called, custom } = asObject(entry);
    const { name, namespace } = asObject(called ?? custom ?? entry);
    return { name: asText(name) ?? '', namespace: asText(namespace) };
  });
  const areOwn = tools.length > 0 && tools.every((tool) => draft.tools.has(tool));
  if (!areOwn || (mode !== 'auto' && mode !== 'required')) return undefined;
  draft.tools.setAllOffered(false);
  for (const tool of tools) draft.tools.setOffered(tool, true);
  return mode;
}

/** Chat keeps a schema's fields under `schemaKey`; Responses has them beside `type`. */
export function decodeFormat(
  format: Fields | undefined,
  draft: RequestDraft,
  schemaKey?: string,
): Format | undefined {
  if (!format) return undefined;
  const type = format.name('type');
  if (type === 'json_object') return { type: 'json' };
  if (type !== 'json_schema') {
    if (type !== 'text') draft.addFeature(`${type} format`);
    return undefined;
  }
  const fields = schemaKey === undefined ? format : format.object(schemaKey);
  const schema = fields.optionalObject('schema')?.value;
  if (!schema) return { type: 'json' };
  return {
    type: 'schema',
    schema,
    name: fields.optionalString('name'),
    description: fields.optionalString('description'),
    strict: fields.optionalBoolean('strict'),
  };
}

export function decodeEffort(effort: string | undefined): Reasoning | undefined {
  if (effort === undefined) return undefined;
  return effort === 'none' ? { enabled: false } : { enabled: true, effort };
}
