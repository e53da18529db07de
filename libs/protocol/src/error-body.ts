import type { JsonObject } from '#core';
import { failedReasonOf } from './chat/chat.finish.js';
import { asList, asObject, asText, isList, isObject, parseJson } from './json/json-values.js';

export interface ErrorBody {
  readonly type?: string;
  readonly code?: string;
  readonly message?: string;
  readonly param?: string;
  /** Its `error.details.error_code`. */
  readonly detailCode?: string;
  /** These two are from Google's list of details. */
  readonly retryDelay?: string;
  readonly quota?: { readonly id: string; readonly value: number };
}

const SSE_FRAMING = /^(?:event:.*\r?\n)?data:(.*)/;

/** Reads any provider's error body, or an error frame's data. Undefined for anything else. */
export function readErrorBody(text: string): ErrorBody | undefined {
  const trimmed = text.trim();
  const parsed = parseJson(SSE_FRAMING.exec(trimmed)?.[1] ?? trimmed);
  // Gemini wraps it in a list: https://github.com/securo-finance/securo/issues/884
  const body = asList(parsed)[0] ?? parsed;
  if (!isObject(body)) return undefined;

  // An answer that ended badly says why in its reason.
  const reason = asText(asObject(asList(body.candidates)[0]).finishReason ?? body.stopReason);
  if (reason !== undefined) return { code: reason };

  const choice = asObject(asList(body.choices)[0]);
  const nested = [body.error, asList(body.errors)[0], asObject(body.response).error, choice.error];
  const error = nested.find(isObject) ?? body;
  const code = error.code ?? failedReasonOf(choice);
  const invalid = firstInvalidField(error);
  const found = {
    type: error === body && body.type === 'error' ? undefined : asText(error.type ?? error.status),
    code: typeof code === 'number' ? String(code) : asText(code),
    message: invalid?.message ?? messageOf(error),
    param: invalid?.param ?? asText(error.param),
    detailCode: asText(asObject(error.details).error_code),
    ...(isList(error.details) && detailsOf(error.details.map(asObject))),
  };
  return error !== body || (found.code ?? found.message) !== undefined ? found : undefined;
}

/** https://github.com/googleapis/googleapis/blob/master/google/rpc/error_details.proto */
function detailsOf(details: readonly JsonObject[]): ErrorBody {
  const given = (name: string) => details.find((detail) => name in detail)?.[name];
  const { quotaId, quotaValue } = asObject(asList(given('violations'))[0]);
  return {
    detailCode: asText(given('reason')),
    retryDelay: asText(given('retryDelay')),
    quota: typeof quotaId === 'string' ? { id: quotaId, value: Number(quotaValue) } : undefined,
  };
}

function messageOf({ error, message, Message, detail, metadata }: JsonObject): string | undefined {
  // A router's own message says only that its provider refused.
  // https://openrouter.ai/docs/api-reference/errors
  const { raw } = asObject(metadata);
  const forwarded = asObject(asObject(typeof raw === 'string' ? parseJson(raw) : raw).error);
  return [forwarded.message, message, Message, error, detail].map(asText).find(Boolean);
}

/** Servers written in Python list their objections: https://docs.pydantic.dev/latest/errors/errors/ */
function firstInvalidField({ message, detail }: JsonObject): ErrorBody | undefined {
  const lists = [detail, asObject(message).detail, message];
  const { loc, msg } = asObject(lists.map((list) => asList(list)[0]).find(isObject));
  if (typeof msg !== 'string') return undefined;
  const path = asList(loc).filter((step) => typeof step === 'string' || typeof step === 'number');
  const param = asText(path.slice(path[0] === 'body' ? 1 : 0).join('.'));
  return { param, message: param === undefined ? msg : `${param}: ${msg}` };
}
