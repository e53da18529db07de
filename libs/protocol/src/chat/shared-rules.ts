// The rules that Chat Completions and Responses have in common.
import { thinksUnasked } from '#config';
import type { Format, JsonObject, Tool } from '#core';
import { asList, asObject } from '../json/json-values.js';
import type { CallDraft, SamplingName } from '../provider/call-draft.js';
import { describesObject, someSchema } from '../provider/schemas.js';
import { fitParameters } from '../provider/tool-parameters.js';

/** While they reason, some models take only the default of each setting, and a seed. */
export function takesSampling(call: CallDraft, name: SamplingName, value: number): boolean {
  const { model, request } = call;
  const reasons = request.reasoning?.enabled ?? thinksUnasked(model);
  if (!reasons || model.traits.takesSamplingWhileThinking !== false || name === 'seed') return true;
  return value === (name === 'temperature' || name === 'top_p' ? 1 : 0);
}

/** Strict mode wants every object closed and every property required, which Anthropic does not. */
function fitsStrictMode(schema: JsonObject): boolean {
  return !someSchema(schema, (inner) => {
    if (!describesObject(inner)) return false;
    const required = new Set(asList(inner.required));
    const names = Object.keys(asObject(inner.properties));
    return inner.additionalProperties !== false || names.some((name) => !required.has(name));
  });
}

function strictness(strict: boolean | undefined, schema: JsonObject, call: CallDraft) {
  if (!strict || fitsStrictMode(schema)) return strict;
  call.drop('strict');
  return false;
}

export function functionFields(tool: Tool, call: CallDraft) {
  const { name, description, strict } = tool;
  const parameters = tool.parameters && fitParameters(tool.parameters);
  return { name, description, parameters, strict: strictness(strict, parameters ?? {}, call) };
}

export function schemaFields(format: Extract<Format, { type: 'schema' }>, call: CallDraft) {
  const { name = 'response', description, schema, strict } = format;
  return { name, description, schema, strict: strictness(strict, schema, call) };
}
