import { NO_USAGE, type Answer, type EmbeddingRequest, type JsonObject } from '#core';
import { asCount, asList, asObject, asText, isList, parseObject } from '../json/json-values.js';

const KEY = Buffer.from('"embedding"');
const VECTOR_OPENING = /^\s*:\s*["[]/;
const OPENING_BYTES = 16;
const FLOAT_BYTES = 4;

export function readOpenAiEmbeddings(
  body: Buffer,
  request: EmbeddingRequest,
  modelName: string,
): Answer | undefined {
  const outline = parseObject(withoutVectors(body));
  const vectors = vectorsOf(outline);
  if (!outline || vectors.length !== request.inputs.length) return undefined;
  const model = asText(outline.model) ?? modelName;
  const usage = asObject(outline.usage);
  const tokens = asCount(usage.prompt_tokens ?? usage.total_tokens);
  const isAsAsked = request.encoding === 'float' ? isList : isString;
  if (vectors.every(isAsAsked)) return answerOf(model, tokens, body);
  // A server that knows only floats ignores `encoding_format`, and the SDK would misread them.
  return encodeVectors(vectorsOf(parseObject(body.toString())), request, model, tokens);
}

export function readOllamaEmbeddings(
  body: Buffer,
  request: EmbeddingRequest,
  modelName: string,
): Answer | undefined {
  const reply = asObject(parseObject(body.toString()));
  const model = asText(reply.model) ?? modelName;
  return encodeVectors(asList(reply.embeddings), request, model, asCount(reply.prompt_eval_count));
}

/** The body with each vector emptied: it parses only if the body is whole, and no float is read. */
function withoutVectors(body: Buffer): string {
  let outline = '';
  let kept = 0;
  for (let at = body.indexOf(KEY); at !== -1; at = body.indexOf(KEY, at)) {
    at += KEY.length;
    const opening = VECTOR_OPENING.exec(body.toString('latin1', at, at + OPENING_BYTES))?.[0];
    if (opening === undefined) continue;
    at += opening.length;
    outline += body.toString('utf8', kept, at);
    kept = at = body.indexOf(opening.endsWith('[') ? ']' : '"', at);
    if (at === -1) return '';
  }
  return outline + body.toString('utf8', kept);
}

function vectorsOf(reply: JsonObject | undefined): unknown[] {
  return asList(reply?.data)
    .map(asObject)
    .sort((a, b) => asCount(a.index) - asCount(b.index))
    .map((item) => item.embedding);
}

function encodeVectors(
  vectors: readonly unknown[],
  { inputs, encoding }: EmbeddingRequest,
  model: string,
  tokens: number,
): Answer | undefined {
  if (vectors.length !== inputs.length || !vectors.every(isVector)) return undefined;
  const data = vectors.map((vector, index) => ({
    object: 'embedding',
    index,
    embedding: encoding === 'base64' ? pack(vector) : vector,
  }));
  const usage = { prompt_tokens: tokens, total_tokens: tokens };
  return answerOf(model, tokens, JSON.stringify({ object: 'list', data, model, usage }));
}

function pack(vector: readonly number[]): string {
  const bytes = Buffer.allocUnsafe(vector.length * FLOAT_BYTES);
  vector.forEach((value, index) => bytes.writeFloatLE(value, index * FLOAT_BYTES));
  return bytes.toString('base64');
}

function answerOf(model: string, inputTokens: number, body: Buffer | string): Answer {
  const usage = inputTokens > 0 ? { ...NO_USAGE, inputTokens } : undefined;
  return { model, parts: [], native: [], finish: 'stop', usage, body };
}

function isString(value: unknown): boolean {
  return typeof value === 'string';
}

function isVector(value: unknown): value is readonly number[] {
  return isList(value) && value.length > 0 && value.every((item) => typeof item === 'number');
}
