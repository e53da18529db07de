import { NO_USAGE, type Answer, type EmbeddingRequest, type JsonObject } from '#core';
import { asCount, asList, asObject, asText, isList, parseObject } from '../json/json-values.js';
import { outlineOf } from '../json/outline.js';

const VECTOR_KEY = Buffer.from('"embedding"');
const FLOAT_BYTES = 4;

export function readEmbeddings(
  body: Buffer,
  request: EmbeddingRequest,
  modelName: string,
): Answer | undefined {
  const outline = outlineOf(body, VECTOR_KEY);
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

function vectorsOf(reply: JsonObject | undefined): unknown[] {
  return asList(reply?.data)
    .map(asObject)
    .sort((a, b) => asCount(a.index) - asCount(b.index))
    .map((item) => item.embedding);
}

export function encodeVectors(
  vectors: readonly unknown[],
  { inputs, encoding }: EmbeddingRequest,
  model: string,
  tokens: number,
): Answer | undefined {
  if (vectors.length !== inputs.length || !vectors.every(isVector)) return undefined;
  const encoded = vectors.map((vector) =>
    JSON.stringify(encoding === 'base64' ? pack(vector) : vector),
  );
  return listOf(encoded, model, tokens);
}

/** Each vector is JSON already. They are never joined as text, which would be copied twice more. */
export function listOf(vectors: readonly string[], model: string, tokens: number): Answer {
  const data = vectors.flatMap((json, index) => [
    `${index > 0 ? ',' : ''}{"object":"embedding","index":${index},"embedding":`,
    json,
    '}',
  ]);
  const rest = JSON.stringify({ model, usage: { prompt_tokens: tokens, total_tokens: tokens } });
  const closing = Buffer.from(`],${rest.slice(1)}`);
  const ascii = ['{"object":"list","data":[', ...data];
  const body = Buffer.allocUnsafe(ascii.reduce((sum, { length }) => sum + length, closing.length));
  let at = 0;
  for (const piece of ascii) at += body.write(piece, at, 'latin1');
  closing.copy(body, at);
  return answerOf(model, tokens, body);
}

function pack(vector: readonly number[]): string {
  const bytes = Buffer.allocUnsafe(vector.length * FLOAT_BYTES);
  vector.forEach((value, index) => bytes.writeFloatLE(value, index * FLOAT_BYTES));
  return bytes.toString('base64');
}

function answerOf(model: string, inputTokens: number, body: Buffer): Answer {
  const usage = inputTokens > 0 ? { ...NO_USAGE, inputTokens } : undefined;
  return { model, parts: [], native: [], finish: 'stop', usage, body };
}

function isString(value: unknown): boolean {
  return typeof value === 'string';
}

function isVector(value: unknown): value is readonly number[] {
  return isList(value) && value.length > 0 && value.every((item) => typeof item === 'number');
}
