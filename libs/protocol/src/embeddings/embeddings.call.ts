import { isText, type Additions, type EmbeddingRequest } from '#core';
import type { CallTarget, ProviderCall } from '../codec.js';
import { spliceBody } from '../json/json-splice.js';
import { unsupported } from '../provider/unsupported.js';
import { NEVER_STREAMS } from '../stream/frame-readers.js';
import { readEmbeddings } from './embeddings.reply.js';

export function prepareEmbeddingsCall(
  request: EmbeddingRequest,
  _additions: Additions,
  { model, quirks }: CallTarget,
): ProviderCall {
  if (quirks.refusesTokenIds) assertAllText(request);
  const { value } = request.body;
  const dropped = quirks.refuses?.has('user') && value.user !== undefined ? ['user'] : [];
  const dimensions = quirks.renames?.dimensions;
  const changes = {
    ...(dropped.length > 0 && { user: undefined }),
    ...(dimensions &&
      request.dimensions && { dimensions: undefined, [dimensions]: request.dimensions }),
    model: quirks.omitsModel ? undefined : model.name,
    // The floats are then packed here, for a caller who wants base64.
    ...(quirks.lacksBase64Vectors && { encoding_format: 'float' }),
  };
  const call = embeddingsCall(spliceBody(request.body, changes), (reply) =>
    readEmbeddings(reply, request, model.name),
  );
  return { ...call, passThrough: true, callersBody: value, dropped };
}

export function assertAllText({ inputs }: EmbeddingRequest): void {
  if (!inputs.every(isText)) throw unsupported('token ids as input');
}

export function embeddingsCall(
  body: ProviderCall['body'],
  readAnswer: ProviderCall['readAnswer'],
): ProviderCall {
  const createReader = () => NEVER_STREAMS;
  return {
    endpoint: 'embeddings',
    body,
    passThrough: false,
    dropped: [],
    readAnswer,
    createReader,
  };
}
