import type { Model } from '#config';
import { isText, type EmbeddingRequest } from '#core';
import type { ProviderCall, StreamReader } from '../codec.js';
import { spliceBody } from '../json/json-splice.js';
import { unsupported } from '../provider/call-draft.js';
import { readOllamaEmbeddings, readOpenAiEmbeddings } from './embeddings.reply.js';

const NEVER_STREAMS: StreamReader = { read: () => [], flush: () => [] };

export function prepareEmbeddingsCall(request: EmbeddingRequest, model: Model): ProviderCall {
  const { type } = model.provider;
  if (type === 'anthropic') throw unsupported('embeddings');
  if (type !== 'openai' && !request.inputs.every(isText)) {
    throw unsupported('token ids as input');
  }
  const isOllama = type === 'ollama';
  const read = isOllama ? readOllamaEmbeddings : readOpenAiEmbeddings;
  return {
    endpoint: 'embeddings',
    body: isOllama ? ollamaBody(request, model) : openAiBody(request, model),
    passThrough: !isOllama,
    dropped: [],
    readAnswer: (body) => read(body, request, model.name),
    createReader: () => NEVER_STREAMS,
  };
}

function openAiBody(request: EmbeddingRequest, { name, provider }: Model): ProviderCall['body'] {
  const { body, inputs, dimensions, encoding } = request;
  // Qwen gives only floats, which are then packed here for a caller who wants base64.
  const format = provider.type === 'qwen' ? { encoding_format: 'float' } : undefined;
  if (body) return spliceBody(body, { model: name, ...format });
  const members = { model: name, input: inputs, dimensions, encoding_format: encoding };
  return JSON.stringify({ ...members, ...format });
}

function ollamaBody({ inputs, dimensions }: EmbeddingRequest, model: Model): string {
  const options = { num_ctx: model.contextWindow };
  return JSON.stringify({ model: model.name, input: inputs, dimensions, truncate: false, options });
}
