// Fields and versions: https://www.npmjs.com/package/@anthropic-ai/sdk
// By model: https://www.npmjs.com/package/@ai-sdk/anthropic
// Schemas: https://platform.claude.com/docs/en/build-with-claude/structured-outputs
import type { IncomingHttpHeaders } from 'node:http';
import type { Behaviour } from '../behaviour.js';
import type { Prompt } from '../prompt.js';
import { checkToolName, checkToolResults, hasAnyOf, Refusal, refuseIf } from '../rules.js';
import { checkContent, checkOnly } from './content.rules.js';
import type { MessagesRequest } from './messages.request.js';
import { checkSignatures } from './thinking.js';

export const OLD_VERSION = '2023-06-01';
const NEW_VERSION = '2026-10-21';
const MIN_THINKING_BUDGET = 1024;
const UNSUPPORTED_KEYWORDS = ['minimum', 'maximum', 'minLength', 'maxLength', 'multipleOf'];

export const COUNT_FIELDS = [
  ...['model', 'messages', 'system', 'tools', 'tool_choice', 'thinking', 'output_config'],
  ...['cache_control', 'speed'],
];
export const MESSAGE_FIELDS = [
  ...COUNT_FIELDS,
  ...['max_tokens', 'stream', 'stop_sequences', 'temperature', 'top_p', 'top_k', 'metadata'],
  ...['service_tier', 'container', 'diagnostics', 'inference_geo'],
];

/** A name that is not one of Claude's is held to the newest Sonnet's rules. */
export function modelOf(name: string): { family: string; generation: number } {
  const [, family = 'sonnet', major = '5', minor = '0'] = /^claude-([a-z]+)-(\d)(?:-(\d)\b)?/.exec(
    name,
  ) ?? ['', 'sonnet', '5', '6'];
  return { family, generation: Number(`${major}.${minor}`) };
}

export function checkMessages(
  request: MessagesRequest,
  prompt: Prompt,
  headers: IncomingHttpHeaders,
  fields: readonly string[],
): void {
  const version = headers['anthropic-version'];
  const beta = 'anthropic-beta' in headers;
  refuseIf(
    version !== OLD_VERSION && version !== NEW_VERSION,
    `anthropic-version: must be ${OLD_VERSION} or ${NEW_VERSION}`,
  );
  checkSurrogates(request);
  if (!beta) checkOnly(fields, request);
  checkSampling(request, version === NEW_VERSION);
  checkContent(request, beta);
  checkToolResults(prompt.turns);
  checkTools(request, prompt);
  checkThinking(request);
  checkByModel(request);
  checkSignatures(request);
  checkSchema(prompt.json?.schema);

  refuseIf(
    request.stop_sequences?.some((stop) => !stop.trim()),
    'stop_sequences: each stop sequence must contain non-whitespace',
  );
  refuseIf(
    'max_tokens' in request &&
      request.messages.at(-1)?.role === 'assistant' &&
      modelOf(request.model).generation >= 4.6,
    'This model does not support assistant message prefill.',
  );
}

/** https://github.com/anthropics/claude-code/issues/60394 */
function checkSurrogates(value: unknown): void {
  if (typeof value === 'object' && value !== null) Object.values(value).forEach(checkSurrogates);
  refuseIf(
    typeof value === 'string' && !value.isWellFormed(),
    'The request body is not valid JSON: no low surrogate in string',
  );
}

function checkSampling(request: MessagesRequest, newVersion: boolean): void {
  const { temperature, top_p, top_k } = request;
  const { generation } = modelOf(request.model);
  for (const [name, value] of Object.entries({ temperature, top_p, top_k })) {
    if (value === undefined) continue;
    refuseIf(newVersion, `${name}: Extra inputs are not permitted`);
    refuseIf(name !== 'top_k' && (value < 0 || value > 1), `${name}: range: 0..1`);
    const isDefault = name !== 'top_k' && value === 1;
    refuseIf(generation >= 4.7 && !isDefault, `\`${name}\` is deprecated for this model.`);
  }
  refuseIf(
    generation >= 4.5 && temperature !== undefined && top_p !== undefined,
    '`temperature` and `top_p` cannot both be specified for this model.',
  );
}

function checkTools({ model, tools = [], thinking }: MessagesRequest, prompt: Prompt): void {
  for (const { type, name, input_schema } of tools) {
    refuseIf(type === 'function', 'tools: "function" is not a type of tool');
    if (type && type !== 'custom') continue;
    checkToolName(name);
    refuseIf(input_schema?.type !== 'object', "tools.input_schema.type: Input should be 'object'");
    // https://github.com/anthropics/claude-code/issues/5973
    refuseIf(
      hasAnyOf(['oneOf', 'allOf', 'anyOf'], input_schema),
      'tools.custom.input_schema: input_schema does not support oneOf, allOf, or anyOf at the top level',
    );
    // https://github.com/anthropics/claude-code/issues/34771
    refuseIf(
      Object.keys(input_schema?.properties ?? {}).some((key) => !/^[\w.-]{1,64}$/.test(key)),
      "tools.custom.input_schema.properties: Property keys should match pattern '^[a-zA-Z0-9_.-]{1,64}$'",
    );
  }
  refuseIf(
    new Set(tools.map(({ name }) => name)).size < tools.length,
    'tools: Tool names must be unique.',
  );
  if (!prompt.forcedTool) return;
  const { family, generation } = modelOf(model);
  refuseIf(
    // https://platform.claude.com/docs/en/models/opus-5-5/overview
    family === 'fable' ? generation >= 5.1 : family !== 'haiku' && generation >= 5.5,
    'tool_choice: type "tool" and "any" are not supported for this model.',
  );
  refuseIf(thinking?.type === 'enabled', 'tool_choice: a tool cannot be forced while thinking.');
}

function checkThinking({ model, thinking, max_tokens = Infinity }: MessagesRequest): void {
  if (thinking?.type !== 'enabled') return;
  const { budget_tokens: budget = 0 } = thinking;
  refuseIf(
    modelOf(model).generation >= 4.7,
    '"thinking.type.enabled" is not supported for this model.',
  );
  refuseIf(
    budget < MIN_THINKING_BUDGET || budget >= max_tokens,
    `thinking.budget_tokens: must be at least ${MIN_THINKING_BUDGET} and less than max_tokens`,
  );
}

/** From the table in https://www.npmjs.com/package/@ai-sdk/anthropic */
function checkByModel({ model, messages, thinking, output_config: config }: MessagesRequest): void {
  const { family, generation } = modelOf(model);
  const [type, effort] = [thinking?.type, config?.effort];
  const alwaysThinks = family === 'fable' || (family !== 'haiku' && generation >= 5.5);
  refuseIf(
    (type === 'disabled' && alwaysThinks) ||
      (type === 'adaptive' && generation < 4.6) ||
      (type === 'between_tools' && !model.startsWith('claude-sonnet-5-5')),
    `"thinking.type.${type ?? ''}" is not supported for this model.`,
  );
  refuseIf(
    effort && generation < (family === 'opus' ? 4.5 : 4.6),
    'This model does not support the effort parameter.',
  );
  const isOff =
    type === 'between_tools' || (type === 'disabled' && generation >= 5 && family !== 'sonnet');
  refuseIf(
    (effort === 'xhigh' && generation < 4.7) || (isOff && (effort === 'xhigh' || effort === 'max')),
    `output_config.effort: '${effort ?? ''}' is not supported here.`,
  );
  refuseIf(
    generation < 4.8 && messages.some(({ role }) => role === 'system'),
    'messages: Unexpected role "system". The Messages API accepts a top-level `system` parameter.',
  );
}

/** The values of `details.error_code` in https://www.npmjs.com/package/@anthropic-ai/sdk */
export function checkAccount({ account }: Behaviour, prompt: Prompt, speed: unknown): void {
  if (account === 'on_hold') {
    const more = { detail: 'organization_on_hold' };
    throw new Refusal('This organization is on hold.', undefined, undefined, 400, more);
  }
  // https://github.com/alemtani/vorpal/issues/76
  if (account === 'no_fast_mode' && speed === 'fast') {
    const message =
      'This request would exceed your rate limit of 0 fast mode input tokens per minute.';
    throw new Refusal(message, undefined, undefined, 429, { type: 'rate_limit_error' });
  }
  if (account !== 'out_of_schemas' || !prompt.json) return;
  const more = { type: 'rate_limit_error', detail: 'schema_compilation_rate_limit_exceeded' };
  throw new Refusal('Too many schemas have been compiled.', undefined, undefined, 429, more);
}

function checkSchema(schema: unknown): void {
  if (typeof schema !== 'object' || schema === null) return;
  const { type, properties, items, anyOf, $defs, ...rest } = schema as Record<string, unknown>;
  const problem = (what: string) => `output_config.format.schema: ${what}`;
  refuseIf(
    type === 'object' && rest.additionalProperties !== false,
    problem("an object must set 'additionalProperties' to false"),
  );
  refuseIf(rest.$ref === '#', problem('recursion is not supported'));
  for (const keyword of UNSUPPORTED_KEYWORDS) {
    refuseIf(keyword in rest, problem(`'${keyword}' is not supported`));
  }
  for (const group of [properties, anyOf, $defs, [items]]) {
    Object.values(group ?? {}).forEach(checkSchema);
  }
}
