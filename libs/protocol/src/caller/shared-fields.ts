// Fields that several dialects spell alike.
import type {
  CacheMark,
  Format,
  ImagePart,
  Reasoning,
  Text,
  TextPart,
  Tool,
  ToolChoice,
} from '#core';
import type { Fields } from './fields.js';
import type { RequestDraft } from './request-draft.js';

/** Far above any model's output, and low enough that sums of tokens and money stay exact. */
export const MAX_TOKEN_CAP = 10_000_000;

const BASE64_URL = /^data:([\w.+-]+\/[\w.+-]+)(?:;[\w.+=-]+){0,4}?;base64,/i;
const LONGEST_URL_PREFIX = 512;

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

export function decodeImageUrl(url: Text): ImagePart['source'] {
  const opening = typeof url === 'string' ? url : url.opening(LONGEST_URL_PREFIX);
  const [prefix, mediaType] = BASE64_URL.exec(opening) ?? [];
  if (prefix === undefined || mediaType === undefined) return { type: 'url', url: String(url) };
  return { type: 'base64', mediaType: mediaType.toLowerCase(), data: url.slice(prefix.length) };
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

/** Chat keeps a function's name under `functionKey`; Responses has it beside `type`. */
export function decodeToolChoice(
  draft: RequestDraft,
  functionKey?: string,
): ToolChoice | undefined {
  const { fields } = draft;
  if (!fields.has('tool_choice')) return undefined;
  if (typeof fields.value.tool_choice === 'string') {
    return fields.oneOf('tool_choice', ['auto', 'none', 'required']);
  }
  const choice = fields.object('tool_choice');
  const type = choice.name('type');
  if (type === 'function') {
    return { name: (functionKey ? choice.object(functionKey) : choice).name('name') };
  }
  draft.addFeature(`${type} tool choice`);
  return undefined;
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
