// Ranges and formats are those that the types describe in https://www.npmjs.com/package/openai
import type { Prompt } from '../prompt.js';
import { hasAnyOf, isBase64, refuseIf } from '../rules.js';

export function checkRange(
  param: string,
  value: number | null | undefined,
  least: number,
  most = Infinity,
): void {
  if (value === undefined || value === null) return;
  refuseIf(value < least, `${param}: must be at least ${least}`, param);
  refuseIf(value > most, `${param}: must be at most ${most}`, param);
}

export function checkSampling(request: { temperature?: number | null; top_p?: number | null }) {
  checkRange('temperature', request.temperature, 0, 2);
  checkRange('top_p', request.top_p, 0, 1);
}

/**
 * Refuses fields of other dialects, which only a bad translation sends. Other unknown fields pass,
 * since compatible servers have their own.
 */
export function checkNoneOf(fields: readonly string[], object: object): void {
  for (const field of fields) {
    refuseIf(field in object, `Unknown parameter: '${field}'.`, field, 'unknown_parameter');
  }
}

export function checkImageUrl(url = ''): void {
  const prefix = /^data:image\/[\w.+-]+;base64,/.exec(url)?.[0];
  const valid = prefix ? isBase64(url.slice(prefix.length)) : /^https?:\/\//.test(url);
  refuseIf(!valid, 'An image must be a URL or a base64 data URL.', 'messages', 'invalid_image_url');
}

/** The fields are those of `ResponseInputFile` in https://www.npmjs.com/package/openai. */
export function checkFile({ file_data: data, filename }: Record<string, unknown>): void {
  if (typeof data !== 'string') return;
  refuseIf(!filename, "Missing required parameter: 'filename'.", 'filename');
  const [prefix = ''] = /^data:[\w.+-]+\/[\w.+-]+;base64,/.exec(data) ?? [];
  refuseIf(
    !prefix || !isBase64(data.slice(prefix.length)),
    'file_data: must be a base64 data URL',
    'file_data',
  );
}

/**
 * https://github.com/microsoft/playwright-mcp/issues/1191, https://github.com/mark3labs/mcphost/issues/35 and
 * https://github.com/langchain-ai/langchainjs/issues/9804
 */
export function checkParameters(
  model: string,
  name = '',
  schema?: Record<string, unknown> | null,
): void {
  const refuse = (broken: boolean, why: string) =>
    refuseIf(
      broken,
      `Invalid schema for function '${name}': ${why}.`,
      'tools',
      'invalid_function_parameters',
    );
  refuse(
    hasAnyOf(['oneOf', 'anyOf', 'allOf', 'enum', 'not'], schema),
    "schema must have type 'object' and not have 'oneOf'/'anyOf'/'allOf'/'enum'/'not' at the top level",
  );
  refuse(
    /^gpt-5(-|$)/.test(model) && schema?.type === 'object' && !schema.properties,
    'object schema missing properties',
  );
  refuse(
    someObject(schema, (inner) => inner.type === 'array' && !inner.items),
    'array schema missing items',
  );
  // https://github.com/bman654/clodex/pull/195
  refuse(
    someObject(schema, ({ pattern }) => typeof pattern === 'string' && pattern.includes('\\p{')),
    "a pattern is not a 'regex'",
  );
}

function someObject(value: unknown, test: (object: Record<string, unknown>) => boolean): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return test({ ...value }) || Object.values(value).some((inner) => someObject(inner, test));
}

export function checkJsonIsAskedFor(format: string | undefined, { turns }: Prompt): void {
  refuseIf(
    format === 'json_object' && !turns.some((turn) => /json/i.test(turn.text)),
    "The messages must contain the word 'json' to use a format of type 'json_object'.",
    'messages',
  );
}

/** The levels that each model lacks, from the table in https://www.npmjs.com/package/@ai-sdk/openai */
const LACKED_EFFORTS: readonly [RegExp, readonly unknown[]][] = [
  [/^gpt-(6\.[1-9]-sol|6[\d.]*-astra)/, ['none', 'minimal']],
  [/^gpt-(5\.6|6)/, ['minimal']],
  [/^gpt-5\.[2-5]/, ['minimal', 'max']],
  [/^gpt-5(-mini|-nano)?$/, ['none', 'xhigh', 'max']],
  [/^o\d/, ['none', 'minimal', 'xhigh', 'max']],
];

export function checkEffort(param: string, model: string, effort: unknown): void {
  refuseIf(
    LACKED_EFFORTS.find(([models]) => models.test(model))?.[1].includes(effort),
    `Unsupported value: '${param}' does not support '${String(effort)}' with this model.`,
    param,
    'unsupported_value',
  );
}
