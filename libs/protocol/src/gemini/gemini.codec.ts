import { invalidRequest, type ChatRequest } from '#core';
import type { CallerCodec, ModelListCodec, RequestHeaders, StreamingCodec } from '../codec.js';
import { chatOperation } from '../operations/chat.operation.js';
import { countOperation } from '../operations/count.operation.js';
import { decodeGenerateRequest, showsThoughts } from './gemini.decoder.js';
import { encodeError, encodeReply, encodeSaid } from './gemini.reply.js';
import { GeminiWriter } from './gemini.writer.js';

const METHODS = ['generateContent', 'streamGenerateContent', 'countTokens'];
const WITH_ROUTE = new RegExp(
  `^/v1(?:beta|alpha)?/models/([^?]+):(${METHODS.join('|')})(?:\\?(.*))?$`,
);

/** Takes the route out of a URL of this API, still encoded. A route's name may hold a colon or a slash. */
export function generatePathOf(url: string) {
  const [, route, method = '', query = ''] = WITH_ROUTE.exec(url) ?? [];
  if (route === undefined) return undefined;
  return { url: `/v1beta/models/ROUTE:${method}`, route, query };
}

/** Its newer clients call under `/v1` too. */
export function isFromGenerateClient(headers: RequestHeaders): boolean {
  return 'x-goog-api-key' in headers;
}

export const generateCodec: CallerCodec<ChatRequest> = {
  operation: chatOperation,
  hasRouteInPath: true,
  decode: (body, _headers, { route = '' } = {}) =>
    decodeGenerateRequest(chatOperation, body, route, false),
  encodeAnswer: (answer, request) =>
    encodeReply(answer, encodeSaid(answer.parts, showsThoughts(request))),
  encodeError,
};

export const streamGenerateCodec: StreamingCodec<ChatRequest> = {
  ...generateCodec,
  decode(body, _headers, { route = '', query } = {}) {
    if (new URLSearchParams(query).get('alt') !== 'sse') {
      throw invalidRequest('A stream comes only as server-sent events. Add ?alt=sse to the URL.');
    }
    return decodeGenerateRequest(chatOperation, body, route, true);
  },
  createWriter: (request) => new GeminiWriter(showsThoughts(request)),
};

export const countContentCodec: CallerCodec<ChatRequest> = {
  ...generateCodec,
  operation: countOperation,
  decode: (body, _headers, { route = '' } = {}) =>
    decodeGenerateRequest(countOperation, body, route, false),
  encodeAnswer: ({ usage }) => JSON.stringify({ totalTokens: usage?.inputTokens ?? 0 }),
};

const describe = (name: string) => ({
  name: `models/${name}`,
  displayName: name,
  supportedGenerationMethods: METHODS,
});

export const generateModelList: ModelListCodec = {
  encodeOne: (name) => JSON.stringify(describe(name)),
  encodeAll: (names) => JSON.stringify({ models: names.map(describe) }),
};
